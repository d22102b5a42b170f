"""Finds and reads a benchmark's tables of questions, whether they are parquet, JSON, JSON Lines or CSV."""

import contextlib
import csv
import io
import itertools
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.limits import MAX_UNPACKED_BYTES
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.files.text import field_name, fold_keys, peek, read_json, read_rows, read_text, storable
from pytest_spokenbench.files.unpack import unpacked

SEARCH_DEPTH = 4
_SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 20
_TOP_BYTES = 1 << 16
_PARQUET_BUFFER_BYTES = 1 << 20
"""Without a buffer, pyarrow holds all the audio of a row group at once."""
_ROWS = "rows.jsonl"
_SUFFIXES = (".parquet", ".json", ".jsonl", ".csv", ".tsv")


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


def list_entries(folder: Path | os.DirEntry[str]) -> list[os.DirEntry[str]]:
    """A folder's entries in order of name, without hidden ones and such as `__MACOSX`."""
    with os.scandir(folder) as found:
        return sorted((entry for entry in found if not entry.name.startswith((".", "__"))), key=lambda e: e.name)


def find_files(path: Path, suffixes: tuple[str, ...], depth: int = SEARCH_DEPTH) -> Iterator[Path]:
    """The files with one of these suffixes, in any letter case, at `path` or up to `depth` folders below it."""
    if not path.is_dir():
        if path.suffix.lower() in suffixes:
            yield path
        return
    for entry in list_entries(path):
        if not entry.is_dir():
            if entry.name.lower().endswith(suffixes):
                yield Path(entry)
        elif depth:
            yield from find_files(Path(entry), suffixes, depth - 1)


def find_tables(path: Path, pattern: str, column: str) -> list[Path]:
    """The tables at or under `path` that have this column, and whose absolute path ends as the glob `pattern` does."""
    parts = pattern.lower().split("/")
    path = Path(os.path.abspath(path))  # noqa: PTH100
    files = find_files(path, _SUFFIXES) if path.is_dir() else [path]
    named = [file for file in files if all(map(fnmatchcase, map(str.lower, reversed(file.parts)), reversed(parts)))]
    return [file for file in named if field_name(column) in columns_of(file)]


def read_table(path: Path, column: str) -> Iterator[Row]:
    """The rows of a parquet, JSON, JSON Lines or CSV file. In CSV, the header is the first line that names `column`."""
    if path.suffix.lower() == ".parquet":
        root = unpacked(path, lambda draft: _extract(path, draft))
        yield from (Row(f"{path}: row {number}", fold_keys(row), root) for number, row in read_rows(root / _ROWS))
    elif path.suffix.lower() == ".json":
        if not isinstance(rows := read_json(path), list) or not all(isinstance(row, dict) for row in rows):
            raise InputError(f"{path}: is not a list of objects. Give one object for each row, in square brackets.")
        yield from (Row(f"{path}: row {number}", fold_keys(row), path.parent) for number, row in enumerate(rows, 1))
    else:
        lines = read_rows(path) if path.suffix.lower() == ".jsonl" else read_sheet(path, field_name(column))
        yield from (Row(f"{path}:{number}", fold_keys(row), path.parent) for number, row in lines)


def columns_of(path: Path) -> set[str]:
    """The normalised names of a table's columns.

    A text file is only searched, which may find more, so that a fault in somebody else's is left for its own reader.
    """
    if path.suffix.lower() == ".parquet":
        with _opened(path) as file:
            return set(map(field_name, file.schema_arrow.names))
    lines = peek(path, _TOP_BYTES).splitlines()[: None if path.suffix.lower() == ".json" else HEADER_WITHIN_LINES]
    return {field_name(cell) for line in lines for cell in re.split(f'["{_SEPARATORS}]', line)}


def read_sheet(path: Path, column: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each row with its line number. The header is the first line that names `column`.

    The file may be as spreadsheets save it: with any common separator, title rows and empty rows.
    """
    lines = read_text(path).split("\n")
    start, separator = _header(path, lines, column)
    reader = csv.reader(io.StringIO("\n".join(lines[start:])), delimiter=separator, skipinitialspace=True, strict=True)
    number = start + 1
    try:
        names = [field_name(name) for name in next(reader)]
        if twice := [name for name in names if name and names.count(name) > 1]:
            raise InputError(f"{path}:{number}: the column {twice[0]} appears twice. Keep one.")
        number = start + reader.line_num + 1
        for cells in reader:
            if any(cell.strip() for cell in cells[len(names) :]):
                raise InputError(
                    f"{path}:{number}: has more cells than the header. Quote text that has a {separator!r}."
                )
            if any(cell.strip() for cell in cells) and [field_name(cell) for cell in cells] != names:
                yield number, {name: cell.strip() for name, cell in zip(names, cells, strict=False) if cell.strip()}
            number = start + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{number}: not valid CSV ({error}). Check the quotation marks in that row.") from error


def _header(path: Path, lines: list[str], column: str) -> tuple[int, str]:
    for index, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            if column in (field_name(cell.strip().strip('"')) for cell in line.split(separator)):
                return index, separator
    raise InputError(f"{path}:1: no column is named {column}. Put the column names in the first row.")


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=_PARQUET_BUFFER_BYTES, pre_buffer=False) as file:
            yield file
    except (pyarrow.ArrowException, OSError) as error:
        if isinstance(error, OSError) and error.errno and path.is_file():
            raise
        raise InputError(f"{path}: is not a whole parquet file ({error}). Download it again.") from error


def _extract(path: Path, folder: Path) -> None:
    """Write out the media that a parquet file's cells hold, and its rows with a relative path in each such cell."""
    numbers = itertools.count(1)
    written = 0

    def plain(value: Any) -> Any:
        nonlocal written
        if isinstance(value, list):
            return [plain(item) for item in value]
        if not isinstance(value, dict):
            return value
        if "bytes" not in value:
            return {key: plain(item) for key, item in value.items()}
        if not isinstance(value["bytes"], bytes):
            return None
        if (written := written + len(value["bytes"])) > MAX_UNPACKED_BYTES:
            raise InputError(f"{path}: its media are over the limit of {MAX_UNPACKED_BYTES:,} bytes. Split the file.")
        suffix = re.search(r"\.[A-Za-z0-9]{1,5}\Z", str(value.get("path")))
        name = f"{next(numbers)}{suffix[0] if suffix else '.wav'}"
        (folder / name).write_bytes(value["bytes"])
        return name

    with _opened(path) as file, (folder / _ROWS).open("w", encoding="utf-8") as rows:
        for batch in file.iter_batches(batch_size=32):
            rows.writelines(json.dumps(plain(row), default=str) + "\n" for row in batch.to_pylist())
