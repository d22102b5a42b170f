"""A user's own datasets as one group. They keep their keys and their benchmark's score rules."""

from collections.abc import Iterable
from pathlib import Path

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import made_by_tests
from pytest_spokenbench.core.samples import CUSTOM, Dataset, Response, Sample


class CustomData(Benchmark):
    """Gives the datasets whose source is `custom` the aggregate `custom/overall`, and a section in the reports."""

    name = CUSTOM
    title = "Your data"

    def load(self, path: Path) -> Iterable[Sample]:
        """Each dataset is loaded by the benchmark whose layout it has."""
        return ()

    async def score(self, response: Response, context: ScoringContext) -> Score:
        raise Skipped("a custom dataset is scored by the benchmark that loaded it")


def is_custom(dataset: Dataset) -> bool:
    """Whether the dataset is the user's own data. A user's own tests have an aggregate of their own."""
    return dataset.source == "custom" and not made_by_tests(dataset.key)
