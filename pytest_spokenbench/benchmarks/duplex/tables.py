"""The tables of a run's live conversations, with Full-Duplex-Bench's own figures beside the scores."""

from collections import Counter
from collections.abc import Iterator

from pytest_spokenbench.benchmarks.duplex.catalogue import SUBSETS, Subset
from pytest_spokenbench.benchmarks.tables import Grid
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.live.timing import TASKS
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary
from pytest_spokenbench.stats.intervals import Stratum, weighted_mean

_OURS = {"response_latency": "Response (s)", "stop_latency": "Stop (s)"}
_THEIRS = {
    "takeover": "Takeover",
    "fdb_latency": "v1 latency (s)",
    "fdb_stop_latency": "v1.5 stop (s)",
    "fdb_response_latency": "v1.5 response (s)",
    "backchannel_rate": "Backchannels/s",
    "backchannel_jsd": "JSD",
}


def by_subset(run: Run) -> dict[str, AggregateStatistic]:
    """Upstream's figures for each of its subsets, as the papers give them. A task may hold two subsets."""
    stats = {}
    for subset in SUBSETS.values():
        prefix = f"duplex/{subset.task}/{subset.label}-"
        records = [record for record in run.records.values() if record.id.startswith(prefix)]
        measured = sum(record.status in ("scored", "skipped") and bool(record.metrics) for record in records)
        for name in _THEIRS:
            if values := [record.metrics[name] for record in records if name in record.metrics]:
                stats[f"{_key(subset)}/{name}"] = AggregateStatistic(
                    score=weighted_mean([Stratum(1.0, values)]),
                    ci95=None,
                    unit=run.manifest.metrics[name].unit,
                    higher_is_better=None,
                    partial=measured < len(records),
                )
    return stats


def grids(summary: Summary) -> Iterator[Grid]:
    keys = [f"duplex/{task}" for task in (*TASKS, "overall")]
    rows = [(key, [key, *(f"{key}/{name}" for name in _OURS)]) for key in keys]
    if any(summary.statistic(key) for key in keys):
        yield Grid("Live conversation (latency as median / 95th percentile)", ("Score", *_OURS.values()), rows)
    names = [name for name in _THEIRS if any(f"{_key(each)}/{name}" in summary.aggregates for each in SUBSETS.values())]
    if names:
        rows = [(each.folder, [f"{_key(each)}/{name}" for name in names]) for each in SUBSETS.values()]
        yield Grid("Full-Duplex-Bench's own figures", [_THEIRS[name] for name in names], rows)


def notes(summary: Summary) -> Iterator[str]:
    datasets = [each for key, each in summary.datasets.items() if benchmark_of(key) == "duplex"]
    if any(each.metrics for each in datasets):
        yield (
            "Takeover, the backchannel figures and those named FDB are Full-Duplex-Bench's, with times from voice "
            "detection. A mute model, or one that cuts in, can do well on them, so gate on the scores."
        )
    if count := sum((Counter(each.flags) for each in datasets), Counter[str]())["not_speaking"]:
        yield (
            f"In {counted(count, 'conversation')} the model was not speaking when the overlap came, which scores 0. "
            "These tasks need an answer of several seconds."
        )


def _key(subset: Subset) -> str:
    return f"duplex/fdb/{subset.folder}"
