"""Runs in a leaderboard's columns, and whether they may stand among its published rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pytest_spokenbench.benchmarks import benchmarks_in
from pytest_spokenbench.benchmarks.tables import Leaderboard
from pytest_spokenbench.core.formatting import counted, number
from pytest_spokenbench.core.metrics import TEXT_SCORE
from pytest_spokenbench.core.records import CORRECTED
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.overview import CORRECTED_SCORES, labels_of
from pytest_spokenbench.runs.summary import DatasetSummary, Statistic
from pytest_spokenbench.stats.intervals import Interval

_MOST_VALUES_NAMED = 3


@dataclass(frozen=True)
class TableRow:
    label: str
    values: Sequence[float | None]
    ours: bool = False
    partial: frozenset[int] = frozenset()
    """The columns whose figure is partial."""
    intervals: Mapping[int, Interval] = field(default_factory=dict)
    """The 95% interval of each column that has one."""

    @classmethod
    def of(cls, label: str, stats: Sequence[Statistic | None], scales: Sequence[float] = ()) -> "TableRow":
        """`scales` has what each column's figure is multiplied by."""
        scaled = list(zip(stats, scales or [1] * len(stats), strict=True))
        values = [stat.score and stat.score * scale if stat else None for stat, scale in scaled]
        intervals = {
            column: (stat.ci95[0] * scale, stat.ci95[1] * scale)
            for column, (stat, scale) in enumerate(scaled)
            if stat and stat.ci95
        }
        partial = frozenset(column for column, stat in enumerate(stats) if getattr(stat, "partial", False))
        return cls(label, values, ours=True, partial=partial, intervals=intervals)

    @property
    def cells(self) -> list[str]:
        return [
            number(value, "").replace("−", "-") + ("*" if column in self.partial else "")
            for column, value in enumerate(self.values)
        ]


@dataclass(frozen=True)
class LeaderboardView:
    board: Leaderboard
    ours: list[TableRow]
    official: bool
    """Published figures are shown only beside a run on the official data."""
    apart: list[str]
    """Why our rows may not be ranked among the published ones. Empty if they may."""
    protocol: str
    """How our rows were measured."""
    left_out: list[str]
    """Runs that were measured unlike the last, or on other samples."""

    @property
    def published(self) -> list[TableRow]:
        """None of them beside a score that the team itself has changed."""
        return [] if CORRECTED_SCORES in self.apart else [TableRow(label, values) for label, values in self.board.rows]

    @property
    def ranking(self) -> list[TableRow]:
        """Our rows among the published ones, by the overall score where the board has one."""
        rows = [*self.ours, *self.published]
        for column, (label, _) in enumerate(self.board.columns):
            if label.lower().startswith("overall"):
                return sorted(rows, key=lambda row: -(row.values[column] or 0))
        return rows


def standings(entries: Sequence[SummarisedRun]) -> list[LeaderboardView]:
    """A view of each leaderboard on which the last run has a figure."""
    present = benchmarks_in(entries[-1].run.manifest, entries[-1].summary.datasets)
    return [
        _standing(board, entries, of_text=each.published_on_text and entries[-1].run.manifest.spoken)
        for each in present
        for board in each.leaderboards()
        if any(entries[-1].summary.statistic(key) for _, key in board.columns)
    ]


def _standing(board: Leaderboard, entries: Sequence[SummarisedRun], *, of_text: bool) -> LeaderboardView:
    """Put the runs in a leaderboard's columns, and say why they may not be ranked among its rows.

    With `of_text`, the model speaks and the published figures are of written text.
    """
    last, keys = entries[-1], [key for _, key in board.columns]
    behind = list(dict.fromkeys(dataset for key in keys for dataset in last.datasets_behind(key)))
    stats = [last.summary.datasets[dataset] for dataset in behind]
    alike = [e for e in entries if all(e.same_samples(last, key) and not e.measured_unlike(last, key) for key in keys)]
    apart = list(dict.fromkeys(label for stat in stats for label in labels_of(stat)))
    samples = counted(sum(stat.scored + stat.failed for stat in stats), "sample")
    parts = [f"{part}: {values}" for part, values in signature_parts(stats).items()]
    protocol = "; ".join([f"{samples} in {counted(len(stats), 'dataset')}", *parts]) + "."
    if by_text := of_text and _has_text(last, keys):
        alike = [entry for entry in alike if _has_text(entry, keys)]
        protocol = f"Scores of the model's written text, not of its speech. {protocol}"
        if any(TEXT_SCORE in stat.unmeasured for stat in stats):
            apart.append("text scores that could not be measured")
    elif of_text:
        apart.append("scores of speech, where the published ones are of written text")
    label, suffix = (" (text)", f"/{TEXT_SCORE}") if by_text else ("", "")
    scales = [board.scales.get(key, 1) for key in keys]
    rows = [TableRow.of(e.name + label, [e.summary.statistic(key + suffix) for key in keys], scales) for e in alike]
    for flag, what in (("estimate", "estimated scores"), (CORRECTED, CORRECTED_SCORES)):
        if what not in apart and any(
            flag in entry.summary.datasets[dataset].flags for entry in alike for dataset in behind
        ):
            apart.append(what)
    if rows[-1].partial or any(stat.scored + stat.failed < stat.size for stat in stats):
        apart.append("only part of the data")
    # The mini edition is official too, and so is a download of another release.
    sizes = board.sizes
    if any(
        stat.source == "official" and "edition" not in stat.signature and stat.size not in sizes.get(key, [stat.size])
        for key, stat in zip(behind, stats, strict=True)
    ):
        apart.append("datasets of other sizes than the published ones")
    return LeaderboardView(
        board,
        rows,
        official=all(stat.source == "official" for stat in stats),
        apart=apart,
        protocol=protocol,
        left_out=[entry.name for entry in entries if entry.name not in {each.name for each in alike}],
    )


def _has_text(entry: SummarisedRun, keys: Sequence[str]) -> bool:
    return any(entry.summary.statistic(f"{key}/{TEXT_SCORE}") for key in keys)


def signature_parts(stats: Sequence[DatasetSummary]) -> dict[str, str]:
    """Each part of the datasets' signatures, with the values that it takes."""
    found: dict[str, dict[str, None]] = defaultdict(dict)
    for stat in stats:
        for part, value in stat.signature.items():
            found[part][value] = None
    return {
        part: ", ".join(values) if len(values) <= _MOST_VALUES_NAMED else f"{len(values)}, by dataset"
        for part, values in found.items()
    }
