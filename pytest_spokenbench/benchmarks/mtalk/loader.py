"""Turns the official parquet, which has a row for each utterance, into dialogues."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.evidence import source_of
from pytest_spokenbench.benchmarks.mtalk.catalogue import ARENA_PROMPT, DIMENSIONS, SIZE, Dimension, dimension_named
from pytest_spokenbench.benchmarks.mtalk.criteria import criteria_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.samples import Dataset, Input, Sample, Turn
from pytest_spokenbench.files.receipts import Receipt
from pytest_spokenbench.files.tables import Row, columns_of, find_files, read_table

RUBRIC_PROMPTS = ("rubric_prompt_general", "rubric_prompt_specific")
_COLUMNS = ("type", "number", "turn", "audio", "transcription", *RUBRIC_PROMPTS)
_text = partial(Row.text, required=False)


def load(path: Path) -> Iterator[Sample]:
    dialogues: dict[Dimension, dict[str, dict[int, Row]]] = {dimension: {} for dimension in DIMENSIONS}
    files = [file for file in find_files(path, (".parquet",)) if _is_ours(file)]
    receipts: dict[Dimension, set[bool | None]] = {dimension: set() for dimension in DIMENSIONS}
    for file in files:
        # A dimension may span several files, so all that were downloaded must be there.
        unchanged = None
        if receipt := Receipt.read(file.parent):
            unchanged = receipt.matches(file) and all(file.parent / name in files for name in receipt.files)
        for row in _questions(file):
            dimension, number, turn = _position(row)
            if (earlier := dialogues[dimension].setdefault(number, {}).setdefault(turn, row)) is not row:
                raise InputError(
                    f"{row.place}: turn {turn} of {dimension.name} dialogue {number} is already at {earlier.place}. "
                    "Keep one, or give --data a single file."
                )
            receipts[dimension].add(unchanged)
    samples = []
    for dimension, found in dialogues.items():
        source = source_of(receipts[dimension], has_published_size=len(found) == SIZE)
        dataset = replace(dimension.dataset, source=source)
        for number in sorted(found, key=lambda number: [int(part) for part in number.split("-")]):
            samples.append(_sample(dataset, number, [row for _, row in sorted(found[number].items())]))
    if files and not any(criteria_of(sample.details[column]) for sample in samples for column in RUBRIC_PROMPTS):
        raise InputError(
            f"{files[0]}: has no question with criteria. It needs rows whose source is `question`, and lines such as "
            f"`criteria_d_1: The reply is polite.` in {' and '.join(RUBRIC_PROMPTS)}."
        )
    yield from samples


def _is_ours(file: Path) -> bool:
    """Whether the file has one of MTalk-Bench's prompts. Raises InputError if it then lacks another column."""
    columns = columns_of(file)
    if columns.isdisjoint({*RUBRIC_PROMPTS, ARENA_PROMPT}):
        return False
    if missing := [name for name in _COLUMNS if name not in columns]:
        raise InputError(f"{file}: has no column {missing[0]}. MTalk-Bench needs {', '.join(_COLUMNS)}.")
    return True


def _questions(file: Path) -> Iterator[Row]:
    """Yield the rows whose source is `question`. Any other row is a model's answer."""
    for number, row in enumerate(read_table(file, "audio"), 1):
        if _text(row, "source").lower() in ("question", ""):
            # An empty cell costs its own dialogue, as a missing file does.
            row.fields["audio"] = row.get("audio") or f"audio-of-row-{number}"
            yield row


def _position(row: Row) -> tuple[Dimension, str, int]:
    if (dimension := dimension_named(row.text("type"))) is None:
        raise InputError(f"{row.place}: the type is {row.text('type')[:40]!r}. Give sem, para or amb.")
    if not re.fullmatch(r"[0-9]{1,9}-[0-9]{1,9}", number := row.text("number")):
        raise InputError(f"{row.place}: the number is {number[:40]!r}. Give the scenario and a count, such as 1-10.")
    if not (turn := re.fullmatch(r"(?:turn[ _-]?)?([0-9]{1,9})", row.text("turn").lower())):
        raise InputError(f"{row.place}: the turn is {row.text('turn')[:40]!r}. Give turn1, turn2 and so on.")
    return dimension, number, int(turn[1])


def _sample(dataset: Dataset, number: str, rows: Sequence[Row]) -> Sample:
    turns = tuple(Turn((Input("audio", row.media("audio")),), _text(row, "transcription")) for row in rows)
    rubrics = next((row for row in rows if all(_text(row, column) for column in RUBRIC_PROMPTS)), rows[0])
    details = {column: _text(rubrics, column) for column in RUBRIC_PROMPTS}
    details[ARENA_PROMPT] = next(filter(None, (_text(row, ARENA_PROMPT) for row in rows)), "")
    # The three versions of a number share a script, so they are one item.
    return Sample(f"{dataset.key}/{number}", dataset, turns, details, item=f"mtalk/{number}")
