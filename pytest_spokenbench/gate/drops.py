"""The verdict on one comparison."""

import math
from collections.abc import Container, Mapping, Sequence
from functools import partial

from pytest_spokenbench.core.formatting import counted, without_float_noise
from pytest_spokenbench.core.metrics import OUTSIDE, SCORE, MetricDefinition
from pytest_spokenbench.gate.asking_again import SecondLook, second_look
from pytest_spokenbench.gate.cases import how_to_settle
from pytest_spokenbench.gate.comparisons import PlannedComparison
from pytest_spokenbench.gate.headline import fallen
from pytest_spokenbench.gate.result import Check, Drop, GateVerdict, SampleDrop
from pytest_spokenbench.gate.series import KeySeries, Series, value_of
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.stats.paired import PairedTestResult

_MOST_FALLS = 5
_FLOAT_NOISE = 1e-10
_SPAN = 100
_Z_INTERVAL = 1.96
_LARGE_DROP = 10
_FIRST_SHARE, _SECOND_SHARE = 0.25, 0.5
"""Of a key's false-alarm budget, for its first replies and for all of them. The rest is for repeated falls."""


def check_drop(
    comparison: PlannedComparison,
    definitions: Mapping[str, MetricDefinition],
    directions: Sequence[Mapping[str, Series]],
    alpha: float,
    repeats: int = 1,
    asked: Run | None = None,
    lost: Container[str] = (),
    strict: bool = False,
    own_samples: int = 0,
) -> Check:
    """Tests one key. `directions` has the series by dataset, once for each way in which the key can get worse.

    For a headline key, `asked` is the run, whose further replies settle a fall that may be chance. The part of a
    fall that comes from the `lost` samples is left to `--allow-lost`. `own_samples` counts the pairs in all of the
    user's own datasets.
    """
    definition = definitions[comparison.metric]
    alpha /= len(directions)
    ways = [KeySeries(by_dataset, comparison.weights, definition) for by_dataset in directions]
    tested = [(*_test(comparison, definition, way, alpha), way) for way in ways]
    drop, test, key = max(tested, key=lambda each: (_verdict(each[0], each[1], alpha)[0] == "failed", each[0].amount))
    series = key.series
    vanished = sum(each.vanished for each in series)
    if vanished == drop.pairs and definition.worst is None:
        return Check(
            comparison.key,
            "failed",
            f"The baseline has {comparison.metric} for {counted(vanished, 'sample')}, and this run has it for none of "
            "them. If the metric was removed on purpose, write a new baseline.",
        )
    verdict, why = _verdict(drop, test, alpha)
    if len(ways) == 1 and not any((each.worsening > 0).any() for each in series):
        verdict = "passed"  # No sample is worse, which is at least as good as none differing.
    look, details = SecondLook(), tuple[str, ...]()
    # A metric is asked again only where its samples are too few for the paired test to find anything.
    may_ask = comparison.metric == SCORE or (drop.detectable == math.inf and not definition.is_latency)
    if (
        asked
        and may_ask
        and without_float_noise(drop.amount - key.worsening_of(lost)) > drop.allowed
        and drop.p_value > alpha * _FIRST_SHARE
    ):
        value = partial(value_of, metric=comparison.metric, definitions=definitions)
        share = drop.pairs / max(drop.pairs, own_samples)
        look = second_look(key, drop, asked.asked_again, value, alpha * _SECOND_SHARE, share)
        fell = f"worse by {drop.in_full(drop.amount)}, over the {drop.allowed:g} allowed."
        if look.verdict:
            verdict, why, details = look.verdict, f"{fell} {look.why}", (f"{comparison.key}: {look.why}",)
        elif comparison.metric == SCORE and verdict != "failed":
            verdict = "inconclusive" if test.rules_out(_LARGE_DROP, drop.amount, _SPAN) else "failed"
            can = "cannot rule" if verdict == "failed" else "rule"
            unasked = f"It was not asked again, and these samples {can} out a drop of {_LARGE_DROP} points."
            why, details = f"{fell} {unasked}", (f"{comparison.key}: {unasked}", how_to_settle(asked))
        if details and verdict == "inconclusive" and not strict:
            verdict = "passed"  # It has been looked into as far as it can be.
    before, after = (drop.in_full(value) for value in (drop.before, drop.after))
    samples = counted(drop.pairs, "sample") if repeats == 1 else f"{drop.pairs:,} replies, {repeats:,} to a sample"
    message = f"{before} to {after} {definition.unit}".rstrip() + f" over {samples}: {why}"
    if comparison.metric == SCORE and drop.amount > drop.allowed:
        message = f"{fallen([fall for each in series for fall in each.falls], comparison.allowed)} {message}".lstrip()
    if vanished:
        message += f" {vanished:,} no longer gave a value, and count as the worst."
    falls = _falls(comparison, definitions, series) if verdict != "passed" and drop.amount > 0 else ()
    return Check(comparison.key, verdict, message, details, drop, falls, to_ask=look.wanted)


def _test(
    comparison: PlannedComparison, definition: MetricDefinition, key: KeySeries, alpha: float
) -> tuple[Drop, PairedTestResult]:
    before, after, amount = key.figures()
    test = key.test(alpha, span=_SPAN if comparison.metric == SCORE else None)
    p_value, detectable = test.p_value, test.detectable
    amount = 0.0 if detectable is None else without_float_noise(amount)
    if detectable and detectable < _FLOAT_NOISE * abs(before):
        detectable = 0.0
    drop = Drop(
        before, after, amount, comparison.allowed, detectable, p_value, key.pairs, comparison.metric, definition
    )
    return drop, test


def _verdict(drop: Drop, test: PairedTestResult, alpha: float) -> tuple[GateVerdict, str]:
    if drop.detectable is None:
        return "passed", "no sample differs."
    size, detectable = (drop.in_full(each) for each in (abs(drop.amount), drop.detectable))
    change = f"{drop.direction} by {size}" if drop.amount else "no change"
    reach = (
        "These samples are too few to detect a drop reliably."
        if math.isinf(drop.detectable)
        else f"The minimum detectable drop is {detectable}."
    )
    chance = f"p = {drop.p_value:.2g}" if drop.p_value > 1e-12 else "p < 1e-12"
    if drop.amount > drop.allowed:
        change += f", over the {drop.allowed:g} allowed"
        if drop.p_value <= alpha:
            return "failed", f"{change}, and not by chance ({chance}, limit {alpha:.2g})."
        return "inconclusive", f"{change}, but it may be chance ({chance}, limit {alpha:.2g}). {reach}"
    # A gain whose 95% interval ends short of the allowed drop rules that drop out, however few the samples.
    is_gain = drop.amount < 0 and drop.pairs > 1 and drop.amount + _Z_INTERVAL * test.standard_error <= drop.allowed
    settled = is_gain or drop.detectable <= drop.allowed
    return "passed" if settled else "inconclusive", f"{change}, with {drop.allowed:g} allowed. {reach}"


def _falls(
    comparison: PlannedComparison, definitions: Mapping[str, MetricDefinition], series: Sequence[Series]
) -> tuple[SampleDrop, ...]:
    """The samples that got worse by the most."""
    worst = [(worsening, each, at) for each in series for worsening, at in each.by_sample[:_MOST_FALLS]]
    worst.sort(key=lambda entry: -entry[0])
    name, falls = comparison.metric.removesuffix(OUTSIDE), []
    for worsening, each, at in worst[:_MOST_FALLS]:
        old, new = each.pairs[at]
        values = (each.before[at], each.after[at])
        if name != comparison.metric:
            values = (old.metrics.get(name, math.nan), new.metrics.get(name, math.nan))
        size = worsening / (comparison.allowed or 1)
        falls.append(
            SampleDrop(new.id, float(values[0]), float(values[1]), new.reason, new.cause or "", definitions[name], size)
        )
    return tuple(fall for fall in falls if fall.size > 0)
