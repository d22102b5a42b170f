"""`--min-score`: a figure of the run against a fixed value."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from statistics import fmean

from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.gate.result import Check, GateVerdict
from pytest_spokenbench.gate.series import WORST
from pytest_spokenbench.gate.thresholds import lower_is_better, split_key, suggestion
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Aggregate, Statistic, Summary, by_dataset


def check_floors(
    floors: Mapping[str, float], run: Run, summary: Summary, aggregates: Sequence[Aggregate], excused: Collection[str]
) -> Iterator[Check]:
    """`excused` are the ids whose lack of a score does not make a figure partial."""
    grouped = by_dataset(run.records.values())
    members = {key: frozenset([key]) for key in grouped} | {each.key: each.members for each in aggregates}
    for key, floor in floors.items():
        datasets = {dataset: grouped.get(dataset, []) for dataset in sorted(members.get(split_key(key)[0], ()))}
        yield Check(f"{key}:floor", *_judge(key, floor, summary, datasets, excused))


def _judge(
    key: str, floor: float, summary: Summary, datasets: Mapping[str, Sequence[Record]], excused: Collection[str]
) -> tuple[GateVerdict, str]:
    figure = _figure(summary, key)
    if figure is None or figure.score is None:
        hint = "" if datasets else f" {suggestion(key, [*summary.datasets, *summary.aggregates])}"
        return "failed", f"This run has no figure for {key}, so its floor cannot be checked.{hint}"
    if not figure.higher_is_better:
        return "failed", f"This floor cannot be used: {lower_is_better(key)}"
    if gaps := _gaps(datasets, excused):
        return "failed", f"{key} is partial, so its floor cannot be checked: there is no score for {listed(gaps)}."
    if not datasets and summary.aggregates[key].partial:
        return "failed", f"{key} is partial, so its floor cannot be checked."
    value, remark = figure.score, ""
    metric = split_key(key)[1]
    if mute := sum(_is_mute(record, metric) for records in datasets.values() for record in records):
        value = _with_worst(datasets, metric)
        remark = f" {counted(mute, 'sample')} without speech counted as {WORST[metric]:g}."
    if round(value, 9) < floor:
        digits = 2 if round(value, 2) < floor else 6
        return "failed", f"{value:.{digits}f} {figure.unit} is below the floor of {floor:g}.{remark}"
    return "passed", f"{value:.2f} {figure.unit} meets the floor of {floor:g}.{remark}"


def _figure(summary: Summary, key: str) -> Statistic | None:
    group, metric = split_key(key)
    if dataset := summary.datasets.get(group):
        return dataset.metrics.get(metric) if metric else dataset
    return summary.aggregates.get(key)


def _gaps(datasets: Mapping[str, Sequence[Record]], excused: Collection[str]) -> list[str]:
    absent = [key for key, records in datasets.items() if all(record.score is None for record in records)]
    return absent or [r.id for records in datasets.values() for r in records if r.score is None and r.id not in excused]


def _is_mute(record: Record, metric: str) -> bool:
    without_speech = record.status == "failed" or not {"silent", "no_audio"}.isdisjoint(record.flags)
    return metric in WORST and metric not in record.metrics and without_speech


def _with_worst(datasets: Mapping[str, Sequence[Record]], metric: str) -> float:
    groups = [
        [r.metrics.get(metric, WORST[metric]) for r in records if metric in r.metrics or _is_mute(r, metric)]
        for records in datasets.values()
    ]
    return fmean(fmean(values) for values in groups if values)
