"""Turns question files into samples. Only a question's wording, its modalities and their content are kept."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

from pytest_spokenbench.benchmarks.evidence import media_of, source_of
from pytest_spokenbench.benchmarks.xmod.answers import letter_of, prompt
from pytest_spokenbench.benchmarks.xmod.catalogue import (
    CELLS,
    LETTERS,
    SIZES,
    SUBTASKS,
    Cell,
    direction_of,
    items_of,
    subtask_named,
)
from pytest_spokenbench.benchmarks.xmod.layouts import Layout, MediaPaths, find_edition
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Input, MediaKind, Sample, Turn
from pytest_spokenbench.files.receipts import Receipt
from pytest_spokenbench.files.text import fold_keys, read_json, read_rows, storable

MEDIA_FOLDER = "Data"
_LITE_SIZE = 200
"""The questions of one family in one direction. Only this sum is published, not each cell's share."""
_KINDS = ("audio", "image", "video", "text")
_FIELDS = frozenset({"question", "conditions", "options", "correct_answer"})
_Find = Callable[[str, str], str]
"""The path of the media file that is named at a place."""


class _Question(NamedTuple):
    file: Path
    place: str
    turn: Turn


def load(path: Path) -> Iterator[Sample]:
    if (edition := find_edition(path)) is None:
        return
    media = MediaPaths(edition.root, path)
    cells: dict[Cell, dict[int, _Question]] = defaultdict(dict)
    for file in edition.files:
        find = partial(media.find, str(file.parent))
        for place, subtask, index, row in _rows(file, edition.layout):
            direction, turn = _question(row, find, place)
            first = cells[Cell(subtask, direction)].setdefault(index, _Question(file, place, turn))
            if first.turn is not turn:
                raise InputError(
                    f"{place}: {subtask} already has a question {index} in the direction {direction}, at "
                    f"{first.place}. Remove one of them, or give it another index."
                )
    lite = edition.layout == "data_lite"
    letters = {cell: {index: each.turn.references[0] for index, each in cells[cell].items()} for cell in cells}
    # Each file of Lite was sampled and numbered by itself, so its indices mean nothing elsewhere.
    items = {} if lite else items_of(letters)
    counts = {cell: len(questions) for cell, questions in cells.items()}
    media_receipt = Receipt.read(edition.root / MEDIA_FOLDER)
    unchanged = {file: each.matches(file) if (each := Receipt.read(file.parent)) else None for file in edition.files}
    for cell in filter(cells.__contains__, CELLS):
        files, _, turns = zip(*cells[cell].values(), strict=True)
        is_whole = _has_published_size(cell, counts, lite=lite)
        source = source_of({unchanged[file] for file in files}, has_published_size=is_whole)
        if source == "official" and media_receipt and not media_receipt.matches_media(media_of(turns)):
            source = "custom"
        dataset = cell.dataset(lite=lite, source=source)
        stem = f"{cell.key}/lite-" if lite else f"{cell.key}/"
        for index, question in sorted(cells.pop(cell).items()):
            yield Sample(f"{stem}{index}", dataset, (question.turn,), item="" if lite else items[cell][index])


def _rows(file: Path, layout: Layout) -> Iterator[tuple[str, str, int, dict[str, Any]]]:
    """Each question's place for messages, subtask, index and fields."""
    count = 0
    if layout == "tasks":
        subtask, listed = str(subtask_named(file.parent.name)), read_json(file)
        if not isinstance(listed, list):
            raise InputError(f"{file}: is not a list of questions. For result files, use `spokenbench import xmod`.")
        for count, row in enumerate(listed, 1):
            place = f"{file}: question {count}"
            yield place, subtask, count - 1, _fields(row, place)
    else:
        positions: dict[str, int] = {}
        for count, row in read_rows(file):
            place = f"{file}:{count}"
            fields = _fields(row, place)
            if (named := subtask_named(str(fields.get("subtask")))) is None:
                raise InputError(
                    f"{place}: {fields.get('subtask')!r} is not a `subtask`. Choose from {', '.join(SUBTASKS)}."
                )
            positions[named] = positions.get(named, -1) + 1
            index = fields.get("index", positions[named])
            if not (number := re.fullmatch(r"\s*(\d{1,12})(?:\.0+)?\s*", str(index))):
                raise InputError(f"{place}: the index is {index!r}. Give a whole number, from 0.")
            yield place, named, int(number[1]), fields
    if not count:
        raise InputError(f"{file}: has no questions. Add one, or remove the file.")


def _fields(row: Any, place: str) -> dict[str, Any]:
    if not isinstance(row, dict):
        raise InputError(f"{place}: expected an object with {', '.join(sorted(_FIELDS))}.")
    fields = row if row.keys() >= _FIELDS else fold_keys(row)
    if missing := _FIELDS - fields.keys():
        raise InputError(f"{place}: has no {min(missing)}. Add that field.")
    return fields


def _question(row: dict[str, Any], find: _Find, place: str) -> tuple[str, Turn]:
    """A row's direction and turn.

    The direction goes by the modalities, since two official files hold each other's questions.
    """
    wording, listed = row["question"], row["options"]
    if not isinstance(wording, str) or not wording.strip():
        raise InputError(f"{place}: `question` must be a text. Write what is asked.")
    if isinstance(listed, dict) and tuple(listed) != LETTERS:
        listed = dict(sorted(((key.strip().upper(), value) for key, value in listed.items()), key=lambda pair: pair[0]))
    if not isinstance(listed, dict) or tuple(listed) != LETTERS:
        raise InputError(f"{place}: `options` must be an object with the keys A, B, C and D.")
    condition = _input(row["conditions"], "conditions", find, place)
    options = [_input(option, letter, find, place) for letter, option in listed.items()]
    directions = {direction_of(condition.kind, kind) for kind in {option.kind for option in options}}
    if len(directions) > 1 or (direction := directions.pop()) is None:
        raise InputError(
            f"{place}: the condition is {condition.kind} and the options are {', '.join(o.kind for o in options)}. "
            "Give the options one modality, and the condition another: audio, text, or image and video."
        )
    wording = storable(wording)
    return direction, Turn(prompt(wording, condition, options), wording, (letter_of(row["correct_answer"], place),))


def _input(part: Any, name: str, find: _Find, place: str) -> Input:
    fields = part if isinstance(part, dict) else {}
    if "modality" not in fields or "input" not in fields:
        fields = fold_keys(fields)
    kind, value = str(fields.get("modality")).strip().lower(), fields.get("input")
    if kind == "text" and type(value) in (int, float):
        value = str(value)
    if kind not in _KINDS or not isinstance(value, str) or not value.strip():
        raise InputError(
            f"{place}: `{name}` needs a `modality` (Audio, Image, Video or Text) and an `input` (the text, or the "
            "path of the file)."
        )
    value = storable(value)
    return Input(cast(MediaKind, kind), value if kind == "text" else find(value, place))


def _has_published_size(cell: Cell, counts: Mapping[Cell, int], *, lite: bool) -> bool:
    if not lite:
        return counts[cell] in SIZES[cell.key]
    shares = [counts.get(each, 0) for each in CELLS if _lite_group(each) == _lite_group(cell)]
    return all(shares) and sum(shares) == _LITE_SIZE


def _lite_group(cell: Cell) -> tuple[str, str]:
    """The family and direction that Lite counts the cell in. It counts emotion as knowledge."""
    return "knowledge" if cell.subtask == "emotion_classification" else cell.family, cell.direction
