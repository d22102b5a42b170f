"""XModBench's figures: the weighted sums of cells, and how well the six directions agree.

Every mean is unweighted, and passes over what is absent.
"""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench.benchmarks.breakdowns import score_statistic
from pytest_spokenbench.benchmarks.xmod.catalogue import CELLS, DIRECTIONS, FAMILIES, SUBTASKS, Cell
from pytest_spokenbench.core.metrics import SCORE_UNIT
from pytest_spokenbench.core.records import Aggregate, Record
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, is_partial, summarise
from pytest_spokenbench.stats.intervals import Interval, Stratum
from pytest_spokenbench.stats.paired import Floats

Weights = dict[Cell, float]

DIFFERENCES = {
    "disparity/vision_text": (("audio_vision", "vision_audio"), ("audio_text", "text_audio")),
    "disparity/audio_text": (("audio_vision", "vision_audio"), ("text_vision", "vision_text")),
    "disparity/audio_vision": (("audio_text", "text_audio"), ("vision_text", "text_vision")),
    "imbalance/audio_text": (("audio_text",), ("text_audio",)),
    "imbalance/vision_text": (("vision_text",), ("text_vision",)),
    "imbalance/vision_audio": (("vision_audio",), ("audio_vision",)),
}
"""The directions that are added, and those that are taken away."""
_Z_95 = statistics.NormalDist().inv_cdf(0.975)
_DRAWS = 2000
_HALVINGS = 16
_NEVER_PAIRED = "panaroma"
PUBLISHED = "published"
"""The scoring of a run that was imported under the authors' convention, in which a failed call is `unscored`."""
ALL_ROWS = "all_rows"
ANSWERED = "answered"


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


def key(*parts: str) -> str:
    return "xmod/" + ("/".join(filter(None, parts)) or "overall")


def aggregates(present: Collection[Cell]) -> Iterator[Aggregate]:
    for family in ("", *FAMILIES):
        directions = by_direction(present, family)
        mean = {cell: weight / len(directions) for each in directions.values() for cell, weight in each.items()}
        yield _aggregate(key(family), mean, members(family), has_metrics=not family)
        for direction, weights in directions.items():
            yield _aggregate(key(family, direction), weights, members(family, [direction]))
    for subtask in SUBTASKS:
        cells = [Cell(subtask, direction) for direction in DIRECTIONS]
        yield _aggregate(key(subtask), over_families([cell for cell in cells if cell in present]), cells)
    for name, weights in differences(present).items():
        added, taken = DIFFERENCES[name]
        yield _aggregate(key(name), weights, members("", added + taken))


def by_direction(present: Collection[Cell], family: str = "") -> dict[str, Weights]:
    """Each direction's accuracy in one family, or in all."""
    cells = [cell for cell in members(family) if cell in present]
    found = {each: over_families([cell for cell in cells if cell.direction == each]) for each in DIRECTIONS}
    return {direction: weights for direction, weights in found.items() if weights}


def over_families(cells: Collection[Cell]) -> Weights:
    """The mean over subtasks in each family, and then over the families."""
    sizes = Counter(cell.family for cell in cells)
    return {cell: 1 / (len(sizes) * sizes[cell.family]) for cell in cells}


def differences(present: Collection[Cell]) -> dict[str, Weights]:
    """The weights of each disparity and imbalance whose directions all have a score."""
    directions = by_direction(present)
    return {
        name: {
            cell: weight if direction in added else -weight
            for direction in added + taken
            for cell, weight in directions[direction].items()
        }
        for name, (added, taken) in DIFFERENCES.items()
        if directions.keys() >= {*added, *taken}
    }


def members(family: str, directions: Collection[str] = DIRECTIONS) -> list[Cell]:
    return [cell for cell in CELLS if family in ("", cell.family) and cell.direction in directions]


def _aggregate(name: str, weights: Weights, cells: Iterable[Cell], *, has_metrics: bool = False) -> Aggregate:
    keyed = {cell.key: weight for cell, weight in weights.items()}
    return Aggregate(name, keyed, frozenset(cell.key for cell in cells), has_metrics)


def agreement_statistics(answers: ScoreTables, summary: Summary) -> dict[str, AggregateStatistic]:
    """`consistency` and `all_six` wherever every direction has a score, and the differences with paired intervals."""
    stats = {}
    for family in ("", *FAMILIES):
        directions = by_direction(answers.cells, family)
        if len(directions) < len(DIRECTIONS):
            continue
        partial = is_partial((cell.key for cell in members(family)), summary.datasets)
        scores = [summary.aggregates[key(family, direction)].score or 0.0 for direction in directions]
        interval = spread_interval(np.array(scores), answers.covariance(list(directions.values())))
        stats[key(family, "consistency")] = AggregateStatistic(
            score=statistics.stdev(scores), ci95=interval, unit=SCORE_UNIT, higher_is_better=False, partial=partial
        )
        # One direction's cells stand for their subtasks.
        cells = members(family, DIRECTIONS[:1])
        worst = {
            cell: found for cell in cells if cell in answers.cells and (found := answers.worst_of_six(cell.subtask))
        }
        if strata := [Stratum(weight, worst[cell]) for cell, weight in over_families(worst).items()]:
            partial |= any(cell not in worst and cell.subtask != _NEVER_PAIRED for cell in cells)
            stats[key(family, "all_six")] = score_statistic(strata, partial)
    # Student's t, which a difference gets by default, would claim certainty for cells with one or two answers.
    for name, weights in differences(answers.cells).items():
        stat = summary.aggregates[key(name)]
        score, half = stat.score or 0.0, _Z_95 * math.sqrt(answers.covariance([weights])[0, 0])
        most = 100.0 * len(DIFFERENCES[name][0])
        stats[key(name)] = replace(stat, ci95=(max(-most, score - half), min(most, score + half)))
    return stats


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


def extra_statistics(run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
    """The agreement figures, and every figure with failed calls treated the other way, which moves it by whole points.

    Those are `xmod/all_rows/...` where failed calls were left out, and `xmod/answered/...` where some counted as 0.
    """
    ours = [record for record in run.records.values() if record.dataset.startswith("xmod/")]
    agreement = agreement_statistics(ScoreTables(ours), summary)
    if any(stat.signature.get("scoring") == PUBLISHED for stat in summary.datasets.values()):
        name = ALL_ROWS
        ours = [each.with_status("failed") if each.status == "unscored" else each for each in ours]
    elif any(record.status == "failed" for record in ours):
        name = ANSWERED
        ours = [each.with_status("unscored") if each.status == "failed" else each for each in ours]
    else:
        return agreement
    answers = ScoreTables(ours)
    other = summarise(
        Run(run.folder, run.manifest, {record.id: record for record in ours}),
        (replace(each, has_metrics=False) for each in aggregates(answers.cells)),
    )
    stats = other.aggregates | agreement_statistics(answers, other)
    return agreement | {under(name, key): stat for key, stat in stats.items()}


def under(denominator: str, key: str) -> str:
    return key.replace("xmod/", f"xmod/{denominator}/", 1)
