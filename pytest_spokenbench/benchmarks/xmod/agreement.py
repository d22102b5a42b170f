"""How well the six directions agree: the spread of their accuracies, and the share of items right in all of them."""

import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.benchmarks.xmod.catalogue import DIRECTIONS, FAMILIES, Cell
from pytest_spokenbench.benchmarks.xmod.sums import (
    DIFFERENCES,
    Weights,
    by_direction,
    differences,
    key,
    members,
    over_families,
)
from pytest_spokenbench.core.metrics import SCORE_UNIT
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, is_partial
from pytest_spokenbench.stats.intervals import Interval, Stratum
from pytest_spokenbench.stats.paired import Floats

_Z_95 = statistics.NormalDist().inv_cdf(0.975)
_DRAWS = 2000
_HALVINGS = 16
_NEVER_PAIRED = "panaroma"


class ScoreTables:
    """For each subtask, a table of scores with a row for each item and a column for each direction."""

    def __init__(self, records: Iterable[Record]) -> None:
        rows: dict[str, dict[str, list[float]]] = defaultdict(dict)
        cells: dict[str, Cell] = {}
        for record in records:
            if record.score is not None and record.dataset.startswith("xmod/"):
                cell = cells.get(record.dataset) or cells.setdefault(record.dataset, Cell.of(record.dataset))
                row = rows[cell.subtask].setdefault(record.item or record.id, [np.nan] * len(DIRECTIONS))
                row[DIRECTIONS.index(cell.direction)] = record.score
        self.cells = set(cells.values())
        self._tables = {subtask: np.array([row for _, row in sorted(items.items())]) for subtask, items in rows.items()}
        self._covariances = {subtask: _covariance(table) for subtask, table in self._tables.items()}

    def covariance(self, sums: Sequence[Weights]) -> Floats:
        """The covariance matrix of the sampling errors of weighted sums of cells."""
        total = np.zeros((len(sums), len(sums)))
        for subtask, covariance in sorted(self._covariances.items()):
            weights = np.array([[each.get(Cell(subtask, d), 0.0) for d in DIRECTIONS] for each in sums])
            total += weights @ covariance @ weights.T
        return total

    def worst_of_six(self, subtask: str) -> list[float]:
        """The lowest score of each item that has a score in every direction."""
        worst = self._tables[subtask].min(axis=1)
        return [float(score) for score in worst[~np.isnan(worst)]]


def agreement_statistics(answers: ScoreTables, summary: Summary) -> Iterator[tuple[str, AggregateStatistic]]:
    yield from _over_six_directions(answers, summary)
    # Student's t, which a difference gets by default, would claim certainty for cells with one or two answers.
    for name, weights in differences(answers.cells).items():
        stat = summary.aggregates[key(name)]
        score, half = stat.score or 0.0, _Z_95 * math.sqrt(answers.covariance([weights])[0, 0])
        most = 100.0 * len(DIFFERENCES[name][0])
        yield key(name), replace(stat, ci95=(max(-most, score - half), min(most, score + half)))


def agreement_keys() -> list[str]:
    return [key(family, name) for family in ("", *FAMILIES) for name in ("consistency", "all_six")]


def _over_six_directions(answers: ScoreTables, summary: Summary) -> Iterator[tuple[str, AggregateStatistic]]:
    """Yield `consistency` and `all_six`, overall and for each family, wherever every direction has a score."""
    for family in ("", *FAMILIES):
        directions = by_direction(answers.cells, family)
        if len(directions) < len(DIRECTIONS):
            continue
        partial = is_partial((cell.key for cell in members(family)), summary.datasets)
        scores = [summary.aggregates[key(family, direction)].score or 0.0 for direction in directions]
        interval = spread_interval(np.array(scores), answers.covariance(list(directions.values())))
        yield (
            key(family, "consistency"),
            AggregateStatistic(
                score=statistics.stdev(scores), ci95=interval, unit=SCORE_UNIT, higher_is_better=False, partial=partial
            ),
        )
        # One direction's cells stand for their subtasks.
        cells = members(family, DIRECTIONS[:1])
        worst = {
            cell: found for cell in cells if cell in answers.cells and (found := answers.worst_of_six(cell.subtask))
        }
        if strata := [Stratum(weight, worst[cell]) for cell, weight in over_families(worst).items()]:
            partial |= any(cell not in worst and cell.subtask != _NEVER_PAIRED for cell in cells)
            yield key(family, "all_six"), score_statistic(strata, partial)


def spread_interval(scores: Floats, covariance: Floats) -> Interval:
    """A 95% confidence interval for the standard deviation of the scores, by inverting a seeded bootstrap test.

    Noise only ever adds to a spread, so the bootstrap's own percentiles would never reach a true spread of 0. A
    bootstrap that weights each item by a normal draw has errors that can be drawn from their covariance directly.
    """
    errors = np.random.default_rng(0).standard_normal((_DRAWS, len(scores))) @ np.linalg.cholesky(covariance).T
    observed = float(np.std(scores, ddof=1))
    pattern = scores if observed > 1e-9 else np.arange(len(scores), dtype=float)
    pattern = (pattern - pattern.mean()) / np.std(pattern, ddof=1)

    def end(seen: float, share: float) -> float:
        low, high = 0.0, 100 * float(np.std([0, 1] * (len(scores) // 2), ddof=1))
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            below = np.mean(np.std(middle * pattern + errors, axis=1, ddof=1) <= seen)
            low, high = (middle, high) if below >= share else (low, middle)
        return low

    # Accuracies that agree more closely than noise alone would have them do so by luck, which rules nothing more out.
    noise = float(np.median(np.std(errors, axis=1, ddof=1)))
    return min(observed, end(observed, 0.975)), max(observed, end(max(observed, noise), 0.025))


def _covariance(table: Floats) -> Floats:
    """The covariance matrix of a subtask's six accuracies, widened for small samples as in `score_interval`."""
    sizes = np.maximum(np.count_nonzero(~np.isnan(table), axis=0), 1)
    means = np.nansum(table, axis=0) / sizes
    influences = np.nan_to_num(table - means) / np.sqrt(sizes * np.maximum(sizes - 1, 1))
    doubt = (means**2 + (100 - means) ** 2) / 2 / (sizes * (sizes + 1))
    return np.asarray(influences.T @ influences + np.diag(doubt))
