"""Runs in a leaderboard's columns, and whether they may stand among its published rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_spokenbench.benchmarks import benchmarks_of
from pytest_spokenbench.benchmarks.tables import Leaderboard
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.report.entry import Entry
from pytest_spokenbench.report.numbers import DASH
from pytest_spokenbench.report.overview import labels_of
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic

_MOST_VALUES_NAMED = 3


@dataclass(frozen=True)
class Row:
    label: str
    values: Sequence[float | None]
    ours: bool = False
    partial: frozenset[int] = frozenset()
    """The columns whose figure is partial."""

    @classmethod
    def of(cls, label: str, figures: Sequence[Statistic | None]) -> "Row":
        partial = frozenset(column for column, figure in enumerate(figures) if getattr(figure, "partial", False))
        return cls(label, [figure.score if figure else None for figure in figures], ours=True, partial=partial)

    @property
    def cells(self) -> list[str]:
        return [
            DASH if value is None else f"{value:z.2f}{'*' * (column in self.partial)}"
            for column, value in enumerate(self.values)
        ]


@dataclass(frozen=True)
class Standing:
    board: Leaderboard
    ours: list[Row]
    official: bool
    """Published figures are shown only beside a run on the official data."""
    apart: list[str]
    """Why our rows may not be ranked among the published ones. Empty if they may."""
    protocol: str
    """How our rows were measured."""
    left_out: list[str]
    """Runs that were measured unlike the last, or on other samples."""

    @property
    def published(self) -> list[Row]:
        return [Row(label, values) for label, values in self.board.rows]

    @property
    def ranking(self) -> list[Row]:
        """Our rows among the published ones, by the overall score where the board has one."""
        rows = [*self.ours, *self.published]
        for column, (label, _) in enumerate(self.board.columns):
            if label.lower().startswith("overall"):
                return sorted(rows, key=lambda row: -(row.values[column] or 0))
        return rows


def standings(entries: Sequence[Entry]) -> list[Standing]:
    """One for each leaderboard on which the last run has a figure."""
    boards = [board for each in benchmarks_of(entries[-1].summary.datasets) for board in each.leaderboards()]
    return [_standing(board, entries) for board in boards if any(entries[-1].figure(key) for _, key in board.columns)]


def _standing(board: Leaderboard, entries: Sequence[Entry]) -> Standing:
    last, keys = entries[-1], [key for _, key in board.columns]
    behind = list(dict.fromkeys(dataset for key in keys for dataset in last.datasets_behind(key)))
    figures = [last.summary.datasets[dataset] for dataset in behind]
    alike = [e for e in entries if all(e.same_samples(last, key) and not e.measured_unlike(last, key) for key in keys)]
    rows = [Row.of(entry.name, [entry.figure(key) for key in keys]) for entry in alike]
    apart = list(dict.fromkeys(label for figure in figures for label in labels_of(figure)))
    if any("estimate" in entry.summary.datasets[dataset].flags for entry in alike for dataset in behind):
        apart.append("estimated scores")
    if rows[-1].partial or any(figure.scored + figure.failed < figure.size for figure in figures):
        apart.append("only part of the data")
    return Standing(
        board,
        rows,
        official=all(figure.source == "official" for figure in figures),
        apart=apart,
        protocol=_protocol(figures),
        left_out=[entry.name for entry in entries if entry.name not in {row.label for row in rows}],
    )


def signature_parts(figures: Sequence[DatasetSummary]) -> dict[str, str]:
    """Each part of the datasets' signatures, with the values that it takes."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for figure in figures:
        for part, value in figure.signature.items():
            found[part][value] = None
    return {
        part: ", ".join(values) if len(values) <= _MOST_VALUES_NAMED else f"{len(values)}, by dataset"
        for part, values in found.items()
    }


def _protocol(figures: Sequence[DatasetSummary]) -> str:
    samples = counted(sum(figure.scored + figure.failed for figure in figures), "sample")
    parts = [f"{part}: {values}" for part, values in signature_parts(figures).items()]
    return "; ".join([f"{samples} in {counted(len(figures), 'dataset')}", *parts]) + "."
