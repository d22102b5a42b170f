"""The paired values of one measure in one dataset."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytest_spokenbench.core.metrics import METRICS
from pytest_spokenbench.gate.pairing import MOS, Pairing, RecordPair
from pytest_spokenbench.gate.thresholds import SCORE
from pytest_spokenbench.runs.baseline import DECIMALS
from pytest_spokenbench.stats.paired import Floats

WORST = {MOS: 1.0, "error_rate": 100.0}
"""What stands in for the value of a reply that has none, such as a silent one."""


@dataclass(frozen=True)
class Series:
    pairs: Sequence[RecordPair]
    before: Floats
    after: Floats
    worsening: Floats
    clusters: NDArray[np.intp]
    vanished: int
    """How many replies had a value in the baseline and have none now."""


def series_of(pairing: Pairing, metrics: Sequence[str]) -> dict[str, dict[str, Series]]:
    """By metric, then by dataset. A dataset in which the baseline has no such value is left out."""
    numbers: dict[str, int] = {}
    clusters = {
        dataset: np.array([numbers.setdefault(after.item or after.id, len(numbers)) for _, after in pairs], np.intp)
        for dataset, pairs in pairing.pairs.items()
    }
    return {metric: _by_dataset(pairing, metric, clusters) for metric in metrics}


def _by_dataset(pairing: Pairing, metric: str, clusters: Mapping[str, NDArray[np.intp]]) -> dict[str, Series]:
    found = {}
    for dataset, pairs in pairing.pairs.items():
        if metric == MOS and dataset in pairing.without_mos:
            continue
        if metric == SCORE:
            before, after = (np.array([pair[side].score for pair in pairs], float) for side in (0, 1))
        else:
            before, after = (np.array([pair[side].metrics.get(metric, math.nan) for pair in pairs]) for side in (0, 1))
        if not np.isnan(before).all():
            found[dataset] = _series(metric, pairs, before, after, clusters[dataset])
    return found


def _series(
    metric: str, pairs: Sequence[RecordPair], before: Floats, after: Floats, clusters: NDArray[np.intp]
) -> Series:
    """A value that only one side has is paired with the worst, on either side, so that chance favours neither."""
    rises = metric != SCORE and not METRICS[metric].higher_is_better
    if not (kept := ~(np.isnan(before) & np.isnan(after))).all():
        pairs = [pair for pair, keep in zip(pairs, kept, strict=True) if keep]
        before, after, clusters = before[kept], after[kept], clusters[kept]
    vanished = int(np.isnan(after).sum())
    if metric != SCORE:
        # A time has no worst value, so twice the slowest stands in.
        worst = WORST.get(metric) or 2 * float(np.nanmax([before, after]))
        standin = (np.fmax if rises else np.fmin)(np.where(np.isnan(before), after, before), worst)
        before, after = (np.where(np.isnan(side), standin, side) for side in (before, after))
    worsening = after - before if rises else before - after
    worsening[np.abs(worsening) < 0.6 * 10.0**-DECIMALS] = 0
    return Series(pairs, before, after, worsening, clusters, vanished)
