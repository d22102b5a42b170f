"""Cuts several runs down to what they can be ranked on: one key, measured alike, on samples that all of them have."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import aggregates_over
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.metrics import SCORE, SCORE_DEFINITION, MetricDefinition, join_key, split_key
from pytest_spokenbench.core.records import Aggregate
from pytest_spokenbench.core.signatures import CONCURRENCY, differences
from pytest_spokenbench.gate.series import worst_value
from pytest_spokenbench.gate.thresholds import suggestion
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.pairing import Row, shared_rows


@dataclass(frozen=True)
class CommonGround:
    """The runs by name, each with the same samples and a value for every one."""

    runs: dict[str, Run]
    group: Aggregate
    """The datasets behind the key, even if there is only one."""
    metric: str
    definition: MetricDefinition
    samples: int
    notes: tuple[str, ...]
    """What was left out or filled in."""

    @property
    def key(self) -> str:
        return join_key(self.group.key, self.metric)


def common_ground(runs: Mapping[str, Run], by: str | None) -> CommonGround:
    """`by` is a key, or a metric's name alone. Raises InputError if the runs cannot be ranked on it."""
    first = next(iter(runs.values()))
    metrics = {name: each for run in runs.values() for name, each in run.manifest.metrics.items()}
    key, metric = ("", by) if by and by in metrics else split_key(by or "", metrics)
    definition = metrics.get(metric, SCORE_DEFINITION)
    if definition.higher_is_better is None:
        raise InputError(f"--by={by}: neither more nor less {metric} is better, so no run is best. Choose another key.")
    if not (shared := list(shared_rows(*runs.values()))):
        raise InputError(
            "The runs have no scored sample in common. Make them with the same --data, --datasets and --limit, or "
            "join shards first with spokenbench merge."
        )
    rows = [row for row in shared if _has_value(row, metric, definition)]
    groups = _groups(first, rows)
    if not groups or (key and key not in groups):
        known = _groups(first, shared)
        if key in known or not key:
            raise InputError(f"The runs share no value of {by or 'any score'}. Choose another key with --by.")
        hint = suggestion(by or "", known, metrics)
        raise InputError(f"--by={by}: the runs share no dataset or mean of datasets by that name. {hint}")
    group = groups[key] if key else _widest(groups.values(), rows)
    _require_measured_alike(runs, group.weights, metric)
    others = {row[0].dataset for row in rows if not first.manifest.datasets[row[0].dataset].dataset.condition}
    rows = [row for row in rows if row[0].dataset in group.weights]
    notes = list(_left_out(runs, group, metric, rows))
    if not key and (others := others.difference(group.weights)):
        notes.append(f"{group.key} leaves out {listed(sorted(others))}. Choose another key with --by.")
    if metric != SCORE:
        values = np.array([[record.metrics.get(metric) for record in row] for row in rows], np.float64)
        worst = worst_value(
            definition, values, higher_is_better=definition.higher_is_better, allowed=definition.max_drop or 0.0
        )
        rows = [tuple(replace(each, metrics={metric: each.metrics.get(metric, worst)}) for each in row) for row in rows]
        if lacking := [f"{name} ({n:,})" for name, n in zip(runs, np.isnan(values).sum(axis=0), strict=True) if n]:
            notes.append(f"A reply with no {metric}, such as a silent one, counts as {worst:g}: {listed(lacking, 5)}.")
    cut = {name: run.only(row[place] for row in rows) for place, (name, run) in enumerate(runs.items())}
    return CommonGround(cut, group, metric, definition, len({row[0].first_id for row in rows}), tuple(notes))


def _has_value(row: Row, metric: str, definition: MetricDefinition) -> bool:
    """As in the gate, a speech check counts only where it applies, and any other metric wherever one run has it."""
    if metric == SCORE:
        return all(record.score is not None for record in row)
    if any(metric in record.metric_errors for record in row):
        return False
    return (all if definition.is_check else any)(metric in record.metrics for record in row)


def _groups(run: Run, rows: Collection[Row]) -> dict[str, Aggregate]:
    datasets = dict.fromkeys(row[0].dataset for row in rows)
    means = {each.key: each for each in aggregates_over(run.manifest, datasets) if each.is_mean}
    return means | {key: Aggregate.mean(key, [key], [key]) for key in datasets}


def _widest(groups: Collection[Aggregate], rows: Collection[Row]) -> Aggregate:
    """The one with the most samples. A clean one comes before any under a condition, and `overall` wins a tie."""
    sizes = Counter(row[0].dataset for row in rows)
    return max(
        groups,
        key=lambda each: ("@" not in each.key, sum(map(sizes.__getitem__, each.weights)), "/overall" in each.key),
    )


def _require_measured_alike(runs: Mapping[str, Run], datasets: Collection[str], metric: str) -> None:
    (first, reference), *rest = runs.items()
    for name, run in runs.items():
        if metric != SCORE and metric not in run.manifest.metrics:
            raise InputError(
                f"{name} did not measure {metric}. Leave it out, or score its replies again with --model=replay:FOLDER."
            )
    for name, run in rest:
        for dataset in datasets:
            for part, before, after in differences(reference.manifest, run.manifest, dataset, metric):
                fix = "Score one's replies again with --model=replay:FOLDER and the other's measuring models"
                fix = "Make them with the same --concurrency and --replicas" if part == CONCURRENCY else fix
                raise InputError(
                    f"The runs were measured differently on {dataset}: {part} is {before} in {first}, and {after} in "
                    f"{name}. {fix}, or leave one out."
                )


def _left_out(runs: Mapping[str, Run], group: Aggregate, metric: str, rows: Collection[Row]) -> Iterator[str]:
    """Says whose figure differs from that in its own summary, and which runs are the cause."""
    kept, wanted = {row[0].id for row in rows}, {*group.members, *group.weights}
    counting = {
        name: {each.id: each for each in run.records.values() if each.counts and each.dataset in wanted}
        for name, run in runs.items()
    }
    dropped = {
        sample_id: record
        for records in counting.values()
        for sample_id, record in records.items()
        if sample_id not in kept and (record.score is not None if metric == SCORE else metric in record.metrics)
    }
    if not dropped:
        return
    lacking = [f"{name} lacks {n:,}" for name in runs if (n := len(dropped.keys() - counting[name].keys()))]
    if rest := sum(all(sample_id in records for records in counting.values()) for sample_id in dropped):
        lacking.append(f"{rest:,} have another question or no value in some run")
    what = counted(len(dropped), "sample") + (" or repeats" if any(r.repeat > 1 for r in dropped.values()) else "")
    yield (
        f"Ranked on the samples that all runs share, which leaves out {what}: {listed(lacking, 5)}. "
        "So a figure may differ from the run's own."
    )
