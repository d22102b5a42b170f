"""What a benchmark provides. Only `name`, `load` and `score` are required."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.answers import choices, conclusions, refusals
from pytest_spokenbench.benchmarks import breakdowns
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.evidence import custom_note, size_note
from pytest_spokenbench.benchmarks.tables import Grid, Leaderboard, Radar
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import TEXT_SCORE, split_key
from pytest_spokenbench.core.records import Aggregate, Record, Signature
from pytest_spokenbench.core.responses import Replay, Response
from pytest_spokenbench.core.samples import Dataset, Sample, benchmark_of
from pytest_spokenbench.core.settings import Preset
from pytest_spokenbench.core.versions import instance_version
from pytest_spokenbench.judges.rubrics import Rubric
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.interaction import Reading
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary, by_dataset
from pytest_spokenbench.text import markup

_VERSIONS: dict[object, str] = {
    choices.extract_choice: choices.EXTRACTOR,
    conclusions.extract_conclusion: conclusions.VERSION,
    refusals.read_refusal: refusals.VERSION,
    markup.without_markup: markup.VERSION,
}
"""The version of each public function that a score rule may use to read a reply."""


class Benchmark(ABC):
    """Loads samples, scores the replies to them, and says how the scores add up."""

    name: str
    """The first part of its keys, and its pytest marker."""
    title: str = ""
    """Its name in tables."""
    version: str = ""
    """Raise it whenever a score may change. The default is a hash of the class's code."""
    layout: str = ""
    """What its data looks like, for the message when `--data` is not recognised."""
    starter: Path | None = None
    """The data that it runs on when there is no `--data`."""
    rubrics: Sequence[Rubric] = ()
    """Every rubric that `score` gives to a judge."""
    markers: frozenset[str] = frozenset()
    """The tag values of its datasets that become pytest markers."""
    presets: Mapping[str, Preset] = MappingProxyType({})
    """What it adds to `--preset`, by name."""
    lists_datasets: bool = True
    """Whether the terminal gets a row for each dataset. With very many, the grids stand in for them."""
    spans_folders: bool = False
    """Whether the samples of one dataset may come from several `--data` paths."""
    published_on_text: bool = False
    """Whether published figures are of the model's written text, so that only text scores may stand beside them."""
    has_cases: bool = False
    """Whether a sample is a case, whose test fails if its `Score` has a `broken` check."""
    measures_speech: bool = True
    """Whether its test takes the `speech` fixture. `evaluate` then measures MOS and the error rate too."""
    own_readings: Sequence[Reading] = ()
    """Figures of its own that are read off each reply."""
    downloadable: Sequence[Dataset] = ()
    """The datasets that `download_datasets` can fetch one by one."""

    @abstractmethod
    def load(self, path: Path) -> Iterable[Sample]:
        """The samples in a folder or file, in a fixed order. Yields nothing for data that is not this benchmark's.

        It is called on every `--data` path, and opens no media. It raises InputError for data of its own that is wrong.
        """

    @abstractmethod
    async def score(self, response: Response, context: ScoringContext) -> Score:
        """The score rule. It raises Skipped or Unscored rather than guess.

        A response that is silent in every turn scores 0 without coming here, unless `scores_wordless_sound` holds.
        """

    def details_without_reply(self, sample: Sample) -> dict[str, Any]:
        """The `details` of a record that `score` gives none, as when the model fails or is silent."""
        return {}

    def essence(self, sample: Sample) -> Sample:
        """What must stay the same for the sample to be paired with a baseline's. The tools are part of the model."""
        return replace(sample, tools=()) if sample.tools else sample

    def scorers(self, dataset: Dataset) -> Iterable[Rubric | Callable[..., object] | str]:
        """What `score` uses on this dataset, for its signature. The default is every rubric.

        Each is a rubric, one of our functions that read a reply, or the version of a rule, such as `rhymes/2`.
        """
        return self.rubrics

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        """What `score` measures this dataset with, beside the transcriber. Raises Skipped if that is not configured."""
        signature = {"scorer": f"{self.name}@{instance_version(self, Benchmark)}"}
        used = list(self.scorers(dataset))
        if rules := rule_versions(each for each in used if not isinstance(each, Rubric)):
            signature["rules"] = rules
        for rubric in (each for each in used if isinstance(each, Rubric)):
            for part, value in (await context.judges.signature(rubric)).items():
                signature[part] = f"{signature[part]}, {value}" if signature.get(part, value) != value else value
        return signature

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        """Its weighted sums of the datasets that have a score. The default is their mean, `<name>/overall`."""
        keys = [dataset.key for dataset in present]
        yield Aggregate.mean(f"{self.name}/overall", keys, keys, has_metrics=True)

    def parts(self, dataset: Dataset, records: Sequence[Record]) -> Iterable[tuple[str, Record, float]]:
        """Values with a name and a scored or failed record each. `<dataset>/part/<name>` is the mean of a name's."""
        return ()

    def extra_statistics(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        """Its aggregates that are not weighted sums of dataset scores, by key."""
        grouped = by_dataset(r for r in run.records.values() if r.score is not None and benchmark_of(r.id) == self.name)
        present = [run.manifest.datasets[key].dataset for key in grouped]
        stats: dict[str, AggregateStatistic] = {}
        for dataset in present:
            stats |= breakdowns.part_statistics(dataset.key, self.parts(dataset, grouped[dataset.key]), summary)
        if self.published_on_text and run.manifest.spoken and present:
            headlines = [each for each in self.aggregates(present) if each.has_metrics]
            stats |= breakdowns.text_statistics(grouped, headlines, summary)
        return stats

    def variant_statistics(self, run: Run) -> dict[str, AggregateStatistic]:
        """Like `extra_statistics`, for figures that need the run's repeats, or are given under each condition too."""
        return {}

    def extra_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        """The keys that `extra_statistics` could give, so that a mistyped floor is caught before the run.

        A key ends in `/*` where its last part comes from the data.
        """
        has_parts = type(self).parts is not Benchmark.parts
        return [f"{dataset.key}/{breakdowns.PART}/*" for dataset in present if has_parts]

    def grids(self, summary: Summary) -> Iterable[Grid]:
        """The tables of aggregates that end a run. The default lists them all, and then each dataset's parts."""
        metrics = {*summary.metrics, TEXT_SCORE, breakdowns.TEXT_GAP}
        ours = [key for key in summary.aggregates if benchmark_of(key) == self.name]
        parts = {
            dataset: [(key.removeprefix(start), [key]) for key in ours if key.startswith(start)]
            for dataset in summary.clean().datasets
            if benchmark_of(dataset) == self.name and (start := f"{dataset}/{breakdowns.PART}/")
        }
        listed = {key for rows in parts.values() for _, (key,) in rows}
        keys = [key for key in ours if key not in listed and not split_key(key, metrics)[1]]
        if both := list(breakdowns.text_grid(f"{self.title}: speech and text", keys, summary)):
            yield from both
        elif keys:
            yield Grid(f"{self.title}: aggregates", ("Score",), [(key, [key]) for key in keys])
        yield from breakdowns.text_grid(f"{self.title}: speech and text by dataset", list(parts), summary)
        yield from (Grid(f"{dataset} by part", ("Score",), rows) for dataset, rows in parts.items() if rows)

    def radars(self, summary: Summary) -> Iterable[Radar]:
        """The radar charts of the HTML reports."""
        return ()

    def leaderboards(self) -> Iterable[Leaderboard]:
        """Published results to show beside a run on the official data."""
        return ()

    def notes(self, summary: Summary) -> Iterable[str]:
        """What a reader of these scores must know. The default says where data is unlike the leaderboards'.

        Open a standing note with a label of up to four words, as in "Starter set: ". A plain run shows only that.
        """
        sizes = {key: each for board in self.leaderboards() for key, each in board.sizes.items()}
        return [*custom_note(summary, self.title, sizes), *size_note(summary, self.title, sizes)]

    def model_notes(self, selected: Sequence[Dataset], model: ModelCapabilities) -> Iterable[str]:
        """What a reader must know about putting these datasets to a model with these capabilities."""
        return ()

    def reply_language(self, dataset: Dataset) -> str | None:
        """The language given to the transcriber, or None where a reply may be in any."""
        return dataset.language or None

    def measures_error_rate(self, dataset: Dataset) -> bool:
        """Whether the transcript is compared with the model's own text."""
        return True

    def scores_wordless_sound(self, dataset: Dataset) -> bool:
        """Whether audible sound with no words in it, such as a hummed tune, still goes to `score`."""
        return False

    def asks_about_sound(self, dataset: Dataset) -> bool:
        """Whether the sound itself is the question, so that degrading it or writing it out would ask another."""
        return False

    def text_may_be_spoken(self, dataset: Dataset) -> bool:
        """Whether a model that takes no text hears each turn's text after its audio, rather than being skipped."""
        return False

    def is_open_ended(self, dataset: Dataset) -> bool:
        """Whether the dataset has no single right answer, so that the arena compares replies to it."""
        return False

    def arena_instructions(self, record: Record) -> str:
        """What a judge or a listener is told before comparing two replies to this sample."""
        return ""

    def read_outputs(self, path: Path, samples: Sequence[Sample], model: str | None) -> Replay | None:
        """For `--model=replay:PATH`: the replies that the benchmark's scripts stored there, or else None.

        `model` picks one where the output has several. Raises InputError for replies to other questions.
        """
        return None

    def import_results(self, source: Path, out: Path, name: str | None, *, published: bool) -> Run:
        """For `spokenbench import`: a run, not yet written, made of the authors' result files."""
        raise InputError(
            f"{self.title} has no result files to import. To score the replies that its scripts stored, run: "
            "pytest bench/ --model=replay:PATH"
        )

    def download(self, folder: Path, *, small: bool) -> Path:
        """Fetches the official data, or its small edition, into `folder`, and returns what to give to `--data`."""
        if not self.downloadable:
            raise InputError(f"{self.title} has no data to download. Give your own to --data.")
        if small:
            raise InputError(f"{self.title} has no small edition. Choose a part of it with --datasets.")
        return self.download_datasets(folder, self.downloadable)

    def download_datasets(self, folder: Path, datasets: Sequence[Dataset]) -> Path:
        """Fetches these of `downloadable` into `folder`, and returns what to give to `--data`."""
        raise InputError(f"{self.title} comes in one piece. Download it without --datasets.")


def rule_versions(scorers: Iterable[Callable[..., object] | str]) -> str:
    """The part of a signature that names these rules and functions that read a reply."""
    return "+".join(map(_version_of, scorers))


def _version_of(scorer: Callable[..., object] | str) -> str:
    if not isinstance(scorer, str) and scorer not in _VERSIONS:
        raise InputError(f"`scorers` gave {scorer!r:.80}, which has no version. Give a text such as 'rhymes/2' for it.")
    return _VERSIONS.get(scorer, str(scorer))
