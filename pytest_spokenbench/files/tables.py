"""Finds and reads a benchmark's tables of questions, whether they are parquet, JSON Lines or CSV."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.parquet import column_names, rows_with_media
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.files.search import find_files
from pytest_spokenbench.files.spreadsheet import names_near_top, read_sheet
from pytest_spokenbench.files.text import field_name, fold_keys, read_rows, storable

_SUFFIXES = (".parquet", ".jsonl", ".csv", ".tsv")


@dataclass(frozen=True)
class Row:
    """One row of a table. Column names ignore letter case, and a space or a hyphen in one counts as `_`."""

    place: str
    """The file and the line, for messages."""
    fields: dict[str, Any]
    """The cells, by their columns' normalised names."""
    root: Path
    """The folder that its media are in."""

    def get(self, column: str) -> Any:
        """The cell as it is stored, or None."""
        return self.fields.get(field_name(column))

    def text(self, column: str, *, required: bool = True) -> str:
        """The cell as text. Raises InputError for an empty one that is required."""
        value = self.get(column)
        if isinstance(value, list | dict):
            raise InputError(f"{self.place}: {column} holds several values. Give one text or number.")
        if isinstance(value, float):
            value = None if value != value else int(value) if value.is_integer() else value
        text = "" if value is None else storable(str(value)).replace("\r\n", "\n").strip()
        if required and not text:
            raise InputError(f"{self.place}: has no {column}. Fill it in, or remove the row.")
        return text

    def media(self, column: str, folder: str = "") -> str:
        """The path of the file that the cell holds, or names relative to `folder` beside the table.

        The file need not exist, since a missing recording costs only its sample.
        """
        if isinstance(self.get(column), list | dict):
            raise InputError(f"{self.place}: {column} is not an encoded file. Store a file's content under `bytes`.")
        return str(inside(self.root / folder, self.text(column), self.place))


def find_tables(path: Path, pattern: str, column: str) -> list[Path]:
    """The tables at or under `path` that have this column, and whose absolute path ends as the glob `pattern` does."""
    parts = pattern.lower().split("/")
    path = Path(os.path.abspath(path))  # noqa: PTH100
    files = find_files(path, _SUFFIXES) if path.is_dir() else [path]
    named = [file for file in files if all(map(fnmatchcase, map(str.lower, reversed(file.parts)), reversed(parts)))]
    return [file for file in named if field_name(column) in columns_of(file)]


def read_table(path: Path, column: str) -> Iterator[Row]:
    """The rows of a parquet, JSON Lines or CSV file. In CSV, the header is the first line that names `column`."""
    if path.suffix.lower() == ".parquet":
        root, rows = rows_with_media(path)
        yield from (Row(f"{path}: row {number}", fold_keys(row), root) for number, row in enumerate(rows, 1))
    else:
        lines = read_rows(path) if path.suffix.lower() == ".jsonl" else read_sheet(path, field_name(column))
        yield from (Row(f"{path}:{number}", fold_keys(row), path.parent) for number, row in lines)


def columns_of(path: Path) -> set[str]:
    """The normalised names of a table's columns.

    A text file is only searched, which may find more, so that a fault in somebody else's is left for its own reader.
    """
    return set(map(field_name, column_names(path))) if path.suffix.lower() == ".parquet" else names_near_top(path)
