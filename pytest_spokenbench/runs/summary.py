"""`summary.json`: a run's scores by dataset and by aggregate."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from pytest_spokenbench.core.metrics import SCORE_UNIT, TEXT_SCORE, MetricDefinition
from pytest_spokenbench.core.records import (
    CORRECTED,
    FORMAT,
    PARTIAL,
    Aggregate,
    DatasetInfo,
    Manifest,
    Record,
    Signature,
)
from pytest_spokenbench.core.samples import Source, is_silence
from pytest_spokenbench.runs.flaky import Flaky, flaky_samples
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import item_of, randomness, without_repeats
from pytest_spokenbench.stats.intervals import (
    Interval,
    Stratum,
    difference_interval,
    mean_interval,
    median_interval,
    score_interval,
    weighted_mean,
)


class Statistic(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A score or a metric over some samples, with its 95% confidence interval."""

    score: float | None
    ci95: Interval | None
    unit: str
    higher_is_better: bool | None
    p95: float | None = None
    """For a latency, whose `score` is the median."""
    outside: int | None = None
    """For a speech check, how many replies were outside its range."""


class Change(Struct, frozen=True):
    """How a score under a condition differs from the clean one, on the samples that have both."""

    score: float
    ci95: Interval | None
    pairs: int


class AggregateStatistic(Statistic, frozen=True, kw_only=True, omit_defaults=True):
    """A statistic over several datasets."""

    partial: bool
    """A dataset that belongs in it is absent, or a selected sample is skipped or unscored."""
    condition: str = ""
    change: Change | None = None
    chance: float | None = None
    """Under `silence`, the expected score of a random guess, if all of its datasets have options."""
    randomness: float | None = None
    """With `--repeats`, the share of the score's variance that is the model's own randomness."""


class DatasetSummary(Statistic, frozen=True, kw_only=True, omit_defaults=True):
    """A dataset's score, with its counts and metrics."""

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
    unmeasured: dict[str, int] = {}
    """For each metric, the number of samples on which it could not be measured."""
    causes: dict[str, int] = {}
    """How many samples lost points for each cause."""
    condition: str = ""
    change: Change | None = None

    @property
    def is_locally_judged(self) -> bool:
        return self.signature.get("judge", "").startswith("local/")


class Summary(Struct, frozen=True, kw_only=True):
    """`summary.json`."""

    format: int = FORMAT
    name: str
    model: str
    datasets: dict[str, DatasetSummary]
    aggregates: dict[str, AggregateStatistic]
    metrics: dict[str, MetricDefinition] = {}
    """The definitions of those that have a value."""
    concurrency: int = 1
    """Replies in flight while latency was measured."""
    devices: dict[str, str] = {}
    """Where each measuring model that was loaded ran, and the model itself if it says so."""
    usage: dict[str, dict[str, int]] = {}
    """Requests and tokens, by judge."""
    notes: tuple[str, ...] = ()
    stopped_early: bool = False
    """Whether `--early-stop` or `--time-budget` ended the run."""
    corrected: int = 0
    """How many samples a correction changed."""
    flaky: tuple[Flaky, ...] = ()
    """The samples whose verdict flips between repeats."""

    def clean(self) -> "Summary":
        """The summary without what is under a condition."""
        datasets = {key: each for key, each in self.datasets.items() if not each.condition}
        aggregates = {key: each for key, each in self.aggregates.items() if not each.condition}
        return replace(self, datasets=datasets, aggregates=aggregates)

    def flat(self) -> dict[str, float]:
        """Every score and metric that has a value, by key."""
        stats: dict[str, Statistic] = dict(self.aggregates)
        for key, dataset in self.datasets.items():
            stats |= {key: dataset} | {f"{key}/{name}": stat for name, stat in dataset.metrics.items()}
        return {key: stat.score for key, stat in stats.items() if stat.score is not None}

    def statistic(self, key: str) -> Statistic | None:
        """The aggregate, dataset or dataset's metric of that key, if it has a value."""
        group, _, metric = key.rpartition("/")
        found: Statistic | None = self.aggregates.get(key) or self.datasets.get(key)
        found = found or (self.datasets[group].metrics.get(metric) if group in self.datasets else None)
        return found if found and found.score is not None else None


def by_dataset(records: Iterable[Record]) -> dict[str, list[Record]]:
    grouped = defaultdict(list)
    for record in records:
        grouped[record.dataset].append(record)
    return dict(grouped)


def counted_datasets(run: Run) -> list[str]:
    """The datasets in which at least one sample is scored or failed."""
    return list(dict.fromkeys(record.dataset for record in run.records.values() if record.counts))


def summarise(run: Run, aggregates: Iterable[Aggregate]) -> Summary:
    """The statistics of each dataset, and of these aggregates."""
    manifest, grouped = run.manifest, by_dataset(run.records.values())
    measured = {name for record in run.records.values() for name in record.metrics}
    metrics = {name: definition for name, definition in manifest.metrics.items() if name in measured}
    datasets = {key: _summarise_dataset(manifest.datasets[key], records, metrics) for key, records in grouped.items()}
    with_score = {key for key, dataset in datasets.items() if dataset.score is not None}
    scores = {key: _scores(grouped[key]) for key in with_score}
    changes = {key: _changes(grouped, key, each.condition) for key, each in datasets.items() if each.condition}
    for key in changes:
        datasets[key] = replace(datasets[key], change=_change({key: 1.0}, changes))
    paired = {key for key in changes if changes[key].values}
    stats = {}
    for aggregate in aggregates:
        partial, weights = is_partial(aggregate.members, datasets), aggregate.weights_over(with_score)
        condition = next((datasets[key].condition for key in aggregate.weights), "")
        if strata := [scores[key]._replace(weight=weight) for key, weight in weights.items()]:
            stats[aggregate.key] = AggregateStatistic(
                score=weighted_mean(strata),
                ci95=score_interval(strata) if aggregate.is_mean else mean_interval(strata),
                unit=SCORE_UNIT,
                higher_is_better=True,
                partial=partial,
                condition=condition,
                change=_change(aggregate.weights_over(paired), changes) if aggregate.is_mean else None,
                chance=_chance(weights, manifest) if is_silence(condition) and aggregate.is_mean else None,
                randomness=randomness(weights, grouped) if manifest.selection.repeats > 1 else None,
            )
        for name in metrics if aggregate.has_metrics else ():
            members = [grouped[key] for key in aggregate.weights]
            if found := _summarise_metric(name, metrics[name], members, list(aggregate.weights.values())):
                lacking = any(name in datasets[key].unmeasured for key in aggregate.weights)
                stats[f"{aggregate.key}/{name}"] = AggregateStatistic(
                    **asdict(found), partial=partial or lacking, condition=condition
                )
    return Summary(
        name=manifest.name,
        model=manifest.model.spec,
        datasets=datasets,
        aggregates=stats,
        metrics=metrics,
        concurrency=manifest.concurrency,
        devices=manifest.devices,
        usage=manifest.usage,
        notes=manifest.notes,
        stopped_early=manifest.stopped_early is not None,
        corrected=sum(each.flags.get(CORRECTED, 0) for each in datasets.values()),
        flaky=tuple(flaky_samples(run)),
    )


def is_partial(members: Iterable[str], datasets: Mapping[str, DatasetSummary]) -> bool:
    """Whether one of these datasets is absent, or has a sample that was skipped, unscored or only partly scored."""
    return any(
        not (each := datasets.get(key)) or each.skipped or each.unscored or PARTIAL in each.flags for key in members
    )


def _summarise_dataset(
    info: DatasetInfo, records: Sequence[Record], metrics: Mapping[str, MetricDefinition]
) -> DatasetSummary:
    counts = Counter(record.status for record in records)
    scores = _scores(records)
    # A user's own test that asks for no score has none, rather than the 0 of its failed replies alone.
    has_score = any(each.score is not None and (each.status == "scored" or not counts["scored"]) for each in records)
    reasons = Counter(sorted(record.reason for record in records if not record.counts))
    return DatasetSummary(
        score=weighted_mean([scores]) if has_score else None,
        ci95=score_interval([scores]) if has_score else None,
        unit=SCORE_UNIT,
        higher_is_better=True,
        signature=info.signature,
        scored=counts["scored"],
        failed=counts["failed"],
        unscored=counts["unscored"],
        skipped=counts["skipped"],
        size=info.size,
        source=info.dataset.source,
        metrics={name: found for name in metrics if (found := _summarise_metric(name, metrics[name], [records]))},
        flags=dict(sorted(Counter(flag for record in records for flag in record.flags).items())),
        reason=reasons.most_common(1)[0][0] if reasons else "",
        unmeasured=dict(sorted(Counter(name for record in records for name in record.metric_errors).items())),
        causes=dict(sorted(Counter(record.cause for record in records if record.cause).items())),
        condition=info.dataset.condition,
    )


def _scores(records: Sequence[Record], weight: float = 1.0) -> Stratum:
    counted = [(record.score, item_of(record)) for record in without_repeats(records) if record.score is not None]
    return Stratum(weight, [score for score, _ in counted], [item for _, item in counted])


def _chance(weights: Mapping[str, float], manifest: Manifest) -> float | None:
    chances = {key: chance for key in weights if (chance := manifest.datasets[key].dataset.chance) is not None}
    return sum(weights[key] * chance for key, chance in chances.items()) if len(chances) == len(weights) else None


def _changes(grouped: Mapping[str, Sequence[Record]], key: str, condition: str) -> Stratum:
    """Each sample's score in a dataset under a condition, less its clean score."""
    suffix = f"@{condition}"
    clean = {record.id: record.score for record in without_repeats(grouped.get(key.removesuffix(suffix), ()))}
    found = [
        (record.score - before, item_of(record))
        for record in without_repeats(grouped[key])
        if record.score is not None and (before := clean.get(record.id.removesuffix(suffix))) is not None
    ]
    return Stratum(1.0, [change for change, _ in found], [item for _, item in found])


def _change(weights: Mapping[str, float], changes: Mapping[str, Stratum]) -> Change | None:
    return change_over([changes[key]._replace(weight=weight) for key, weight in weights.items()])


def change_over(differences: Iterable[Stratum]) -> Change | None:
    """The weighted mean of paired differences, or None if there is no pair."""
    if not (strata := [each for each in differences if each.values]):
        return None
    return Change(weighted_mean(strata), difference_interval(strata), sum(len(each.values) for each in strata))


def _summarise_metric(
    name: str, metric: MetricDefinition, datasets: Sequence[Sequence[Record]], weights: Sequence[float] = (1.0,)
) -> Statistic | None:
    if name == TEXT_SCORE:
        return _summarise_text_score(datasets, weights)
    measured = [record for records in datasets for record in records if name in record.metrics]
    every = [record.metrics[name] for record in measured]
    if not every:
        return None
    p95 = None
    if metric.is_latency:
        centre, p95 = (float(value) for value in np.percentile(every, [50, 95]))
        interval = median_interval(every, [item_of(record) for record in measured])
    else:
        groups = [[r for r in without_repeats(records) if name in r.metrics] for records in datasets]
        strata = [
            Stratum(1 / sum(map(bool, groups)), [r.metrics[name] for r in group], [item_of(r) for r in group])
            for group in groups
            if group
        ]
        centre, interval = weighted_mean(strata), mean_interval(strata)
        if interval and metric.minimum is not None:
            interval = max(metric.minimum, interval[0]), interval[1]
        if interval and metric.maximum is not None:
            interval = interval[0], max(centre, min(metric.maximum, interval[1]))
    outside = sum(map(metric.is_outside, every)) if metric.normal else None
    return Statistic(
        score=centre,
        ci95=interval,
        unit=metric.unit,
        higher_is_better=metric.higher_is_better,
        p95=p95,
        outside=outside,
    )


def counts_in_text_score(record: Record) -> bool:
    """A reply that failed or has no text counts, as 0. One whose text was not scored, such as a live one, does not."""
    if TEXT_SCORE in record.metrics or record.status == "failed":
        return True
    return TEXT_SCORE not in record.metric_errors and not any(turn.text or turn.timeline for turn in record.turns)


def _summarise_text_score(datasets: Sequence[Sequence[Record]], weights: Sequence[float]) -> Statistic | None:
    """The text score, weighted as the score is."""
    strata = []
    for weight, records in zip(weights, datasets, strict=True):
        if any(TEXT_SCORE in record.metrics for record in records):
            known = [each for each in records if each.score is not None and counts_in_text_score(each)]
            strata.append(_scores([replace(each, score=each.metrics.get(TEXT_SCORE, 0.0)) for each in known], weight))
    if (total := sum(stratum.weight for stratum in strata)) <= 0:
        return None
    strata = [stratum._replace(weight=stratum.weight / total) for stratum in strata]
    return Statistic(score=weighted_mean(strata), ci95=score_interval(strata), unit=SCORE_UNIT, higher_is_better=True)
