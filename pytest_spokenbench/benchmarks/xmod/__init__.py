"""XModBench (arXiv 2510.15148): one question asked six ways, between audio, vision and text."""

from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.tables import Grid, Leaderboard, Radar
from pytest_spokenbench.benchmarks.xmod import answers, catalogue, loader, notes, sums, views
from pytest_spokenbench.benchmarks.xmod.agreement import ScoreTables, agreement_keys, agreement_statistics
from pytest_spokenbench.benchmarks.xmod.denominators import ANSWERED, other_denominator, under
from pytest_spokenbench.benchmarks.xmod.editions import MEDIA_FOLDER
from pytest_spokenbench.benchmarks.xmod.imported import imported_run
from pytest_spokenbench.core.records import Aggregate, Signature
from pytest_spokenbench.core.samples import Dataset, Response, Sample
from pytest_spokenbench.files.hub import download_files
from pytest_spokenbench.files.receipts import write_archive_receipts, write_receipt
from pytest_spokenbench.files.unpack import fill_once, listing, unzip
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import AggregateStatistic, Summary
from pytest_spokenbench.text.choices import EXTRACTOR

_REPOSITORY = "RyanWW/XModBench"


class XModBench(Benchmark):
    name = "xmod"
    title = "XModBench"
    markers = frozenset({*catalogue.FAMILIES, *catalogue.DIRECTIONS, catalogue.STEREO, catalogue.LITE})
    layout = "data/audio_text.jsonl and its like, data_lite/a2t.jsonl, or tasks/01_perception/"
    measures_speech = False
    lists_datasets = False

    def load(self, path: Path) -> Iterable[Sample]:
        return loader.load(path)

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        edition = {"edition": dataset.tags["edition"]} if "edition" in dataset.tags else {}
        return {"extractor": EXTRACTOR, **edition}

    async def score(self, response: Response, context: ScoringContext) -> Score:
        return answers.score(response.sample, response.transcript)

    def measures_error_rate(self, dataset: Dataset) -> bool:
        """False, since a "B" heard as "Bee" is the same answer but an error rate of 100%."""
        return False

    def asks_about_sound(self, dataset: Dataset) -> bool:
        return True

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        return sums.aggregates({catalogue.Cell.of(dataset.key) for dataset in present})

    def extra_statistics(self, run: Run, summary: Summary) -> dict[str, AggregateStatistic]:
        return dict(agreement_statistics(ScoreTables(run.records.values()), summary)) | other_denominator(run, summary)

    def extra_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        """The agreement and `answered` keys. The `all_rows` ones are left out, since only an imported run has them."""
        own = agreement_keys()
        return [*own, *(under(ANSWERED, key) for key in (*own, *(each.key for each in self.aggregates(present))))]

    def notes(self, summary: Summary) -> Iterable[str]:
        return notes.notes(summary)

    def model_notes(self, selected: Sequence[Dataset], model: ModelCapabilities) -> Iterable[str]:
        if model.input_channels == 1 and any(catalogue.STEREO in dataset.tags.values() for dataset in selected):
            yield (
                "The model takes one channel, so the stereo questions were mixed down and lost their left and right. "
                "Expect chance on them, or leave them out with -m 'not stereo'."
            )

    def import_results(self, source: Path, out: Path, name: str | None, *, published: bool) -> Run:
        return imported_run(source, out, name, published=published)

    def grids(self, summary: Summary) -> Iterable[Grid]:
        return views.grids(summary)

    def radars(self, summary: Summary) -> Iterable[Radar]:
        return views.radars()

    def leaderboards(self) -> Iterable[Leaderboard]:
        return [views.leaderboard()]

    def download(self, folder: Path, *, small: bool) -> Path:
        """Download the questions of one edition, and the media.

        Both editions draw on one archive of media, which is not needed again once it is unpacked.
        """

        def fetch_media(draft: Path) -> None:
            (archive,) = download_files(_REPOSITORY, ["Data.zip"], folder)
            unzip(archive, draft)
            write_archive_receipts(draft, listing(archive), [PurePosixPath(MEDIA_FOLDER)])

        root = fill_once(folder / "XModBench", fetch_media)
        questions = "data_lite" if small else "data"
        write_receipt(root / questions, download_files(_REPOSITORY, [f"{questions}/*.jsonl"], root))
        return root / questions
