"""Reads the result files that the authors' runners write: one for each cell, with a reply to each question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pytest_spokenbench.benchmarks.xmod.answers import letter_of
from pytest_spokenbench.benchmarks.xmod.catalogue import CELLS, MODALITIES, SUBTASKS, Cell, direction_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import listed
from pytest_spokenbench.files.text import read_json, storable

_BY_PREFIX = {subtask.results.lower(): name for name, subtask in SUBTASKS.items()}
_MODALITY = "|".join(MODALITIES)
_FILE_NAME = re.compile(rf"({'|'.join(_BY_PREFIX)})_({_MODALITY})_({_MODALITY})(?:_pandagpt)?\.json")


class RecordedResult(NamedTuple):
    question: str
    reply: str | None
    """None where the call failed."""
    right: str


@dataclass(frozen=True)
class ResultFile:
    path: Path
    results: dict[int, RecordedResult]
    """By the question's position, in order."""
    stated_count: int | None
    """The number of replies, by the file's own header."""
    random_letters: int
    """How many unreadable replies the runner replaced by a random letter. It does not say which."""


def model_folder(path: Path) -> Path:
    """`path`, or the one model's folder in it."""
    if not path.is_dir():
        raise InputError(f"{path}: is not a folder. Give the folder of one model's results, such as results/MODEL.")
    if any(_named_cells(path)):
        return path
    models = [folder for folder in sorted(path.glob("*/")) if any(_named_cells(folder))]
    if len(models) > 1:
        raise InputError(f"{path}: holds several models ({listed([m.name for m in models])}). Give the folder of one.")
    if not models:
        raise InputError(
            f"{path}: holds no XModBench results. Give a folder of files such as perception_general_audio_text.json."
        )
    return models[0]


def read_results(folder: Path) -> dict[Cell, ResultFile]:
    """By the cell that each file is named after, in the catalogue's order."""
    paths: dict[Cell, Path] = {}
    for cell, path in _named_cells(folder):
        if paths.setdefault(cell, path) != path:
            raise InputError(f"{folder}: {paths[cell].name} and {path.name} are both {cell.key}. Move one away.")
    return {cell: _read(paths[cell]) for cell in CELLS if cell in paths}


def _named_cells(folder: Path) -> Iterator[tuple[Cell, Path]]:
    for path in sorted(folder.iterdir()):
        if (name := _FILE_NAME.fullmatch(path.name.lower())) and (direction := direction_of(name[2], name[3])):
            yield Cell(_BY_PREFIX[name[1]], direction), path


def _read(path: Path) -> ResultFile:
    content = read_json(path)
    entries = content.get("results") if isinstance(content, dict) else None
    if not isinstance(entries, dict):
        raise InputError(f"{path}: has no `results` object, so it is not a result file. Move it away.")
    results = {}
    for position, entry in entries.items():
        place = f"{path}: result {position!r}"
        if not re.fullmatch(r"\d{1,12}", position) or int(position) in results:
            raise InputError(f"{place}: its key must be the question's position, used once. Renumber it.")
        results[int(position)] = _result(entry, place)
    stated, random_letters = (_count(content.get(name)) for name in ("all_count", "format_error_count"))
    return ResultFile(path, dict(sorted(results.items())), stated, random_letters or 0)


def _result(entry: Any, place: str) -> RecordedResult:
    if not isinstance(entry, dict) or not isinstance(reply := entry.get("response", False), str | None):
        raise InputError(f"{place}: needs a `response`: a text, or null for a call that failed.")
    # An empty reply is stored as null too, and only the original tells it from a failed call.
    if reply is None and isinstance(original := entry.get("original_response"), str) and not original.strip():
        reply = ""
    question = storable(str(entry.get("question") or ""))
    return RecordedResult(question, reply and storable(reply), letter_of(entry.get("correct_answer"), place))


def _count(written: Any) -> int | None:
    return int(str(written)) if str(written).isdecimal() else None
