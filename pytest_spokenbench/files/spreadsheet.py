"""Reads CSV files as spreadsheets save them: with any common separator, title rows and empty rows."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.text import field_name, peek, read_text

_SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 20
_TOP_BYTES = 1 << 16


def read_sheet(path: Path, column: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each row with its line number. The header is the first line that names `column`."""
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


def names_near_top(path: Path) -> set[str]:
    """Return whatever could be a column's name in the first lines of a CSV or JSON Lines file, even a damaged one."""
    lines = peek(path, _TOP_BYTES).splitlines()[:HEADER_WITHIN_LINES]
    return {field_name(cell) for line in lines for cell in re.split(f'["{_SEPARATORS}]', line)}


def _header(path: Path, lines: list[str], column: str) -> tuple[int, str]:
    for index, line in enumerate(lines[:HEADER_WITHIN_LINES]):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            if column in (field_name(cell.strip().strip('"')) for cell in line.split(separator)):
                return index, separator
    raise InputError(f"{path}:1: no column is named {column}. Put the column names in the first row.")
