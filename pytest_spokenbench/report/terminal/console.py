"""Lines and tables for a terminal, in which no text from a user, a model or a data file is taken for markup."""

import io
import re
import sys
import textwrap
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import cell_len
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from pytest_spokenbench.core.formatting import inert, one_line

Block = Table | Text
COLUMNS = 100
_WIDTH = 2000
"""Wide enough that nothing wraps: a row cut in two is worse than a long one."""


def line(text: str = "", style: str = "") -> Text:
    return Text(inert(one_line(text, _WIDTH)), style)


def paragraph(text: str, style: str = "", *, indent: int = 0) -> Text:
    """Prose within `COLUMNS`. It breaks between sentences where it can, and never inside a path or an option."""
    return packed(re.split(r"(?<=[.!?]) (?=[A-Z(-])", one_line(text, _WIDTH)), " ", style, indent=indent)


def packed(items: Iterable[str], separator: str, style: str = "", *, indent: int = 0) -> Text:
    """The items on as few lines as `COLUMNS` allows. Only one that is too long for a line is broken."""
    lines: list[str] = []
    wrapper = textwrap.TextWrapper(break_long_words=False, break_on_hyphens=False)
    wrapper.initial_indent, wrapper.subsequent_indent = " " * indent, " " * (indent + 2)
    for item in filter(None, (inert(one_line(each, _WIDTH)) for each in items)):
        if lines and cell_len(lines[-1] + separator + item) <= COLUMNS - len(separator.rstrip()):
            lines[-1] += separator + item
            continue
        if lines:
            lines[-1] += separator.rstrip()
        # Chinese characters take two columns.
        wrapper.width = (COLUMNS - len(separator.rstrip())) * len(item) // max(cell_len(item), 1)
        lines += wrapper.wrap(item)
        wrapper.initial_indent = " " * (indent + 2) if indent else ""
    return Text("\n".join(lines), style)


def width_of(block: Block) -> int:
    return Console(width=_WIDTH).measure(block).maximum


def table(
    columns: Sequence[str],
    rows: Iterable[Sequence[str | Text]],
    *,
    left: Collection[int] = (0,),
    styles: Iterable[str] = (),
) -> Table:
    """A table with no rules. The columns numbered in `left` are flush left, and `styles` has one for each row."""
    made = Table(box=None, pad_edge=False, padding=(0, 0, 0, 2), header_style="dim")
    for place, column in enumerate(columns):
        made.add_column(line(column), justify="left" if place in left else "right")
    row_styles = iter(styles)
    for row in rows:
        made.add_row(*(line(cell) if isinstance(cell, str) else cell for cell in row), style=next(row_styles, ""))
    return made


def render(blocks: Iterable[Block], *, colour: bool = False) -> str:
    output = io.StringIO()
    console = Console(
        file=output,
        width=_WIDTH,
        force_terminal=colour,
        force_jupyter=False,
        color_system="standard" if colour else None,
    )
    for block in blocks:
        console.print(block, highlight=False, soft_wrap=isinstance(block, Text))
    return "".join(each.rstrip() + "\n" for each in output.getvalue().splitlines())


@contextmanager
def progress(title: str, total: int) -> Iterator[Callable[[], None]]:
    """Shows a progress bar on standard error, if that is a terminal, and yields the function that advances it."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(title, total=total)
        yield lambda: bar.advance(task)
