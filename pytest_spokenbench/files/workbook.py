"""Reads the tables in an Excel workbook (.xlsx), with every cell as text."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.files.cells import shown
from pytest_spokenbench.files.limits import MAX_SHEET_COLUMNS, MAX_SHEET_ROWS, MAX_WORKBOOK_BYTES
from pytest_spokenbench.files.spreadsheet import HEADER_WITHIN_LINES
from pytest_spokenbench.files.tables import Row
from pytest_spokenbench.files.text import field_name

_LOCK_PREFIX = "~$"
_NOT_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


def read_workbook(path: Path, column: str, wanted: re.Pattern[str]) -> dict[str, list[Row]]:
    """Return the rows of each visible sheet whose header names `column`, by the sheet's name.

    Only the `wanted` columns are read, so that a broken formula among somebody's notes stops nothing.
    """
    if path.name.startswith(_LOCK_PREFIX):
        raise InputError(f"{path}: is the lock that Excel keeps beside an open workbook. Give {path.name[2:]}.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tables = dict(_tables(path, column, wanted))
    except (InputError, PermissionError):
        raise
    # openpyxl has no error of its own for a damaged file, and raises whatever its parsers do.
    except Exception as error:
        raise InputError(
            f"{path}: is not an Excel workbook, or is damaged or has a password ({one_line(str(error), 80)}). "
            "Save it again as .xlsx, or as CSV."
        ) from error
    if not tables:
        raise InputError(
            f"{path}: no visible sheet has a column named {column}. Put the column names in the first row."
        )
    return tables


def _tables(path: Path, column: str, wanted: re.Pattern[str]) -> Iterator[tuple[str, list[Row]]]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{path}: unpacks to over the limit of {MAX_WORKBOOK_BYTES:,} bytes. Save it as CSV.")
        calculated = not _NOT_CALCULATED.search(archive.read("xl/workbook.xml"))
    # openpyxl gives either a formula or its stored result, and only both tell an empty cell from a missing result.
    with (
        closing(load_workbook(path, read_only=True, keep_links=False, data_only=True)) as results,
        closing(load_workbook(path, read_only=True, keep_links=False)) as formulas,
    ):
        for sheets in zip(results.worksheets, formulas.worksheets, strict=True):
            if sheets[0].sheet_state == "visible":
                place = f"{path}: sheet {one_line(sheets[0].title)}"
                rows = enumerate(zip(*(_rows(sheet, place) for sheet in sheets), strict=True), 1)
                if names := _header(rows, place, column, wanted):
                    body = _body(rows, place, column, names, calculated=calculated)
                    yield sheets[0].title, [Row(f"{place}, row {n}", fields, path.parent) for n, fields in body]


def _rows(sheet: Any, place: str) -> Iterator[Any]:
    # Some programs state a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(max_col=MAX_SHEET_COLUMNS), 1):
        if number > MAX_SHEET_ROWS:
            raise InputError(f"{place}: is over the limit of {MAX_SHEET_ROWS:,} rows. Save it as CSV.")
        yield row


def _body(
    rows: Iterator[tuple[int, Any]], place: str, column: str, names: dict[int, str], *, calculated: bool
) -> Iterator[tuple[int, dict[str, str]]]:
    """Yield the number and the cells of each row under the header, except empty rows and repeats of the header."""
    for number, (results, formulas) in rows:
        fields = {}
        for index, name in names.items():
            try:
                if text := _text(results[index], is_formula=formulas[index].data_type == "f", calculated=calculated):
                    fields[name] = text
            except ValueError as error:
                raise InputError(f"{place}, cell {results[index].coordinate}: {one_line(str(error), 300)}") from error
        if fields and field_name(fields.get(column, "")) != column:
            yield number, fields


def _header(rows: Iterator[tuple[int, Any]], place: str, column: str, wanted: re.Pattern[str]) -> dict[int, str]:
    """Read up to the header, and return the names of the wanted columns by their index."""
    nearly = 0
    for number, (cells, _) in rows:
        named = {index: field_name(cell.value) for index, cell in enumerate(cells) if isinstance(cell.value, str)}
        names = {index: name for index, name in named.items() if wanted.fullmatch(name)}
        found = list(names.values())
        if column in found:
            if twice := [name for name in found if found.count(name) > 1]:
                raise InputError(f"{place}, row {number}: the column {twice[0]} appears twice. Keep one.")
            return names
        nearly = nearly or (number if len(set(found)) > 1 else 0)
        if number == HEADER_WITHIN_LINES:
            break
    if nearly:
        raise InputError(f"{place}, row {nearly}: no column is named {column}. Add it, or hide the sheet.")
    return {}


def _text(cell: Any, *, is_formula: bool, calculated: bool) -> str:
    # A program that cannot calculate stores no result, or stores 0 and asks Excel to calculate on opening.
    if is_formula and ((cell.value is None and cell.data_type == "n") or (cell.value == 0 and not calculated)):
        raise ValueError("is a formula with no stored result. Open the workbook in Excel and save it.")
    if cell.data_type == "e":
        raise ValueError(f"shows the error {cell.value}. Fix its formula, or type the value.")
    try:
        return "" if cell.value is None else shown(cell.value, cell.number_format or "")
    except ValueError as error:
        raise ValueError(f"{error}. Format the cell as Text, and type it again.") from error
