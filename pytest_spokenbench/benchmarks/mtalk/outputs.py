"""Reads the model-output JSON of MTalk-Bench's own scripts, for `--model=replay:FILE`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from pytest_spokenbench.benchmarks.evidence import OTHER_DATA
from pytest_spokenbench.benchmarks.mtalk.catalogue import DIMENSIONS, Dimension, dimension_named
from pytest_spokenbench.core.errors import InputError, ModelFailed, SampleError, Skipped
from pytest_spokenbench.core.responses import Replay, Utterance
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.files.text import fold_keys, read_json, storable

_LEAST_LIKENESS = 60
"""The least fuzzy match, out of 100, between the file's question and the dataset's, whose words may differ a little."""


class _OutputEntry(Struct):
    question: str
    dialogue: dict[str, str | None]
    question_transcription: str | None = None
    dialogue_transcription: dict[str, str | None] | None = None


_Turns = dict[int, tuple[str, _OutputEntry]]
"""Each turn's place in the file and its entry, by number."""


def read_outputs(path: Path, samples: Sequence[Sample], model: str | None) -> Replay | None:
    """Read one model's replies, or return None if the file is not in this format.

    With none of the model's audio present, its transcriptions are replayed as those of a text-only model.
    """
    content = read_json(path) if path.is_file() and path.suffix.lower() == ".json" else None
    if not isinstance(content, dict) or not any(map(dimension_named, content)):
        return None
    dialogues: dict[str, _Turns] = {}
    for sample_id, turns in _dialogues(path, content):
        if dialogues.setdefault(sample_id, turns) is not turns:
            raise InputError(f"{turns[min(turns)][0]}: {sample_id} appears twice. Keep one.")
    model = _chosen(path, dialogues, model)
    answered = [(sample, dialogues[sample.id]) for sample in samples if sample.id in dialogues]
    replies = {sample.id: _replies(path, sample, turns, model) for sample, turns in answered}
    replies = {sample_id: turns for sample_id, turns in replies.items() if any(turns)}
    given = [turn for turns in replies.values() for turn in turns if turn]
    spoken = any(Path(str(turn.audio)).is_file() for turn in given)
    if given and not spoken and all(turn.text is None for turn in given):
        raise InputError(
            f"{path}: none of the audio of {model} is there, such as {given[0].audio}. Its paths are relative to this "
            "file, so move the file beside the audio's folder."
        )
    return Replay({sample_id: _answer(turns, spoken) for sample_id, turns in replies.items()}, spoken)


def _dialogues(path: Path, content: dict[str, Any]) -> Iterator[tuple[str, _Turns]]:
    for key, listed in content.items():
        if (dimension := dimension_named(key)) is None:
            raise InputError(f"{path}: {key[:60]!r} is not one of {', '.join(each.long for each in DIMENSIONS)}.")
        if not isinstance(listed, list) or not all(isinstance(dialogue, list) for dialogue in listed):
            raise InputError(f"{path}: {key} must be a list of dialogues, each a list of turns.")
        for count, dialogue in enumerate(listed, 1):
            if dialogue:
                yield _dialogue(f"{path}: {key}, dialogue {count}", dimension, dialogue)


def _dialogue(where: str, dimension: Dimension, dialogue: list[Any]) -> tuple[str, _Turns]:
    """The sample id of one dialogue, and its turns by number.

    A turn's number comes from its file name where that has one, so a turn left out shifts no other.
    """
    number = ""
    turns: _Turns = {}
    for position, given in enumerate(dialogue, 1):
        place = f"{where}, entry {position}"
        try:
            entry = msgspec.convert(fold_keys(given) if isinstance(given, dict) else given, _OutputEntry)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InputError(f"{place}: {error}. Each turn needs `question`, and paths under `dialogue`.") from error
        if not (found := re.search(r"record_(\d+-\d+)", entry.question)):
            raise InputError(f"{place}: `question` names no dialogue. Give a path with a part such as record_1-10.")
        number = number or found[1]
        file_name = entry.question.replace("\\", "/").rpartition("/")[2]
        named = re.search(r"turn(\d{1,9})(?:_(sem|para|amb)\b)?", file_name)
        if found[1] != number or (named and named[2] not in (None, dimension.short)):
            raise InputError(f"{place}: {entry.question!r} is no turn of {dimension.name} dialogue {number}. Move it.")
        if (turn := int(named[1]) if named else position) in turns:
            raise InputError(f"{place}: turn {turn} appears twice. Keep one.")
        turns[turn] = place, entry
    return f"{dimension.dataset.key}/{number}", turns


def _chosen(path: Path, dialogues: dict[str, _Turns], model: str | None) -> str:
    names = sorted({name for turns in dialogues.values() for _, entry in turns.values() for name in entry.dialogue})
    if not names:
        raise InputError(f"{path}: has no model's replies. Put their paths under `dialogue`.")
    if model is None and len(names) == 1:
        return names[0]
    if model is None or model not in names:
        problem = f"has {len(names)} models" if model is None else f"has no model {model!r}"
        raise InputError(f"{path}: {problem}. Pass --model-option=model=NAME, from {', '.join(map(repr, names))}.")
    return model


def _replies(path: Path, sample: Sample, turns: _Turns, model: str) -> list[Utterance | None]:
    from rapidfuzz import fuzz, utils

    replies: list[Utterance | None] = [None] * len(sample.turns)
    for number, (place, entry) in turns.items():
        if not 1 <= number <= len(replies):
            raise InputError(f"{place}: is turn {number}, and {sample.id} has {len(replies)}. {OTHER_DATA}")
        answered, asked = (entry.question_transcription or "").strip(), sample.turns[number - 1].question
        likeness = fuzz.token_set_ratio(answered, asked, processor=utils.default_process) if answered and asked else 100
        if likeness < _LEAST_LIKENESS:
            raise InputError(
                f"{place}: the question is {answered[:80]!r}, but {sample.id} asks {asked[:80]!r}. {OTHER_DATA}"
            )
        if named := (entry.dialogue.get(model) or "").strip():
            text = (entry.dialogue_transcription or {}).get(model)
            replies[number - 1] = Utterance(text and storable(text).strip(), str(inside(path.parent, named, place)))
    return replies


def _answer(turns: Sequence[Utterance | None], spoken: bool) -> tuple[Utterance, ...] | SampleError:
    given = [turn for turn in turns if turn]
    if len(given) < len(turns):
        return ModelFailed(f"the replayed output has no reply to turn {turns.index(None) + 1}")
    if spoken:
        # A transcription is not what the model wrote, so speech is not measured against it.
        return tuple(Utterance(audio=turn.audio) for turn in given)
    if any(turn.text is None for turn in given):
        return Skipped("the replayed output has neither the audio nor the transcription of a reply")
    return tuple(Utterance(turn.text) for turn in given)
