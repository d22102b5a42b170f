"""The score tables as Markdown and LaTeX, for a model card or a paper. Each says what its figures are."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pytest_spokenbench.core.formatting import number, one_line
from pytest_spokenbench.core.metrics import split_key
from pytest_spokenbench.report.export.markdown import escaped
from pytest_spokenbench.report.leaderboard import LeaderboardView, TableRow
from pytest_spokenbench.report.overview import Section

_LATEX = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        **{bracket: f"{{{bracket}}}" for bracket in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "–": "--",
        "−": "$-$",
        "†": r"$\dagger$",
        "→": r"$\rightarrow$",
        "↔": r"$\leftrightarrow$",
    }
)


class TypesetTable(NamedTuple):
    title: str
    columns: Sequence[str]
    rows: Sequence[TableRow]
    notes: Sequence[str]

    @property
    def caption(self) -> str:
        partial = ["* Partial."] if any(row.partial for row in self.rows) else []
        return " ".join([*self.notes, *partial])


def tables(name: str, boards: Sequence[LeaderboardView], shown: Sequence[Section]) -> list[TypesetTable]:
    """Every leaderboard's table, then the last run's own grids and metrics."""
    return [*map(_board_table, boards), *(table for section in shown for table in _section_tables(name, section))]


def markdown(all_tables: Sequence[TypesetTable], notes: Sequence[str]) -> str:
    blocks = ["\n".join(f"- {escaped(note)}" for note in notes)]
    for table in all_tables:
        rows = [["", *map(escaped, table.columns)], [":--", *["--:"] * len(table.columns)]]
        rows += [[escaped(cell) for cell in (row.label, *row.cells)] for row in table.rows]
        lines = "\n".join(f"| {' | '.join(cells)} |" for cells in rows)
        blocks += [f"### {escaped(table.title)}", lines, escaped(table.caption)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex(all_tables: Sequence[TypesetTable], notes: Sequence[str]) -> str:
    lines = [
        r"% Needs \usepackage{booktabs} and \usepackage{graphicx}.",
        *(f"% {_latex(note)}" for note in notes),
        r"% To set the intervals in another way, define \sbci before this file.",
        r"\providecommand{\sbci}[2]{\,{\scriptsize[#1, #2]}}",
    ]
    for table in all_tables:
        head, *body = (
            " & ".join(cells) + r" \\" for cells in (["", *map(_latex, table.columns)], *map(_latex_row, table.rows))
        )
        key = " Brackets give 95% confidence intervals." if any(row.intervals for row in table.rows) else ""
        lines += [
            "",
            r"\begin{table}[ht]",
            r"\centering",
            rf"\caption{{{_latex(f'{table.title}. {table.caption}{key}')}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
    return "\n".join(lines) + "\n"


def _board_table(standing: LeaderboardView) -> TypesetTable:
    board = standing.board
    notes = [f"{', '.join(row.label for row in standing.ours)}: {standing.protocol}"]
    if standing.apart:
        notes.append(f"Not to be ranked beside published figures: {', '.join(standing.apart)}.")
    else:
        notes.append(f"Other rows: {board.credit.rstrip('.')}. {board.protocol}")
    if standing.left_out:
        notes.append(f"Left out, as measured differently or on other samples: {', '.join(standing.left_out)}.")
    rows = standing.ours if standing.apart else standing.ranking
    return TypesetTable(board.title, [label for label, _ in board.columns], rows, notes)


def _section_tables(name: str, section: Section) -> Iterator[TypesetTable]:
    notes = [f"Not a benchmark result: {', '.join(section.labels)}."] if section.labels else []
    for grid in section.grids:
        rows = [TableRow.of(label, [section.stats.get(key) for key in keys]) for label, keys in grid.rows]
        # Guide rows may be published figures.
        guides = [] if section.labels else [TableRow(label, values) for label, values in grid.guides]
        yield TypesetTable(f"{grid.title} ({name})", grid.columns, [*rows, *guides], notes)
    if own := {key: each for key, each in section.listed.items() if each.source == "custom" and each.score is not None}:
        rows = [TableRow.of(key, [dataset]) for key, dataset in own.items()]
        yield TypesetTable(f"{section.benchmark.title}: datasets ({name})", ["Score"], rows, notes)
    if metrics := section.metrics:
        split = (split_key(key, metrics) for key in section.stats)
        groups = dict.fromkeys(group for group, metric in split if metric and group not in section.datasets)
        rows = [TableRow.of(key, [section.stats.get(f"{key}/{each}") for each in metrics]) for key in groups]
        for key, dataset in section.listed.items() if section.benchmark.lists_datasets else ():
            rows.append(TableRow.of(key, [dataset.metrics.get(each) for each in metrics]))
        headings = [each.heading for each in metrics.values()]
        yield TypesetTable(f"{section.benchmark.title}: metrics ({name})", headings, rows, notes)


def _latex_row(row: TableRow) -> list[str]:
    cells = [*map(_latex, row.cells)]
    for column, interval in row.intervals.items():
        cells[column] += r"\sbci" + "".join(f"{{{_latex(number(end, ''))}}}" for end in interval)
    return [_latex(row.label), *cells]


def _latex(text: str) -> str:
    return one_line(text, sys.maxsize).translate(_LATEX)
