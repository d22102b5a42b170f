"""The benchmarks that load no data: a user's own datasets, a user's own tests, and one that is not installed."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.uro import rules
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import Aggregate, BenchmarkInfo, made_by_tests
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import CUSTOM, OWN, Dataset, Sample
from pytest_spokenbench.runs.summary import Summary


class _WithoutLoader(Benchmark):
    def load(self, path: Path) -> Iterable[Sample]:
        """None, since another benchmark, a test or a stored run gives the samples."""
        return ()


class CustomData(_WithoutLoader):
    """Gives a user's own datasets and suites the aggregate `custom/overall`, and a section in the reports.

    They keep their keys and their benchmark's score rules.
    """

    name = CUSTOM
    title = "Your data"

    async def score(self, response: Response, context: ScoringContext) -> Score:
        raise Skipped("a custom dataset is scored by the benchmark that loaded it")


class OwnTests(_WithoutLoader):
    """The replies of each test function are the dataset `own/<function>`.

    `correctness.score` takes URO-Bench's modes, so that benchmark's rules score the replies.
    """

    name = OWN
    title = "Your tests"

    signature = staticmethod(rules.signature)
    score = staticmethod(rules.score)


class NotInstalled(_WithoutLoader):
    """Stands in for a benchmark that a run names and this machine lacks, from what the run stored about it."""

    def __init__(self, name: str, stored: BenchmarkInfo) -> None:
        self.name, self.title, self._stored = name, stored.title, stored

    async def score(self, response: Response, context: ScoringContext) -> Score:
        raise Skipped(f"{self.title} is not installed")

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        keys = {dataset.key for dataset in present}
        return [replace(each, weights=each.weights_over(keys)) for each in self._stored.aggregates]

    def notes(self, summary: Summary) -> Iterable[str]:
        yield f"{self.title} is not installed here, so its aggregates use the weights that are stored in the run."


def is_custom(dataset: Dataset) -> bool:
    """Whether the dataset is the user's own data. A user's own tests have an aggregate of their own."""
    return dataset.source == "custom" and not made_by_tests(dataset.key)
