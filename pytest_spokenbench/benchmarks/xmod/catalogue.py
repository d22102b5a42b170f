"""XModBench's families, subtasks, directions and items. A subtask in one direction is a cell, and a dataset of ours."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from pytest_spokenbench.core.samples import Dataset, Source

LETTERS = ("A", "B", "C", "D")
DIRECTIONS = ("audio_text", "audio_vision", "text_audio", "text_vision", "vision_audio", "vision_text")
"""The modality of the condition, then that of the options."""
MODALITIES = {"audio": "audio", "text": "text", "image": "vision", "video": "vision", "vision": "vision"}
STEREO = "stereo"
LITE = "lite"


class Subtask(NamedTuple):
    family: str
    results: str
    size: int
    source_sizes: Sequence[int] = ()


class Cell(NamedTuple):
    subtask: str
    direction: str

    @classmethod
    def of(cls, key: str) -> "Cell":
        return cls(*key.split("/")[1:])

    @property
    def key(self) -> str:
        return f"xmod/{self.subtask}/{self.direction}"

    @property
    def family(self) -> str:
        return SUBTASKS[self.subtask].family

    def dataset(self, *, lite: bool = False, source: Source = "official") -> Dataset:
        tags = {"family": self.family, "direction": self.direction}
        if self.family == "spatial" and "audio" in self.direction:
            tags["sound"] = STEREO
        if lite:
            tags["edition"] = LITE
        return Dataset(self.key, "choice", "en", tags, source, chance=100 / len(LETTERS))


_LISTED = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
FAMILIES: tuple[str, ...] = tuple(_LISTED)
SUBTASKS = {name: Subtask(family, **facts) for family, listed in _LISTED.items() for name, facts in listed.items()}
CELLS = tuple(Cell(subtask, direction) for subtask in SUBTASKS for direction in DIRECTIONS)
SIZES = {cell.key: (SUBTASKS[cell.subtask].size, *SUBTASKS[cell.subtask].source_sizes) for cell in CELLS}
"""The published sizes of each cell: in the release, and in the source files."""
_SPELLINGS = {name.lower(): name for name in SUBTASKS} | {"panorama": "panaroma", "general": "general_activities"}
Letters = Mapping[int, str]
"""The right letter at each position."""

_LEAST_AGREEMENT = 0.9
_GAPS = {Cell("instruments", "audio_text"): 308}
"""A position that the cell's official file lacks, so that its later questions stand one place early."""


def subtask_named(written: str) -> str | None:
    """Find a subtask by its folder, such as `01_perception/natures`, or by that folder's last part."""
    return _SPELLINGS.get(written.strip().replace("\\", "/").rstrip("/").rpartition("/")[2].lower())


def direction_of(condition: str, options: str) -> str | None:
    """The direction between two modalities, or None if XModBench does not set them against each other."""
    direction = f"{MODALITIES.get(condition)}_{MODALITIES.get(options)}"
    return direction if direction in DIRECTIONS else None


def items_of(cells: Mapping[Cell, Letters]) -> dict[Cell, dict[int, str]]:
    """The name of the item at each position of each cell: which questions ask the same thing in different directions.

    Nothing in the data says so. The same item has the same position and the same right letter in every direction, so
    directions are paired where their letters agree. That splits `panaroma`, whose files hold two sets of items.
    """
    items = {}
    for subtask in SUBTASKS:
        sets: list[dict[int, str]] = []
        # The cell with a gap comes last, when there is something to align it with.
        for cell in (Cell(subtask, direction) for direction in reversed(DIRECTIONS)):
            if cell not in cells:
                continue
            letters = cells[cell]
            fits = [
                (_agreement(known, letters, places), number, places)
                for number, known in enumerate(sets)
                for places in _placings(cell, letters)
            ]
            agreement, number, places = max(fits, key=lambda fit: fit[0], default=(0.0, 0, {}))
            if agreement < _LEAST_AGREEMENT:
                number, places = len(sets), next(_placings(cell, letters))
                sets.append({})
            known, stem = sets[number], f"xmod/{subtask}/set{number + 1}-" if number else f"xmod/{subtask}/"
            items[cell] = {
                index: f"{stem}{place}" if known.setdefault(place, letters[index]) == letters[index] else ""
                for index, place in places.items()
            }
    return items


def _placings(cell: Cell, letters: Letters) -> Iterator[dict[int, int]]:
    yield {index: index for index in letters}
    if (gap := _GAPS.get(cell)) is not None:
        yield {index: index + (index >= gap) for index in letters}


def _agreement(known: Letters, letters: Letters, places: Mapping[int, int]) -> float:
    shared = [known[place] == letters[index] for index, place in places.items() if place in known]
    return sum(shared) / len(shared) if shared else 0.0
