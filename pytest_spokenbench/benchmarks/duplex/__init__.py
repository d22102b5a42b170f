"""Live conversations, on the tasks of Full-Duplex-Bench v1 (arXiv 2503.04721) and v1.5 (arXiv 2507.23159)."""

from collections.abc import Iterable, Sequence

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.duplex import loader, published
from pytest_spokenbench.benchmarks.duplex.loader import SUBSETS
from pytest_spokenbench.benchmarks.tables import Grid, Radar
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import TIMING, Aggregate, Signature, VerdictRecord
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Dataset, benchmark_of
from pytest_spokenbench.live.timing import TASKS, VERSION, timing_score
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


class Duplex(Benchmark):
    name = "duplex"
    title = "Live conversation"
    markers = frozenset({"en", "zh"})
    measures_speech = False
    layout = "Full-Duplex-Bench's SUBSET/NUMBER/input.wav"
    spans_folders = True
    own_readings = published.READINGS

    load = staticmethod(loader.load)
    read_outputs = staticmethod(loader.read_outputs)

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        return {"scorer": VERSION}

    async def score(self, response: Response, context: ScoringContext) -> Score:
        found = timing_score(response)
        return Score(found.value, found.reason, (VerdictRecord(TIMING, found.value, found.reason),), found.flags)

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        members = [f"duplex/{task}" for task in TASKS]
        yield Aggregate.mean("duplex/overall", members, [dataset.key for dataset in present], has_metrics=True)

    def extra_statistics(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        """Upstream's figures for each of its subsets, as the papers give them. A task may hold two subsets."""
        stats = {}
        for subset in SUBSETS.values():
            prefix = f"duplex/{subset.task}/{subset.label}-"
            records = [record for record in run.records.values() if record.id.startswith(prefix)]
            measured = sum(record.status in ("scored", "skipped") and bool(record.metrics) for record in records)
            for name in _THEIRS:
                if values := [record.metrics[name] for record in records if name in record.metrics]:
                    stats[f"duplex/fdb/{subset.folder}/{name}"] = AggregateStatistic(
                        score=weighted_mean([Stratum(1.0, values)]),
                        ci95=None,
                        unit=run.manifest.metrics[name].unit,
                        higher_is_better=None,
                        partial=measured < len(records),
                    )
        return stats

    def grids(self, summary: Summary) -> Iterable[Grid]:
        keys = [f"duplex/{task}" for task in (*TASKS, "overall")]
        rows = [(key, [key, *(f"{key}/{name}" for name in _OURS)]) for key in keys]
        if any(summary.statistic(key) for key in keys):
            yield Grid("Live conversation (latency as median / 95th percentile)", ("Score", *_OURS.values()), rows)
        starts = {folder: f"duplex/fdb/{folder}/" for folder in SUBSETS}
        if names := [name for name in _THEIRS if any(start + name in summary.aggregates for start in starts.values())]:
            rows = [(folder, [start + name for name in names]) for folder, start in starts.items()]
            yield Grid("Full-Duplex-Bench's own figures", [_THEIRS[name] for name in names], rows)

    def radars(self, summary: Summary) -> Iterable[Radar]:
        yield Radar(self.title, [(task.replace("_", " ").capitalize(), f"duplex/{task}") for task in TASKS])

    def notes(self, summary: Summary) -> Iterable[str]:
        datasets = [each for key, each in summary.datasets.items() if benchmark_of(key) == "duplex"]
        if any(each.metrics for each in datasets):
            yield (
                "Full-Duplex-Bench figures: Takeover, the backchannel figures and those named FDB are that "
                "benchmark's, with times from voice detection. A mute model, or one that cuts in, can do well on "
                "them, so gate on the scores."
            )
        if count := sum(each.flags.get("not_speaking", 0) for each in datasets):
            yield (
                f"In {counted(count, 'conversation')} the model was not speaking when the overlap came, which scores "
                "0. These tasks need an answer of several seconds."
            )

    def asks_about_sound(self, dataset: Dataset) -> bool:
        return True
