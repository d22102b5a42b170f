"""Reads the tables in an Excel workbook (.xlsx), with every cell as the text that it shows."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.files.limits import MAX_SHEET_COLUMNS, MAX_SHEET_ROWS, MAX_WORKBOOK_BYTES
from pytest_spokenbench.files.tables import HEADER_WITHIN_LINES, Row
from pytest_spokenbench.files.text import field_name

_SIGNIFICANT_DIGITS = 15
"""As many as Excel keeps, so that 0.1 + 0.2 shows as 0.3."""
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
# Colours, locales, padding and fills show no text. A currency stands in brackets before its locale.
_LITERAL = re.compile(r'"(?P<quoted>[^"]*)"|\\(?P<escaped>.)|\[\$(?P<currency>[^\]-]*)[^\]]*\]|\[\w{3,}\]|[_*].')
_LITERAL_TEXT = r"\g<quoted>\g<escaped>\g<currency>"
_DIGITS = re.compile(r"(?P<whole>[#0](?:[#0,]*[#0])?)(?:\.(?P<fixed>0*)(?P<optional>#*))?")
_CLOCK = re.compile(r"\[?(?P<hours>h+)\]?:mm(?P<seconds>:ss)?")
_NOT_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


def read_workbook(path: Path, column: str, wanted: re.Pattern[str]) -> dict[str, list[Row]]:
    """Return the rows of each visible sheet whose header names `column`, by the sheet's name.

    Only the `wanted` columns are read, so that a broken formula among somebody's notes stops nothing.
    """
    if path.name.startswith("~$"):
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


def shown(value: object, number_format: str) -> str:
    """The text that a cell shows, as a CSV file would hold it. Raises `ValueError` with the reason if it is uncertain.

    How a date is shown depends on the computer, so it is always written as 2025-03-31.
    """
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, date | time | timedelta):
        return _moment(value, _LITERAL.sub("", number_format).partition(";")[0].lower())
    return re.sub(r"(?:_x000D_|\r)\n?", "\n", str(value)).strip()


def _number(value: float, number_format: str) -> str:
    exact = Decimal(value if isinstance(value, int) else f"{value:.{_SIGNIFICANT_DIGITS}g}")
    if number_format.lower() in ("general", "@", ""):
        return f"{exact:zf}"
    sections = number_format.split(";")
    has_own_sign = exact < 0 and len(sections) > 1
    section = sections[has_own_sign]
    # Literals are blanked and not removed, so that a place in the codes is the same place in the section.
    codes = _LITERAL.sub(lambda found: " " * len(found[0]), section)
    digits = _DIGITS.search(codes)
    if not digits or not exact.is_finite() or re.search(r"[#0?/,.\[]", _DIGITS.sub("", codes, count=1)):
        raise ValueError(f"is a number in the format {number_format}, which cannot be read")
    fixed, optional = len(digits["fixed"] or ""), len(digits["optional"] or "")
    size = (abs(exact) * 100 ** codes.count("%")).quantize(Decimal(10) ** -(fixed + optional), context=_ROUNDING)
    whole, _, decimals = format(size, ",f" if "," in digits["whole"] else "f").partition(".")
    decimals = decimals[:fixed] + decimals[fixed:].rstrip("0")
    number = whole.zfill(digits["whole"].count("0")) + (f".{decimals}" if decimals else "")
    before, after = (_LITERAL.sub(_LITERAL_TEXT, text) for text in (section[: digits.start()], section[digits.end() :]))
    return ("-" if exact < 0 and size and not has_own_sign else "") + f"{before}{number}{after}".strip()


def _moment(value: date | time | timedelta, codes: str) -> str:
    parts = []
    if isinstance(value, date) and "d" in codes and "y" in codes:
        parts.append(value.isoformat()[:10])
    elif re.search("[dy]", codes):
        raise ValueError("is part of a date, which is what a spreadsheet makes of 3/4 or 1-2")
    if clock := _CLOCK.search(codes):
        parts.append(_time(value, clock, twelve_hours="am/pm" in codes))
    if not parts or ("h" in codes and not clock):
        raise ValueError(f"is a date or time in the format {codes}, which cannot be read")
    return " ".join(parts)


def _time(value: date | time | timedelta, clock: re.Match[str], *, twelve_hours: bool) -> str:
    if isinstance(value, datetime | time):
        value = timedelta(hours=value.hour, minutes=value.minute, seconds=value.second + value.microsecond / 1e6)
    hours, rest = divmod(round(value.total_seconds()) if isinstance(value, timedelta) else 0, 3600)
    half = (" PM" if hours % 24 >= 12 else " AM") if twelve_hours else ""
    hours = (hours % 12 or 12) if twelve_hours else hours
    return f"{hours:0{len(clock['hours'])}}:{rest // 60:02}" + (f":{rest % 60:02}" if clock["seconds"] else "") + half
