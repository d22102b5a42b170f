"""`--min-score` and `--max-value`: a statistic of the run against a fixed value."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pytest_spokenbench.core.formatting import counted, listed, number, without_float_noise
from pytest_spokenbench.core.metrics import P95, SCORE, TEXT_SCORE, join_key, split_key
from pytest_spokenbench.core.records import PARTIAL, Aggregate, Record
from pytest_spokenbench.core.samples import benchmark_of, under
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.gate.result import Check, GateVerdict
from pytest_spokenbench.gate.series import worst_value
from pytest_spokenbench.gate.thresholds import require_scale, suggestion, wrong_way
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import item_of
from pytest_spokenbench.runs.summary import Summary, by_dataset
from pytest_spokenbench.stats.intervals import Interval, Stratum, mean_interval, weighted_mean

_MOST_LISTED = 5
_UNKNOWN = (-math.inf, math.inf)
_Datasets = Mapping[str, Sequence[Record]]
"""The records of each dataset that belongs in a key."""


class _WithMute(NamedTuple):
    """A metric's values, with the worst one for each of the samples that lack it for want of speech."""

    samples: int
    worst: float
    strata: list[Stratum]


class _Limit(NamedTuple):
    key: str
    """Without `:p95`."""
    value: float
    is_ceiling: bool
    is_tail: bool
    is_inherited: bool = False
    """It was given for the key under no condition."""

    @property
    def kind(self) -> str:
        return "ceiling" if self.is_ceiling else "floor"


def check_limits(
    thresholds: Thresholds, run: Run, summary: Summary, aggregates: Sequence[Aggregate], excused: Collection[str]
) -> Iterator[Check]:
    """A check for each floor and ceiling. `excused` are the ids whose lack of a score makes no statistic partial."""
    grouped = by_dataset(run.records.values())
    members = {key: frozenset([key]) for key in grouped} | {each.key: each.members for each in aggregates}
    weights = {key: {key: 1.0} for key in grouped} | {each.key: each.weights for each in aggregates if each.is_mean}
    for limit in (*_limits(thresholds.floors, run, summary, False), *_limits(thresholds.ceilings, run, summary, True)):
        key, group = limit.key, split_key(limit.key, run.manifest.metrics | summary.metrics)[0]
        datasets: _Datasets = {dataset: grouped.get(dataset, []) for dataset in sorted(members.get(group, ()))}
        if limit.is_inherited:
            # Some samples take no condition, and a voice speaks only the written ones.
            kept = {name: [each for each in found if each.status != "skipped"] for name, found in datasets.items()}
            datasets = {name: found for name, found in kept.items() if found}
        if key in weights and not limit.is_ceiling:
            require_scale(key, limit.value)
        verdict, message = _verdict(limit, summary, datasets, excused)
        if (stop := run.manifest.stopped_early) and _may_change(limit, run, summary, datasets, excused):
            # A limit is then settled only if all that the other samples leave likely lies on one side of it.
            low, high = _UNKNOWN if limit.is_tail else _likely_range(key, run, summary, datasets, weights.get(key, {}))
            is_met, is_missed = low >= limit.value, without_float_noise(high) < limit.value
            if limit.is_ceiling:
                is_met, is_missed = high <= limit.value, low > limit.value or limit.is_tail
            if not (is_met and stop.by != "gate" if verdict == "passed" else is_missed):
                verdict = "inconclusive"
                message += " The run stopped early, and its other samples could change that."
        lowest = _lowest(key, run, datasets) if verdict == "failed" and key == group else ()
        yield Check(f"{key}{P95 if limit.is_tail else ''}:{limit.kind}", verdict, message, lowest)


def _limits(given: Mapping[str, float], run: Run, summary: Summary, is_ceiling: bool) -> Iterator[_Limit]:
    """Each limit, also under every condition but `silence`, and in every voice, that has none of its own.

    A bare metric stands for that metric in each benchmark's overall figure.
    """
    selected = (run.manifest.datasets[key].dataset for key in run.manifest.selected)
    conditions = dict.fromkeys(dataset.condition for dataset in selected if not dataset.is_silenced)
    overall = dict.fromkeys(f"{benchmark_of(key)}/overall" for key in run.manifest.selected)
    for name, value in given.items():
        tail = P95 if name.endswith(P95) else ""
        group, metric = split_key(name.removesuffix(P95), run.manifest.metrics)
        groups = [group] if group else [each for each in overall if each in summary.aggregates] or [*summary.datasets]
        keys = {join_key(under(each, condition), metric): condition for each in groups for condition in conditions}
        found = {key: condition for key, condition in keys.items() if summary.statistic(key)}
        if group and ("" in conditions or not found):
            found = {join_key(group, metric): ""} | found
        for key, condition in (found or {metric: ""}).items():
            if key + tail == name or key + tail not in given:
                yield _Limit(key, value, is_ceiling, bool(tail), is_inherited=bool(condition) or not group)


def _may_change(limit: _Limit, run: Run, summary: Summary, datasets: _Datasets, excused: Collection[str]) -> bool:
    """Whether the samples that an early stop left out could change the verdict on this limit."""
    if not datasets:
        # The key may name a dataset that the run never reached, or a figure within a dataset.
        named = [each for each in run.manifest.datasets if f"{limit.key}/".startswith(f"{each}/")]
        return not named or any(map(run.never_ran, named))
    reached = {name: records for name, records in datasets.items() if records or not run.never_ran(name)}
    return any(map(run.never_ran, datasets)) and not (reached and _flaw(limit, summary, reached, excused))


def _likely_range(key: str, run: Run, summary: Summary, datasets: _Datasets, weights: Mapping[str, float]) -> Interval:
    """The 95% interval of a run that stopped early. That of a score is cut to what the other samples can make it."""
    stat, metric = summary.statistic(key), split_key(key, summary.metrics)[1]
    if stat is None or not all(datasets.values()):
        return _UNKNOWN
    if mute := _with_mute(summary, metric, datasets, stat.higher_is_better is not False):
        return mean_interval(mute.strata) or _UNKNOWN
    low, high = stat.ci95 or _UNKNOWN
    least = most = 0.0
    for name, weight in weights.items():
        scores, left = [each.score for each in datasets[name] if each.score is not None], run.never_ran(name)
        least += weight * sum(scores) / (len(scores) + left)
        most += weight * (sum(scores) + 100 * left) / (len(scores) + left)
    return (max(low, least), min(high, most)) if weights else (low, high)


def _lowest(key: str, run: Run, datasets: _Datasets) -> tuple[str, ...]:
    """The samples behind a score that lost most, with their reasons. A key with no datasets may end in a tag."""
    records = [record for each in datasets.values() for record in each]
    records = records or [record for record in run.records.values() if key.rpartition("/")[2] in record.tags]
    lost = sorted((record.score, record.id) for record in records if record.score is not None and record.score < 100)
    return tuple(f"{name} {number(score)}: {run.records[name].reason}" for score, name in lost[:_MOST_LISTED])


def _flaw(limit: _Limit, summary: Summary, datasets: _Datasets, excused: Collection[str]) -> str:
    """Why the limit cannot be checked, or "" if it can."""
    key, unchecked = limit.key, f"so its {limit.kind} cannot be checked"
    if (stat := summary.statistic(key)) is None or (limit.is_tail and stat.p95 is None):
        hint = "" if datasets else f" {suggestion(key, [*summary.datasets, *summary.aggregates], summary.metrics)}"
        return f"This run has no figure for {key}, {unchecked}.{hint}"
    if stat.higher_is_better is limit.is_ceiling:
        return f"This {limit.kind} cannot be used: {wrong_way(key, is_ceiling=limit.is_ceiling)}"
    if gaps := _gaps(datasets, split_key(key, summary.metrics)[1], excused):
        return f"{key} is partial, {unchecked}: there is no score for {listed(gaps)}."
    if split_key(key, summary.metrics)[1] == SCORE and any(PARTIAL in r.flags for rs in datasets.values() for r in rs):
        return f"{key} is partial, {unchecked}: its criteria about sound need --audio-judge."
    if not datasets and summary.aggregates[key].partial:
        return f"{key} is partial, {unchecked}."
    return ""


def _verdict(limit: _Limit, summary: Summary, datasets: _Datasets, excused: Collection[str]) -> tuple[GateVerdict, str]:
    if flaw := _flaw(limit, summary, datasets, excused):
        return "failed", flaw
    stat, metric = summary.statistic(limit.key), split_key(limit.key, summary.metrics)[1]
    assert stat is not None
    value, remark = stat.p95 if limit.is_tail else stat.score, ""
    assert value is not None
    records = [record for each in datasets.values() for record in each]
    if mute := _with_mute(summary, metric, datasets, not limit.is_ceiling):
        value = weighted_mean(mute.strata)
        if summary.metrics[metric].is_latency:
            value = float(np.percentile([v for each in mute.strata for v in each.values], 95 if limit.is_tail else 50))
        remark = f" {counted(mute.samples, 'sample')} without speech counted as {mute.worst:g}."
    if metric != SCORE and (lacking := sum(metric not in r.metrics and not _is_mute(r, metric) for r in records)):
        remark += f" It leaves out {counted(lacking, 'sample')} with no value."
    sign, side = (-1, "above") if limit.is_ceiling else (1, "below")
    misses = sign * without_float_noise(value) < sign * limit.value
    shown = number(value, stat.unit, least_decimals=6 if misses and round(value, 2) == round(limit.value, 2) else 2)
    message = f"{shown} {stat.unit}".rstrip() + f" {f'is {side}' if misses else 'meets'} the {limit.kind}"
    return "failed" if misses else "passed", f"{message} of {limit.value:g}.{remark}"


def _with_mute(summary: Summary, metric: str, datasets: _Datasets, higher_is_better: bool) -> _WithMute | None:
    """None unless the metric is missing from a sample in which the model did not speak."""
    records = [record for each in datasets.values() for record in each]
    if metric in (SCORE, TEXT_SCORE) or not (mute := sum(_is_mute(record, metric) for record in records)):
        return None
    values = np.array([record.metrics[metric] for record in records if metric in record.metrics])
    worst = worst_value(summary.metrics[metric], values, higher_is_better=higher_is_better)
    groups = [[r for r in each if metric in r.metrics or _is_mute(r, metric)] for each in datasets.values()]
    strata = [
        Stratum(1 / sum(map(bool, groups)), [r.metrics.get(metric, worst) for r in group], list(map(item_of, group)))
        for group in groups
        if group
    ]
    return _WithMute(mute, worst, strata)


def _gaps(datasets: _Datasets, metric: str, excused: Collection[str]) -> list[str]:
    """The datasets that have no sample in the statistic, or else the samples that are missing from it."""
    absent = [key for key, records in datasets.items() if not any(record.counts for record in records)]
    records = [record for each in datasets.values() for record in each if record.id not in excused]
    return absent or [record.id for record in records if not record.counts or metric in record.metric_errors]


def _is_mute(record: Record, metric: str) -> bool:
    """Whether the sample lacks the metric because the model did not speak, which must not raise its mean."""
    return metric not in record.metrics and (record.status == "failed" or record.is_silent)
