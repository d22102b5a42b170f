"""The verdict on one comparison."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.metrics import METRICS, SCORE_UNIT
from pytest_spokenbench.gate.comparisons import Comparison
from pytest_spokenbench.gate.result import Check, Drop, GateVerdict, SampleDrop
from pytest_spokenbench.gate.series import Series
from pytest_spokenbench.gate.thresholds import SCORE
from pytest_spokenbench.stats.paired import Differences, paired_test

_MOST_FALLS = 5


def check_drop(comparison: Comparison, by_dataset: Mapping[str, Series], alpha: float) -> Check:
    series = [by_dataset[dataset] for dataset in comparison.weights]
    drop = _measure(comparison, series, alpha)
    verdict, why = _verdict(drop, alpha)
    message = f"{drop.before:.2f} to {drop.after:.2f} {drop.unit} over {counted(drop.pairs, 'sample')}: {why}"
    if vanished := sum(each.vanished for each in series):
        message += f" {vanished:,} no longer gave a value, and count as the worst."
    falls = _falls(series) if verdict != "passed" and drop.amount > 0 else ()
    return Check(comparison.key, verdict, message, drop=drop, falls=falls)


def _measure(comparison: Comparison, series: Sequence[Series], alpha: float) -> Drop:
    metric = METRICS.get(comparison.metric)
    pairs = sum(len(each.pairs) for each in series)
    if metric and metric.centre == "median":
        before = float(np.median(np.concatenate([each.before for each in series])))
        after = float(np.median(np.concatenate([each.after for each in series])))
        amount = before - after if metric.higher_is_better else after - before
        # One slow warm-up must not drown the rest. Clipping both signs alike keeps the test valid.
        sizes = np.abs(np.concatenate([each.worsening for each in series]))
        cap = float(np.quantile(sizes[sizes > 0], 0.9, method="lower")) if sizes.any() else 0.0
        parts = [Differences(len(s.pairs) / pairs, s.worsening.clip(-cap, cap), s.clusters) for s in series]
    else:
        weighted = list(zip(comparison.weights.values(), series, strict=True))
        before = math.fsum(weight * each.before.mean() for weight, each in weighted)
        after = math.fsum(weight * each.after.mean() for weight, each in weighted)
        amount = math.fsum(weight * each.worsening.mean() for weight, each in weighted)
        parts = [Differences(weight, each.worsening, each.clusters) for weight, each in weighted]
    p_value, detectable = paired_test(parts, alpha, span=100 if comparison.metric == SCORE else None)
    amount = 0.0 if detectable is None else round(amount, 9)
    unit = metric.unit if metric else SCORE_UNIT
    return Drop(before, after, amount, comparison.allowed, detectable, p_value, pairs, comparison.metric, unit)


def _verdict(drop: Drop, alpha: float) -> tuple[GateVerdict, str]:
    if drop.detectable is None:
        return "passed", "no sample differs."
    change = f"{'worse' if drop.amount > 0 else 'better'} by {abs(drop.amount):.2f}" if drop.amount else "no change"
    reach = (
        "These samples are too few to show a drop reliably."
        if math.isinf(drop.detectable)
        else f"These samples can show a drop of {drop.detectable:.2f}."
    )
    chance = f"p = {drop.p_value:.2g}" if drop.p_value > 1e-12 else "p < 1e-12"
    if drop.amount > drop.allowed:
        change += f", over the {drop.allowed:g} allowed"
        if drop.p_value <= alpha:
            return "failed", f"{change}, and not by chance ({chance}, limit {alpha:.2g})."
        return "inconclusive", f"{change}, but it may be chance ({chance}, limit {alpha:.2g}). {reach}"
    # A gain too large for chance rules out a drop, however few the samples.
    settled = drop.detectable <= max(drop.allowed, -drop.amount)
    return "passed" if settled else "inconclusive", f"{change}, with {drop.allowed:g} allowed. {reach}"


def _falls(series: Sequence[Series]) -> tuple[SampleDrop, ...]:
    worst = [
        (each.worsening[index], each, index)
        for each in series
        for index in np.argsort(-each.worsening, kind="stable")[:_MOST_FALLS].tolist()
    ]
    worst.sort(key=lambda entry: -entry[0])
    return tuple(
        SampleDrop(each.pairs[at][1].id, float(each.before[at]), float(each.after[at]), each.pairs[at][1].reason)
        for worsening, each, at in worst[:_MOST_FALLS]
        if worsening > 0
    )
