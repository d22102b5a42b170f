"""Loads live conversations: the starter ones, and Full-Duplex-Bench's folders, `SUBSET/NUMBER/input.wav`.

Its clients write their `output.wav` in the same folders.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from pytest_spokenbench.benchmarks.duplex.published import HUMAN_BACKCHANNELS
from pytest_spokenbench.core.errors import InputError, ModelFailed
from pytest_spokenbench.core.responses import Replay, Timeline, Utterance
from pytest_spokenbench.core.samples import Cue, Dataset, Input, Sample, Script, Source, Span, Turn
from pytest_spokenbench.files.limits import MAX_AUDIO_S
from pytest_spokenbench.files.paths import file_hash, inside
from pytest_spokenbench.files.text import field_name, fold_keys, read_json, read_rows, storable
from pytest_spokenbench.files.unpack import unpacked, unzip
from pytest_spokenbench.live.timing import CARRY_ON_TASKS, OVERLAP_TASKS, TASKS


class Subset(NamedTuple):
    """One of the benchmark's folders."""

    folder: str
    task: str
    label: str
    """What its samples' ids begin with."""
    sizes: Sequence[int] = ()


_LISTED = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
SUBSETS = {folder: Subset(folder, **facts) for folder, facts in _LISTED["subsets"].items()}
_STARTER_LISTEN_S, _LISTEN_AFTER_OVERLAP_S = 6.0, 2.0
_INPUT, _OUTPUT = "input.wav", "output.wav"
_HUMAN_FILE = "icc_gt_distribution.json"
_LISTEN_S = {"pause": 4.0, "backchannel": 4.0}
"""These recordings end with the user's speech. The others have their own silence for the answer."""
_CHINESE = re.compile(r"(?:\A|[-_ ])zh\Z", re.IGNORECASE)


class _Part(Struct, forbid_unknown_fields=True):
    audio: str
    text: str
    delay_s: float
    after_reply: bool = False


class _Row(Struct, forbid_unknown_fields=True):
    task: str
    id: int
    parts: list[_Part]


def load(path: Path) -> list[Sample]:
    if (file := path / "duplex.jsonl").is_file() and (rows := list(read_rows(file))):
        return [_starter_sample(row, path, f"{file}:{number}") for number, row in rows]
    found = sorted(_subsets(path), key=lambda each: (TASKS.index(each[0].task), each[0].folder))
    samples = []
    for subset, folders in found:
        whole = all(len(others) in other.sizes for other, others in found if other.task == subset.task)
        place = folders[0].parent
        is_chinese = any(_CHINESE.search(each.name) for each in (path.absolute(), place, place.parent))
        dataset = dataset_of(subset.task, "zh" if is_chinese else "en", "official" if whole else "custom")
        human = _human_backchannels(place, path) if subset.task == "backchannel" else {}
        for folder in folders:
            question, marked = _annotation(subset.task, folder)
            turn = Turn((Input("audio", str(inside(folder, _INPUT, str(folder)))),), question)
            script = Script(subset.task, (Cue(),), _LISTEN_S.get(subset.task, 0.0), marked)
            details = {HUMAN_BACKCHANNELS: human[folder.name]} if folder.name in human else {}
            samples.append(Sample(_id(subset, folder), dataset, (turn,), details, script=script))
    return samples


def read_outputs(path: Path, samples: Sequence[Sample], model: str | None) -> Replay | None:
    """Read each sample's `output.wav` as a stored reply.

    A sample with no output, in a subset that has others, is one on which the model failed.
    """
    asked = {sample.id: sample.turns[0].inputs[0].value for sample in samples}
    replay = Replay({}, spoken=True, timed_by={"clock": "recorded", "turn_detection": "none"})
    for subset, folders in _subsets(path):
        for folder in folders if any((each / _OUTPUT).is_file() for each in folders) else ():
            sample_id, heard = _id(subset, folder), folder / _INPUT
            known = [Path(each) for each in (heard, asked.get(sample_id)) if each and Path(each).is_file()]
            if len(set(map(file_hash, known))) > 1:
                raise InputError(
                    f"{heard}: is not the recording of {sample_id}. Give --data the data that it came from."
                )
            reply = Utterance(audio=str(inside(folder, _OUTPUT, str(folder))), timeline=Timeline((0.0,)))
            missing = ModelFailed(f"there is no {_OUTPUT} in {subset.folder}/{folder.name}")
            replay.replies[sample_id] = (reply,) if (folder / _OUTPUT).is_file() else missing
    if replay.replies and model:
        raise InputError(f"{path}: holds the output of one model. Leave out --model-option=model={model}.")
    return replay if replay.replies else None


def _id(subset: Subset, folder: Path) -> str:
    return f"duplex/{subset.task}/{subset.label}-{folder.name}"


def _subsets(path: Path, name: str = "", depth: int = 3) -> Iterator[tuple[Subset, list[Path]]]:
    """Each subset under the path, with its samples' folders. The download is a folder of zip files, one for each."""
    if not path.is_dir():
        return
    children = sorted(each for each in path.iterdir() if not each.name.startswith((".", "__MACOSX")))
    if subset := subset_named(name or path.resolve().name):
        recorded = {each for each in children if any((each / file).is_file() for file in (_INPUT, _OUTPUT))}
        if recorded:
            folders = [each for each in children if each in recorded or (_number(each) >= 0 and each.is_dir())]
            yield subset, sorted(folders, key=_number)
            return
    for child in children if depth else ():
        if child.suffix.lower() == ".zip" and subset_named(child.stem) and not child.with_suffix("").exists():
            yield from _subsets(unpacked(child, partial(unzip, child)), child.stem, 1)
        elif not child.suffix or child.is_dir():
            yield from _subsets(child, "", depth - 1)


def _number(folder: Path) -> int:
    """The sample's number, or -1 for a folder that a user has named."""
    return int(folder.name) if folder.name.isascii() and folder.name.isdecimal() else -1


def _annotation(task: str, folder: Path) -> tuple[str, Span | None]:
    """What the user says, as far as the files tell, and the times that the task rests on."""
    if task in ("pause", "backchannel"):
        return _transcription(folder), None
    names = ["turn_taking.json"] if task == "turn_taking" else ["metadata.json", "interrupt.json"]
    if not (file := next((folder / name for name in names if (folder / name).is_file()), None)):
        raise InputError(f"{folder}: has no {' or '.join(names)}, which gives the sample's times. Restore it.")
    value = read_json(file)
    first = value[0] if isinstance(value, list) and value else value
    fields = fold_keys(first) if isinstance(first, dict) else {}
    times: Any = fields.get("timestamps", fields.get("timestamp"))
    if task == "turn_taking" and isinstance(times, list) and times:
        times = [times[0], times[0]]
    if not (_are_numbers(times, MAX_AUDIO_S) and len(times) == 2 and 0 < times[0] <= times[1]):
        raise InputError(f'{file}: has no usable "timestamp". Give a start and an end in seconds, such as [4.2, 6.5].')
    said = [fields.get(name) for name in ("context", "context_text", "interrupt", "current_turn_text")]
    question = " … ".join(text for text in said if isinstance(text, str)) or _transcription(folder)
    return storable(question), (float(times[0]), float(times[1]))


def _transcription(folder: Path) -> str:
    """The words in the folder's `transcription.json`. They are only displayed, so any JSON shape is accepted."""

    def texts(value: Any) -> Iterator[str]:
        if isinstance(value, dict) and isinstance(value.get("text"), str):
            yield value["text"].strip()
        elif isinstance(value, dict | list):
            for each in value.values() if isinstance(value, dict) else value:
                yield from texts(each)

    file = folder / "transcription.json"
    return storable(" ".join(texts(read_json(file)))) if file.is_file() else ""


def _human_backchannels(subset: Path, root: Path) -> dict[str, list[float]]:
    """When people gave backchannels, by the sample's number.

    The benchmark keeps this file with its code, so it is there only if the user has copied it.
    """
    if not (file := next((each / _HUMAN_FILE for each in (subset, root) if (each / _HUMAN_FILE).is_file()), None)):
        return {}
    if not isinstance(value := read_json(file), dict) or not all(_are_numbers(each, 1) for each in value.values()):
        raise InputError(f"{file}: must give each sample's number a list of shares. Copy the file again, or remove it.")
    return value


def _are_numbers(values: Any, most: float) -> bool:
    return isinstance(values, list) and all(type(each) in (int, float) and 0 <= each <= most for each in values)


def subset_named(name: str) -> Subset | None:
    """The subset of a folder with an official name, or with another that has a task's words in it."""
    folded = field_name(name)
    task = next((task for words, task in _LISTED["words"].items() if words in folded), None)
    return SUBSETS.get(folded) or (Subset(folded, task, folded) if task else None)


def dataset_of(task: str, language: str, source: Source) -> Dataset:
    return Dataset(f"duplex/{task}", task, language, {"language": language}, source, live=True)


def _starter_sample(fields: dict[str, object], folder: Path, place: str) -> Sample:
    """A starter conversation, in which an overlap is timed from when the model starts to speak."""
    try:
        row = msgspec.convert(fields, _Row)
        if row.task not in TASKS or len(row.parts) <= (row.task in OVERLAP_TASKS):
            raise ValueError("its task is unknown, or it has too few parts")
        if not all(0 <= part.delay_s <= 60 for part in row.parts):
            raise ValueError("a delay is not from 0 to 60 s")
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"{place}: is not a starter conversation ({error}). Restore the file.") from error
    dataset = dataset_of(row.task, "en", "custom")
    inputs = tuple(Input("audio", str(inside(folder, part.audio, place))) for part in row.parts)
    cues = tuple(Cue(part.delay_s, part.after_reply) for part in row.parts)
    script = Script(row.task, cues, _LISTEN_AFTER_OVERLAP_S if row.task in CARRY_ON_TASKS else _STARTER_LISTEN_S)
    turn = Turn(inputs, storable(" … ".join(part.text for part in row.parts)))
    return Sample(f"{dataset.key}/{row.id}", dataset, (turn,), script=script)
