"""The paired values of a score or a metric: in one dataset, and in the datasets behind one key."""

import math
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.core.metrics import OUTSIDE, SCORE, MetricDefinition
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.gate.pairing import Pairing, RecordPair
from pytest_spokenbench.stats.paired import Differences, Floats, PairedTestResult, paired_test

_ALLOWANCES_PER_LOSS = 10
"""A value that vanishes counts as at least this many allowed drops, so losing a tenth of them is never allowed."""


class ScoreFall(NamedTuple):
    """How far a sample's score fell, on average over its repeats."""

    size: float
    cause: str
    id: str
    """The cause and the id are those of the repeat that moved furthest in that direction."""


@dataclass(frozen=True)
class Series:
    """The arrays have an entry for each pair."""

    pairs: Sequence[RecordPair]
    before: Floats
    after: Floats
    worsening: Floats
    clusters: NDArray[np.intp]
    """A number that the pairs of one item share."""
    vanished: int
    """How many replies had a value in the baseline and have none now."""

    @cached_property
    def means(self) -> list[float]:
        """Of `before`, `after` and `worsening`."""
        return [float(each.sum()) / len(each) for each in (self.before, self.after, self.worsening)]

    @cached_property
    def falls(self) -> list[ScoreFall]:
        return score_falls(self.pairs)

    @cached_property
    def by_sample(self) -> list[tuple[float, int]]:
        """Each sample's mean worsening over its repeats, with the place of the worst of them. The worst come first."""
        places: dict[str, list[int]] = defaultdict(list)
        for at, (_, new) in enumerate(self.pairs):
            places[new.first_id].append(at)
        worsening = self.worsening.tolist()
        found = [
            (sum(worsening[at] for at in each) / len(each), max(each, key=worsening.__getitem__))
            for each in places.values()
        ]
        return sorted(found, key=lambda each: -each[0])


class KeySeries:
    """The series behind one key: a weighted sum of datasets, or for a latency, the median of all their values."""

    def __init__(
        self, series: Mapping[str, Series], weights: Mapping[str, float], definition: MetricDefinition
    ) -> None:
        """A dataset that has a weight and no series is left out."""
        self.weighted = [(weight, series[key]) for key, weight in weights.items() if key in series]
        self._is_latency = definition.is_latency
        self.series = [each for _, each in self.weighted]
        self.pairs = sum(len(each.pairs) for each in self.series)

    def figures(self) -> tuple[float, float, float]:
        """The key's value in the baseline and in the run, and by how much it got worse."""
        if self._is_latency:
            before = float(np.median(np.concatenate([each.before for each in self.series])))
            after = float(np.median(np.concatenate([each.after for each in self.series])))
            return before, after, after - before
        before, after, amount = (math.fsum(w * each.means[n] for w, each in self.weighted) for n in range(3))
        return before, after, amount

    def worsening_of(self, ids: Container[str]) -> float:
        """How much of the mean's worsening comes from these samples."""
        return math.fsum(
            weight * worsening / len(each.pairs)
            for weight, each in self.weighted
            for (_, new), worsening in zip(each.pairs, each.worsening.tolist(), strict=True)
            if new.id in ids
        )

    def test(self, alpha: float, *, span: float | None = None, beyond: float = 0.0, sign: int = 1) -> PairedTestResult:
        """The paired test of whether the key got worse by more than `beyond`, or with a `sign` of -1, better."""
        if self._is_latency:
            # One slow warm-up must not drown the rest. Clipping both signs alike keeps the test valid.
            sizes = np.abs(np.concatenate([each.worsening for each in self.series]))
            cap = float(np.quantile(sizes[sizes > 0], 0.9, method="lower")) if sizes.any() else 0.0
            parts = [(len(each.pairs) / self.pairs, each.worsening.clip(-cap, cap), each) for each in self.series]
        else:
            parts = [(weight, each.worsening, each) for weight, each in self.weighted]
        shifted = [Differences(weight, sign * values - beyond, each.clusters) for weight, values, each in parts]
        return paired_test(shifted, alpha, span=span)


def score_falls(pairs: Iterable[RecordPair]) -> list[ScoreFall]:
    """One for each sample. That of a sample that rose is negative."""
    samples: dict[str, list[ScoreFall]] = defaultdict(list)
    for before, after in pairs:
        if before.score is not None and after.score is not None:
            cause = "failed" if after.status == "failed" else after.cause or ""
            samples[after.first_id].append(ScoreFall(before.score - after.score, cause, after.id))
    return [each[0] if len(each) == 1 else _mean_fall(each) for each in samples.values()]


def _mean_fall(repeats: Sequence[ScoreFall]) -> ScoreFall:
    size = fmean(each.size for each in repeats)
    return (max if size >= 0 else min)(repeats, key=lambda each: (each.size, each.cause))._replace(size=size)


def series_of(pairing: Pairing, metric: str, *, higher_is_better: bool, allowed: float = 0.0) -> dict[str, Series]:
    """By dataset. One in which the baseline has no such value, or measured it differently, is left out."""
    found = {}
    for dataset, pairs in pairing.pairs.items():
        if (dataset, metric) in pairing.incomparable:
            continue
        before, after = _values(pairing, dataset, metric)
        kept = ~(np.isnan(before) & np.isnan(after))
        # A metric that gave out says nothing of the model. It is counted among the losses instead.
        kept[pairing.unmeasured.get((dataset, metric.removesuffix(OUTSIDE)), [])] = False
        # Where a speech check does not apply, the reply is not outside its range, and has no part in its mean.
        # A silent reply costs its score and its MOS, and is not too quiet, too slow and cut off as well.
        if metric.endswith(OUTSIDE) or pairing.definitions[metric].is_yes_or_no:
            kept &= metric.removesuffix(OUTSIDE) in pairing.in_both
            before, after = np.fmax(before, 0), np.fmax(after, 0)
        elif pairing.definitions[metric].is_check:
            kept &= ~np.isnan(before) & ~np.isnan(after)
        if np.isnan(before[kept]).all():
            continue
        # A value that only one side has is paired with the worst. Those that appear make up for as many that vanish,
        # so that values which come and go by chance raise no alarm. Any more would hide a drop, and are left out.
        vanished, appeared = int((kept & np.isnan(after)).sum()), kept & np.isnan(before)
        kept &= ~appeared | (np.cumsum(appeared) <= vanished)
        before, after, definition = before[kept], after[kept], pairing.definitions[metric]
        worst = worst_value(definition, np.append(before, after), higher_is_better=higher_is_better, allowed=allowed)
        stand_in = (np.fmin if higher_is_better else np.fmax)(np.where(np.isnan(before), after, before), worst)
        before, after = (np.where(np.isnan(side), stand_in, side) for side in (before, after))
        worsening = before - after if higher_is_better else after - before
        rounding = 1e-12 * np.abs(before) if definition.decimals is None else 0.6 * 10.0**-definition.decimals
        worsening[np.abs(worsening) < rounding] = 0
        used = pairs if kept.all() else list(compress(pairs, kept))
        found[dataset] = Series(used, before, after, worsening, pairing.clusters[dataset][kept], vanished)
    return found


def worst_value(definition: MetricDefinition, values: Floats, *, higher_is_better: bool, allowed: float = 0.0) -> float:
    """What stands in for a missing value: the metric's own worst, or else one well beyond the worst of `values`.

    For a time, that is twice the slowest.
    """
    if definition.worst is not None:
        return definition.worst
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    margin = max(high - low, abs(low if higher_is_better else high), _ALLOWANCES_PER_LOSS * allowed) or 1.0
    return low - margin if higher_is_better else high + margin


def directions(definition: MetricDefinition) -> tuple[bool, ...]:
    """The values of `higher_is_better` to test the metric with: both, if a change either way is a regression."""
    return (True, False) if definition.higher_is_better is None else (definition.higher_is_better,)


def value_of(record: Record, metric: str, definitions: Mapping[str, MetricDefinition]) -> float:
    """One record's score or metric as its series would have it, or NaN."""
    if metric == SCORE or not record.counts:
        return math.nan if record.score is None else record.score
    name = metric.removesuffix(OUTSIDE)
    if (value := record.metrics.get(name)) is None:
        worst = definitions[name].worst if record.status == "failed" or record.is_silent else None
        return math.nan if worst is None else worst
    return value if name == metric else 100.0 * definitions[name].is_outside(value)


def _values(pairing: Pairing, dataset: str, metric: str) -> Floats:
    """The baseline's values and the run's as two rows. NaN stands for a missing value."""
    name, definitions = metric.removesuffix(OUTSIDE), pairing.definitions
    values = pairing.values[dataset][name]
    if name == metric:
        return values
    # A baseline file has rounded values, and the same reply must fall on the same side of a limit in both runs.
    low, high = definitions[name].normal or (None, None)
    rounded = values if (decimals := definitions[name].decimals) is None else values.round(decimals)
    outside = (rounded < (-math.inf if low is None else low)) | (rounded > (math.inf if high is None else high))
    return np.where(np.isnan(values), np.nan, 100.0 * outside)
