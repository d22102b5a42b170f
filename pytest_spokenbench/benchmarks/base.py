"""What a benchmark must provide, and what it is given to measure with."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.tables import Grid, Leaderboard, Radar
from pytest_spokenbench.core.records import Signature, VerdictRecord
from pytest_spokenbench.core.samples import Dataset, Recording, Response, Sample
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Aggregate, AggregateStatistic, Summary


class Score(Struct, frozen=True):
    """What a score rule found."""

    value: float
    reason: str
    verdicts: tuple[VerdictRecord, ...] = ()
    flags: tuple[str, ...] = ()
    details: dict[str, Any] = {}


class Benchmark(ABC):
    """A package in `benchmarks/` whose module-level `BENCHMARK` is one of these is found by itself."""

    name: ClassVar[str]
    """The package's name, the first part of its keys, and its folder in the starter set."""
    title: ClassVar[str]
    markers: ClassVar[frozenset[str]]
    """Every tag value that its datasets can have."""
    layout: ClassVar[str]
    """What its data looks like, for the message when `--data` is not recognised."""
    lists_datasets: ClassVar[bool] = True
    """Whether the terminal gets a row for each dataset. With very many, the grids stand in for them."""

    @abstractmethod
    def load(self, path: Path) -> Iterable[Sample]:
        """The samples in a folder (or single file), in a fixed order; nothing if the layout is not this benchmark's.

        Opens no media. Raises InputError for data that is ours but wrong.
        """

    @abstractmethod
    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        """The parts that `score` measures this dataset with, beside the ASR and output mode, which are added for it.

        Raises Skipped, naming the option, when one is not configured.
        """

    @abstractmethod
    async def score(self, sample: Sample, response: Response, said: Sequence[str], context: ScoringContext) -> Score:
        """The score rule. `said` has the transcript of each turn, or a text-only model's text.

        A response that is silent in every turn scores 0 without coming here, unless `wordless` holds.
        """

    @abstractmethod
    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        """Its aggregates over the datasets that have a score."""

    @abstractmethod
    def grids(self, summary: Summary) -> Iterable[Grid]:
        """The tables of aggregates that end a run."""

    def reply_language(self, dataset: Dataset) -> str | None:
        """The language given to the ASR, or None where a reply may be in any."""
        return dataset.language

    def measures_error_rate(self, dataset: Dataset) -> bool:
        """Whether the transcript is compared with the model's own text."""
        return True

    def wordless(self, dataset: Dataset) -> bool:
        """Whether audible sound with no words in it, such as a hummed tune, is still judged."""
        return False

    def figures(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        """Aggregates that are not weighted sums of dataset scores."""
        return {}

    def figure_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        """The keys that `figures` could give, so that a mistyped floor is caught before the run.

        A key ends in `/*` where the last part comes from the data.
        """
        return ()

    def notes(self, summary: Summary) -> Iterable[str]:
        """What a reader of these figures must know."""
        return ()

    def radars(self, summary: Summary) -> Iterable[Radar]:
        return ()

    def leaderboards(self) -> Iterable[Leaderboard]:
        return ()

    def recorded(self, path: Path, samples: Sequence[Sample], model: str | None) -> Recording | None:
        """The answers in an output of the benchmark's official scripts, or None if `path` is not one.

        `model` picks one where the output has several. Raises InputError for answers to other questions.
        """
        return None

    @abstractmethod
    def download(self, folder: Path, *, small: bool) -> Path:
        """Fetch the official data, or its small edition, into `folder`, and return what to give to `--data`."""
