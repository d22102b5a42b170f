"""Live conversations, on the tasks of Full-Duplex-Bench v1 (arXiv 2503.04721) and v1.5 (arXiv 2507.23159)."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.duplex import folders, published, starter, tables
from pytest_spokenbench.benchmarks.tables import Grid, Radar
from pytest_spokenbench.core.records import TIMING, Aggregate, Signature, VerdictRecord
from pytest_spokenbench.core.samples import Dataset, Replay, Response, Sample
from pytest_spokenbench.live.timing import TASKS, VERSION, timing_score
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary


class Duplex(Benchmark):
    name = "duplex"
    title = "Live conversation"
    markers = frozenset({"en", "zh"})
    measures_speech = False
    layout = "Full-Duplex-Bench's SUBSET/NUMBER/input.wav"
    spans_folders = True
    own_readings = published.READINGS

    def load(self, path: Path) -> Iterable[Sample]:
        return starter.load(path) or folders.load(path)

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        return {"scorer": VERSION}

    async def score(self, response: Response, context: ScoringContext) -> Score:
        found = timing_score(response)
        return Score(found.value, found.reason, (VerdictRecord(TIMING, found.value, found.reason),), found.flags)

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        members = [f"duplex/{task}" for task in TASKS]
        yield Aggregate.mean("duplex/overall", members, [dataset.key for dataset in present], has_metrics=True)

    def extra_statistics(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        return tables.by_subset(run)

    def grids(self, summary: Summary) -> Iterable[Grid]:
        return tables.grids(summary)

    def radars(self, summary: Summary) -> Iterable[Radar]:
        yield Radar(self.title, [(task.replace("_", " ").capitalize(), f"duplex/{task}") for task in TASKS])

    def notes(self, summary: Summary) -> Iterable[str]:
        return tables.notes(summary)

    def asks_about_sound(self, dataset: Dataset) -> bool:
        return True

    def read_outputs(self, path: Path, samples: Sequence[Sample], model: str | None) -> Replay | None:
        return folders.read_outputs(path, samples, model)
