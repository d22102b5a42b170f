"""Reads the output folder of URO-Bench's own scripts, for `--model=replay:PATH`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_spokenbench.benchmarks.evidence import OTHER_DATA
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.responses import Replay, Utterance
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.files.text import fold_keys, read_rows, storable

_TEXTS, _QUESTIONS, _DIALOGUES = "pred_text.jsonl", "question_text.jsonl", "output_with_text.jsonl"


def read_outputs(path: Path, samples: Sequence[Sample]) -> Replay | None:
    """Read the replies in a folder, or return None if it holds no output of these scripts.

    `samples` are all those in the data, in the manifests' order, since an output is numbered by position.
    """
    folders: dict[str, Path] = {}
    for depth in range(5):
        for file in sorted(found for name in (_TEXTS, _DIALOGUES) for found in path.glob("*/" * depth + name)):
            if (other := folders.setdefault(f"uro/{file.parent.name}".lower(), file.parent)) != file.parent:
                raise InputError(f"{path}: holds both {other} and {file.parent}. Give the folder of one model.")
    if not folders:
        return None
    datasets: dict[str, list[Sample]] = {}
    for sample in samples:
        datasets.setdefault(sample.dataset.key.lower(), []).append(sample)
    answers: dict[str, tuple[Utterance, ...]] = {}
    for key, folder in folders.items():
        if key in datasets:
            answers |= (_dialogues if (folder / _DIALOGUES).is_file() else _single_turns)(folder, datasets[key])
    spoken = any(turn.audio for turns in answers.values() for turn in turns)
    if not spoken and (stray := next(path.rglob("*.wav"), None)) and answers:
        raise InputError(f"{stray}: no reply is where the scripts put it (audio/0000.wav). Move or remove the audio.")
    return Replay(dict(answers), spoken)


def _single_turns(folder: Path, samples: Sequence[Sample]) -> dict[str, tuple[Utterance, ...]]:
    if not (folder / _QUESTIONS).is_file():
        raise InputError(f"{folder}: has no {_QUESTIONS}, so nothing shows which questions it answers. Restore it.")
    questions, texts = _numbered(folder / _QUESTIONS, samples), _numbered(folder / _TEXTS, samples)
    for position, (place, question) in questions.items():
        _require_same(question, samples[position].question, samples[position].id, place)
    audio = _audio_files(folder)
    answers: dict[str, tuple[Utterance, ...]] = {}
    for position, (place, text) in texts.items():
        if position not in questions:
            raise InputError(f"{place}: {_QUESTIONS} has no question for reply {position}. Restore that file.")
        answers[samples[position].id] = (Utterance(text, audio.get(position)),)
    return answers


def _numbered(path: Path, samples: Sequence[Sample]) -> dict[int, tuple[str, str]]:
    found = {}
    for line, row in read_rows(path):
        for number, text in row.items():
            if not number.isdecimal():
                raise InputError(f'{path}:{line}: expected a line like {{"0000": "text"}}, not the key {number!r}.')
            if int(number) >= len(samples):
                raise InputError(
                    f"{path}:{line}: is row {number} from 0, and the data has {len(samples)}. {OTHER_DATA}"
                )
            if int(number) in found:
                raise InputError(f"{path}:{line}: row {number} appears twice. Keep the line that goes with its audio.")
            found[int(number)] = (f"{path}:{line}", _text(text))
    return found


def _audio_files(folder: Path) -> dict[int, str]:
    """The path of each reply's audio, by row. SLAM-Omni has a folder for each voice prompt."""
    places = [place for place in (folder / "audio", *sorted(folder.glob("pred_audio/*/"))) if any(place.glob("*.wav"))]
    if len(places) > 1:
        raise InputError(f"{folder}: has replies in both {places[0]} and {places[1]}. Keep one.")
    files = [file for place in places for file in place.glob("*.wav") if file.stem.isdecimal()]
    return {int(file.stem): str(inside(folder, str(file.relative_to(folder)), str(folder))) for file in files}


def _dialogues(folder: Path, samples: Sequence[Sample]) -> dict[str, tuple[Utterance, ...]]:
    by_name = {sample.id.removeprefix(f"{sample.dataset.key}/"): sample for sample in samples}
    answers = {}
    for line, row in read_rows(folder / _DIALOGUES):
        place, fields = f"{folder / _DIALOGUES}:{line}", fold_keys(row)
        name, rounds = _text(fields.get("id")), fields.get("dialogue")
        if not isinstance(rounds, list) or not all(isinstance(entry, dict) for entry in rounds):
            raise InputError(f"{place}: `dialogue` must be a list of objects, one for each round.")
        if (sample := by_name.get(name)) is None or len(rounds) != len(sample.turns):
            raise InputError(f"{place}: the data has no dialogue {name} of {len(rounds)} rounds. {OTHER_DATA}")
        turns = []
        for index, (entry, turn) in enumerate(zip(map(fold_keys, rounds), sample.turns, strict=True)):
            _require_same(_text(entry.get("source_text")), turn.question, sample.id, place)
            audio = inside(folder, f"{name}/chat_{entry.get('round', index)}.wav", place)
            turns.append(Utterance(_text(entry.get("output_text")), str(audio) if audio.is_file() else None))
        answers[sample.id] = tuple(turns)
    return answers


def _require_same(answered: str, asked: str, sample_id: str, place: str) -> None:
    if re.sub(r"\W", "", answered).casefold() != re.sub(r"\W", "", asked).casefold():
        raise InputError(
            f"{place}: the question is {answered[:80]!r}, but {sample_id} asks {asked[:80]!r}. {OTHER_DATA}"
        )


def _text(value: Any) -> str:
    return "" if value is None else storable(str(value)).strip()
