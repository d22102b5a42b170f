"""A user's own tests as a benchmark: the replies of each test function are the dataset `own/<function>`."""

from collections.abc import Iterable
from pathlib import Path

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.uro import UroBench
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.samples import OWN, Dataset, Response, Sample


class OwnTests(Benchmark):
    """`correctness.score` takes URO-Bench's modes, so that benchmark's rules score the replies."""

    name = OWN
    title = "Your tests"

    def load(self, path: Path) -> Iterable[Sample]:
        """The samples come from the tests, as they run."""
        return ()

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        return await UroBench().signature(dataset, context, spoken=spoken)

    async def score(self, response: Response, context: ScoringContext) -> Score:
        return await UroBench().score(response, context)
