"""Makes a run of the authors' result files, scored their way or ours. Their runners write a file for each cell."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pytest_spokenbench import __version__
from pytest_spokenbench.answers.choices import EXTRACTOR
from pytest_spokenbench.benchmarks.context import Score
from pytest_spokenbench.benchmarks.multiple_choice.questions import marked
from pytest_spokenbench.benchmarks.xmod.answers import letter_of, mark
from pytest_spokenbench.benchmarks.xmod.catalogue import (
    CELLS,
    LETTERS,
    MODALITIES,
    SIZES,
    SUBTASKS,
    Cell,
    direction_of,
    items_of,
)
from pytest_spokenbench.benchmarks.xmod.figures import PUBLISHED
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import listed
from pytest_spokenbench.core.records import DatasetInfo, Manifest, ModelInfo, Record, TurnRecord
from pytest_spokenbench.core.samples import Source
from pytest_spokenbench.files.text import read_json, storable
from pytest_spokenbench.runs.folder import Run

_BY_PREFIX = {subtask.results.lower(): name for name, subtask in SUBTASKS.items()}
_MODALITY = "|".join(MODALITIES)
_FILE_NAME = re.compile(rf"({'|'.join(_BY_PREFIX)})_({_MODALITY})_({_MODALITY})(?:_(.+))?\.json")
"""Some runners end the name with that of their model, as in `_reka`."""
_OTHER_SETTINGS = frozenset({"reason", *MODALITIES})
"""Words in such an ending that mark a setting outside the main table: reasoning, or a second condition."""
_MISNAMED = (Cell("order", "audio_text"), Cell("order", "text_audio"))
_TRUE_CELL = dict(zip(_MISNAMED, reversed(_MISNAMED), strict=True))
_FAILED_CALL = "the call failed, and no reply was recorded"


class RecordedResult(NamedTuple):
    question: str
    reply: str | None
    """None where the call failed."""
    right: str


class ResultFile(NamedTuple):
    path: Path
    results: dict[int, RecordedResult]
    """By the question's position, in order."""
    stated_count: int | None
    """The number of replies, by the file's own header."""
    random_letters: int
    """How many unreadable replies the runner replaced by a random letter. It does not say which."""


def imported_run(source: Path, out: Path, name: str | None, *, published: bool) -> Run:
    """Convert a folder of result files to a run. The caller writes it to `out`."""
    folder = _model_folder(source)
    named = _read_results(folder)
    true = {cell if published else _TRUE_CELL.get(cell, cell): file for cell, file in named.items() if file.results}
    if not (files := {cell: true[cell] for cell in CELLS if cell in true}):
        raise InputError(f"{folder}: its result files are all empty. Give the folder of a finished run.")
    items = items_of({cell: {i: each.right for i, each in file.results.items()} for cell, file in files.items()})
    records = {
        cell: [_record(cell.key, i, items[cell][i], each, published) for i, each in file.results.items()]
        for cell, file in files.items()
    }
    signature = {
        "output": "text",
        "scoring": PUBLISHED if published else "ours",
        "extractor": "exact letter" if published else EXTRACTOR,
    }
    # The authors ran some cells on a sample, so it is enough that most have a published size.
    whole = sum(len(each) in SIZES[cell.key] for cell, each in records.items())
    origin: Source = "official" if 2 * whole > len(records) else "custom"
    manifest = Manifest(
        name=storable(name or out.resolve().name),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        version=__version__,
        model=ModelInfo(storable(folder.resolve().name)),
        spoken=False,
        datasets={
            cell.key: DatasetInfo(cell.dataset(source=origin), signature, max(len(each), SUBTASKS[cell.subtask].size))
            for cell, each in records.items()
        },
        selected={cell.key: [record.id for record in each] for cell, each in records.items()},
        notes=tuple(map(storable, _notes(folder, files, origin, published))),
    )
    return Run(out, manifest, {record.id: record for each in records.values() for record in each})


def _record(dataset: str, index: int, item: str, result: RecordedResult, published: bool) -> Record:
    """The record of one imported result.

    The files do not hold the media or the options, so the hash can never equal that of a live run's sample.
    """
    question, reply, right = result
    sample_id, digest = f"{dataset}/{index}", hashlib.sha256(f"{right}{question}".encode()).hexdigest()[:16]
    turns = (TurnRecord(question, (right,), text=reply, transcript=reply),)
    if reply is None and published:
        return Record(sample_id, dataset, "unscored", None, None, _FAILED_CALL, digest, item, turns)
    if reply is None:
        return Record(sample_id, dataset, "failed", 0.0, None, _FAILED_CALL, digest, item, turns)
    score = _score(reply.strip(), right, published)
    return Record(
        sample_id, dataset, "scored", score.value, reply, score.reason, digest, item, turns, flags=score.flags
    )


@lru_cache(maxsize=4096)
def _score(reply: str, right: str, published: bool) -> Score:
    if not reply:
        return Score(0.0, "the reply is empty", flags=("silent",))
    if not published:
        return mark(reply, right)
    if reply.upper() in LETTERS:
        return marked(reply.upper(), [right])
    return Score(0.0, f"the reply is not a bare letter; {right} is right", flags=("unparsed",))


def _notes(folder: Path, files: Mapping[Cell, ResultFile], origin: Source, published: bool) -> Iterator[str]:
    if published:
        yield "Imported with the published scoring: only a bare letter counts, and failed calls are left out."
    else:
        yield "Imported with our scoring: a letter is read from any wording, and failed calls count as wrong."
    if origin == "custom":
        yield "Custom data: too few of these files have a published number of questions to show that it is XModBench's."
    if any(cell in files for cell in _MISNAMED):
        outcome = "They stay swapped, as published" if published else "They are put right here"
        yield f"The authors' files for order/audio_text and order/text_audio hold each other's questions. {outcome}."
    if absent := [cell.key for cell in CELLS if cell not in files]:
        yield f"No results for {len(absent)} of the {len(CELLS)} cells: {listed(absent)}."
    read = {file.path for file in files.values()}
    if unread := [path.name for path in sorted(folder.glob("[!.]*.json")) if path not in read]:
        yield f"Not read, being empty, another runner's, or not named after a cell of the main table: {listed(unread)}."
    if random_letters := sum(file.random_letters for file in files.values()):
        yield f"Replies that the authors' runner could not read, and replaced by a random letter: {random_letters:,}."
    if miscounted := [
        file.path.name
        for file in files.values()
        if file.stated_count not in (None, sum(each.reply is not None for each in file.results.values()))
    ]:
        yield f"Scored on the replies that they hold, which their headers count otherwise: {listed(miscounted)}."


def _model_folder(path: Path) -> Path:
    """`path`, or the one model's folder in it."""
    if not path.is_dir():
        raise InputError(f"{path}: is not a folder. Give the folder of one model's results, such as results/MODEL.")
    if _named_cells(path):
        return path
    models = [folder for folder in sorted(path.glob("*/")) if _named_cells(folder)]
    if len(models) > 1:
        raise InputError(f"{path}: holds several models ({listed([m.name for m in models])}). Give the folder of one.")
    if not models:
        raise InputError(
            f"{path}: holds no XModBench results. Give a folder of files such as perception_general_audio_text.json."
        )
    return models[0]


def _read_results(folder: Path) -> dict[Cell, ResultFile]:
    """Read a model's result files, by the cell that each is named after, in the catalogue's order."""
    paths: dict[Cell, Path] = {}
    runners = _named_cells(folder)
    if "" not in runners and len(runners) > 1:
        endings = listed([f"_{runner}.json" for runner in runners])
        raise InputError(f"{folder}: holds the files of several models ({endings}). Give each model a folder.")
    runner = min(runners)
    for cell, path in runners[runner]:
        if paths.setdefault(cell, path) != path:
            raise InputError(f"{folder}: {paths[cell].name} and {path.name} are both {cell.key}. Move one away.")
    return {cell: _read(paths[cell], runner) for cell in CELLS if cell in paths}


def _named_cells(folder: Path) -> dict[str, list[tuple[Cell, Path]]]:
    """The result files by the model that ends their names, or "" for none. Only some of PandaGPT's have its name."""
    found = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if (name := _FILE_NAME.fullmatch(path.name.lower())) and (direction := direction_of(name[2], name[3])):
            runner = "" if name[4] in (None, "pandagpt") else name[4]
            if _OTHER_SETTINGS.isdisjoint(runner.split("_")):
                found[runner].append((Cell(_BY_PREFIX[name[1]], direction), path))
    return found


def _read(path: Path, runner: str) -> ResultFile:
    content = read_json(path)
    entries = content.get("results") if isinstance(content, dict) else None
    if not isinstance(entries, dict):
        raise InputError(f"{path}: has no `results` object, so it is not a result file. Move it away.")
    results = {}
    for position, entry in entries.items():
        place = f"{path}: result {position!r}"
        if not re.fullmatch(r"\d{1,12}", position) or int(position) in results:
            raise InputError(f"{place}: its key must be the question's position, used once. Renumber it.")
        results[int(position)] = _result(entry if isinstance(entry, dict) else {}, runner, place)
    counts = (str(content.get(name)) for name in ("all_count", "format_error_count"))
    stated, random_letters = (int(count) if count.isdecimal() else None for count in counts)
    return ResultFile(path, dict(sorted(results.items())), stated, random_letters or 0)


def _result(entry: dict[str, Any], runner: str, place: str) -> RecordedResult:
    reply, original = entry.get("response", False), entry.get("original_response")
    # Reka's runner puts a random letter in place of an unreadable reply or an error, but keeps the original.
    if runner == "reka" and isinstance(original, str):
        reply = None if original.startswith("Error: ") else original
    if not isinstance(reply, str | None):
        raise InputError(f"{place}: needs a `response`: a text, or null for a call that failed.")
    # An empty reply is stored as null too, and only the original tells it from a failed call.
    if reply is None and isinstance(original, str) and not original.strip():
        reply = ""
    question = storable(str(entry.get("question") or ""))
    return RecordedResult(question, reply and storable(reply), letter_of(entry.get("correct_answer"), place))
