"""Which questions of a subtask ask the same thing in different directions.

Nothing in the data says so. The same item has the same position and the same right letter in every direction, so
directions are paired where their letters agree. That splits `panaroma`, whose files hold two sets of items.
"""

from collections.abc import Iterator, Mapping

from pytest_spokenbench.benchmarks.xmod.catalogue import DIRECTIONS, SUBTASKS, Cell

Letters = Mapping[int, str]
"""The right letter at each position."""

_LEAST_AGREEMENT = 0.9
_GAPS = {Cell("instruments", "audio_text"): 308}
"""A position that the cell's official file lacks, so that its later questions stand one place early."""


def items_of(cells: Mapping[Cell, Letters]) -> dict[Cell, dict[int, str]]:
    """The name of the item at each position of each cell."""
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
