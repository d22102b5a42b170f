"""`summary.json`: a run's scores by dataset and by aggregate."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from pytest_spokenbench.core.metrics import METRICS, SCORE_UNIT
from pytest_spokenbench.core.records import FORMAT, DatasetInfo, Record, Signature
from pytest_spokenbench.core.samples import Source
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.stats.intervals import (
    Interval,
    Stratum,
    mean_interval,
    median_interval,
    score_interval,
    weighted_mean,
)


@dataclass(frozen=True)
class Aggregate:
    """A weighted sum of dataset scores. A benchmark defines one over the datasets that have a score."""

    key: str
    weights: Mapping[str, float]
    """By dataset key. They sum to 1 for a mean, and to 0 for a difference."""
    members: frozenset[str]
    """Every dataset that belongs in it by the benchmark's protocol, present or not."""
    measures: bool = False
    """Whether speech quality and latency are given for it too, as `<key>/<metric>`."""

    @classmethod
    def mean(cls, key: str, members: Iterable[str], present: Iterable[str], *, measures: bool = False) -> "Aggregate":
        """The unweighted mean of those `members` that are `present`."""
        members = frozenset(members)
        used = [dataset for dataset in present if dataset in members]
        return cls(key, {dataset: 1 / len(used) for dataset in used}, members, measures)

    @property
    def is_mean(self) -> bool:
        return all(weight >= 0 for weight in self.weights.values())


class Statistic(Struct, frozen=True, kw_only=True, omit_defaults=True):
    score: float | None
    ci95: Interval | None
    unit: str
    higher_is_better: bool
    p95: float | None = None
    """For a latency, whose `score` is the median."""


class AggregateStatistic(Statistic, frozen=True, kw_only=True, omit_defaults=True):
    partial: bool
    """A dataset that belongs in it is absent, or a selected sample is skipped or unscored."""


class DatasetSummary(Statistic, frozen=True, kw_only=True, omit_defaults=True):
    signature: Signature
    scored: int
    failed: int
    unscored: int
    skipped: int
    size: int
    source: Source
    metrics: dict[str, Statistic] = {}
    flags: dict[str, int] = {}
    """How many samples carry each flag."""
    reason: str = ""
    """The commonest reason why a sample has no score."""


class Summary(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    model: str
    datasets: dict[str, DatasetSummary]
    aggregates: dict[str, AggregateStatistic]
    concurrency: int = 1
    """Replies in flight while latency was measured."""
    usage: dict[str, dict[str, int]] = {}
    """Requests and tokens, by judge."""
    notes: tuple[str, ...] = ()


def by_dataset(records: Iterable[Record]) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for record in records:
        grouped[record.dataset].append(record)
    return dict(grouped)


def scored_datasets(run: Run) -> list[str]:
    """The datasets in which at least one sample has a score."""
    return list(dict.fromkeys(record.dataset for record in run.records.values() if record.score is not None))


def summarise(run: Run, aggregates: Iterable[Aggregate]) -> Summary:
    grouped = by_dataset(run.records.values())
    datasets = {key: _dataset_figure(run.manifest.datasets[key], records) for key, records in grouped.items()}
    figures = {}
    for aggregate in aggregates:
        if not aggregate.weights:
            continue
        partial = is_partial(aggregate.members, datasets)
        strata = [_scores(grouped[key], weight) for key, weight in aggregate.weights.items()]
        figures[aggregate.key] = AggregateStatistic(
            score=weighted_mean(strata),
            ci95=score_interval(strata) if aggregate.is_mean else mean_interval(strata),
            unit=SCORE_UNIT,
            higher_is_better=True,
            partial=partial,
        )
        for name in METRICS if aggregate.measures else ():
            if found := _measure(name, [grouped[key] for key in aggregate.weights]):
                figures[f"{aggregate.key}/{name}"] = AggregateStatistic(
                    score=found.score,
                    ci95=found.ci95,
                    unit=found.unit,
                    higher_is_better=found.higher_is_better,
                    p95=found.p95,
                    partial=partial,
                )
    manifest = run.manifest
    return Summary(
        name=manifest.name,
        model=manifest.model.spec,
        datasets=datasets,
        aggregates=figures,
        concurrency=manifest.concurrency,
        usage=manifest.usage,
        notes=manifest.notes,
    )


def is_partial(members: Iterable[str], datasets: Mapping[str, DatasetSummary]) -> bool:
    return any(key not in datasets or datasets[key].skipped or datasets[key].unscored for key in members)


def _dataset_figure(info: DatasetInfo, records: Sequence[Record]) -> DatasetSummary:
    counts = Counter(record.status for record in records)
    scores = _scores(records, 1.0)
    reasons = Counter(sorted(record.reason for record in records if record.score is None))
    return DatasetSummary(
        score=weighted_mean([scores]) if scores.values else None,
        ci95=score_interval([scores]) if scores.values else None,
        unit=SCORE_UNIT,
        higher_is_better=True,
        signature=info.signature,
        scored=counts["scored"],
        failed=counts["failed"],
        unscored=counts["unscored"],
        skipped=counts["skipped"],
        size=info.size,
        source=info.dataset.source,
        metrics={name: found for name in METRICS if (found := _measure(name, [records]))},
        flags=dict(sorted(Counter(flag for record in records for flag in record.flags).items())),
        reason=reasons.most_common(1)[0][0] if reasons else "",
    )


def _scores(records: Sequence[Record], weight: float) -> Stratum:
    counted = [(record.score, record.item) for record in records if record.score is not None]
    items = [item for _, item in counted]
    return Stratum(weight, [score for score, _ in counted], items if any(items) else ())


def _measure(name: str, datasets: Sequence[Sequence[Record]]) -> Statistic | None:
    metric = METRICS[name]
    groups = [values for records in datasets if (values := [r.metrics[name] for r in records if name in r.metrics])]
    if not groups:
        return None
    p95 = None
    if metric.centre == "median":
        pooled = sorted(value for values in groups for value in values)
        centre, p95 = (float(value) for value in np.percentile(pooled, [50, 95]))
        interval = median_interval(pooled)
    else:
        strata = [Stratum(1 / len(groups), values) for values in groups]
        centre, interval = weighted_mean(strata), mean_interval(strata)
        interval = interval and (max(0.0, interval[0]), interval[1])
    return Statistic(score=centre, ci95=interval, unit=metric.unit, higher_is_better=metric.higher_is_better, p95=p95)
