"""XModBench (arXiv 2510.15148): one question asked six ways, between audio, vision and text."""

import csv
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path, PurePosixPath

from pytest_spokenbench.answers.choices import EXTRACTOR
from pytest_spokenbench.benchmarks.base import Benchmark
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.evidence import custom_note
from pytest_spokenbench.benchmarks.tables import Grid, Leaderboard, Radar
from pytest_spokenbench.benchmarks.xmod import answers, figures, loader
from pytest_spokenbench.benchmarks.xmod.catalogue import DIRECTIONS, FAMILIES, LETTERS, LITE, SIZES, STEREO, Cell
from pytest_spokenbench.benchmarks.xmod.figures import ALL_ROWS, ANSWERED, DIFFERENCES, key, under
from pytest_spokenbench.benchmarks.xmod.imported import imported_run
from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.records import CORRECTED, Aggregate, Signature
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.files.hub import download_files
from pytest_spokenbench.files.receipts import write_archive_receipts, write_receipt
from pytest_spokenbench.files.unpack import fill_once, listing, unzip
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.runs.summary import Summary

_HANDFUL = 30
_ARROWS = {direction: "→".join(modality[0].upper() for modality in direction.split("_")) for direction in DIRECTIONS}
_CREDIT = "XModBench, ICLR 2026 (Wang et al., arXiv 2510.15148; MIT)"
_PROTOCOL = (
    "Written replies on the full set, right only if they were the bare letter, some after a second model had picked "
    "it out. Failed calls were left out, and models were asked different subsets."
)
_REPOSITORY = "RyanWW/XModBench"


class XModBench(Benchmark):
    name = "xmod"
    title = "XModBench"
    markers = frozenset({*FAMILIES, *DIRECTIONS, STEREO, LITE})
    layout = "data/audio_text.jsonl and its like, data_lite/a2t.jsonl, or tasks/01_perception/"
    measures_speech = False
    lists_datasets = False

    load = staticmethod(loader.load)
    extra_statistics = staticmethod(figures.extra_statistics)
    import_results = staticmethod(imported_run)

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        edition = {"edition": dataset.tags["edition"]} if "edition" in dataset.tags else {}
        return {"extractor": EXTRACTOR, "rules": answers.VERSION, **edition}

    async def score(self, response: Response, context: ScoringContext) -> Score:
        return answers.score(response.sample, response.transcript)

    def measures_error_rate(self, dataset: Dataset) -> bool:
        """False, since a "B" heard as "Bee" is the same answer but an error rate of 100%."""
        return False

    def asks_about_sound(self, dataset: Dataset) -> bool:
        return True

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        return figures.aggregates({Cell.of(dataset.key) for dataset in present})

    def extra_keys(self, present: Sequence[Dataset]) -> Iterable[str]:
        """The agreement and `answered` keys. The `all_rows` ones are left out, since only an imported run has them."""
        own = [key(family, name) for family in ("", *FAMILIES) for name in ("consistency", "all_six")]
        return [*own, *(under(ANSWERED, name) for name in (*own, *(each.key for each in self.aggregates(present))))]

    def notes(self, summary: Summary) -> Iterable[str]:
        cells = {name: each for name, each in summary.datasets.items() if name.startswith("xmod/")}
        scored = {name: each for name, each in cells.items() if each.score is not None}
        if not any("scoring" in each.signature for each in cells.values()):  # An import gives its own reason.
            yield from custom_note(summary, self.title, SIZES)
        if any(each.signature.get("edition") == LITE for each in scored.values()):
            yield "XModBench Lite: do not rank it beside the paper's figures, which are on the full set."
        thin = sorted((each.scored, name) for name, each in scored.items() if each.source != "starter")
        if named := [f"{name} ({replies})" for replies, name in thin if replies < _HANDFUL]:
            yield (
                f"Too few replies to trust (under {_HANDFUL}) in {counted(len(named), 'XModBench cell')}, which weigh "
                f"as much as any other: {listed(named, 5)}."
            )
        for name, status in ((ALL_ROWS, "unscored"), (ANSWERED, "failed")):
            own, other = (summary.aggregates.get(key(each, "overall")) for each in ("", name))
            if own and other and (failed := sum(getattr(each, status) for each in cells.values())):
                answered, all_rows = (own, other) if name == ALL_ROWS else (other, own)
                yield (
                    f"XModBench overall is {answered.score:.2f} with {counted(failed, 'failed call')} left out, as in "
                    f"the paper, and {all_rows.score:.2f} with every question counted. See {key(name, 'overall')}."
                )
        subtasks = {frozenset(c.subtask for c in map(Cell.of, scored) if c.direction == each) for each in DIRECTIONS}
        if len(subtasks - {frozenset()}) > 1 and any(key(name) in summary.aggregates for name in DIFFERENCES):
            yield (
                "XModBench's directions have scores in different subtasks here, so consistency, disparity and "
                "imbalance partly compare subtasks."
            )

    def model_notes(self, selected: Sequence[Dataset], model: ModelCapabilities) -> Iterable[str]:
        if model.input_channels == 1 and any(STEREO in dataset.tags.values() for dataset in selected):
            yield (
                "The model takes one channel, so the stereo questions were mixed down and lost their left and right. "
                "Expect chance on them, or leave them out with -m 'not stereo'."
            )

    def grids(self, summary: Summary) -> Iterable[Grid]:
        families = [family for family in (*FAMILIES, "") if key(family) in summary.aggregates]
        if not families:
            return
        guides = [("chance", [100 / len(LETTERS)] * (len(DIRECTIONS) + 1))]
        if is_full_set(summary) and not any(CORRECTED in summary.datasets[name].flags for name in SIZES):
            guides.append(("humans (paper)", [float(_published()["Human"][name]) for name in (*DIRECTIONS, "overall")]))
        yield Grid(
            "XModBench by family and direction (A audio, T text, V vision)",
            (*_ARROWS.values(), "Overall"),
            [(family or "all", [key(family, direction) for direction in (*DIRECTIONS, "")]) for family in families],
            heat=True,
            guides=guides,
        )
        if key("consistency") in summary.aggregates:
            yield Grid(
                "XModBench across the six directions",
                ("Accuracy", "Consistency (SD; lower is better)", "Right in all six"),
                [(each or "all", [key(each, name) for name in ("", "consistency", "all_six")]) for each in families],
            )
        if rows := [(_difference_label(name), [key(name)]) for name in DIFFERENCES if key(name) in summary.aggregates]:
            yield Grid("XModBench disparity and imbalance (0 is even)", ("Points",), rows)

    def radars(self, summary: Summary) -> Iterable[Radar]:
        yield Radar("XModBench by family", [(family, key(family)) for family in FAMILIES])
        yield Radar("XModBench by direction", [(each.replace("_", " → "), key(each)) for each in DIRECTIONS])

    def leaderboards(self) -> Iterable[Leaderboard]:
        labels = {"overall": "Overall", "consistency": "SD"} | _ARROWS | {each: each.title() for each in FAMILIES}
        rows = [(model, [float(row[n]) if row[n] else None for n in labels]) for model, row in _published().items()]
        columns = [(label, key(name)) for name, label in labels.items()]
        yield Leaderboard(self.title, columns, rows, _CREDIT, _PROTOCOL, SIZES)

    def download(self, folder: Path, *, small: bool) -> Path:
        """Download the questions of one edition, and the media.

        Both editions draw on one archive of media, which is not needed again once it is unpacked.
        """

        def fetch_media(draft: Path) -> None:
            (archive,) = download_files(_REPOSITORY, ["Data.zip"], folder)
            unzip(archive, draft)
            write_archive_receipts(draft, listing(archive), [PurePosixPath(loader.MEDIA_FOLDER)])

        root = fill_once(folder / "XModBench", fetch_media)
        questions = "data_lite" if small else "data"
        write_receipt(root / questions, download_files(_REPOSITORY, [f"{questions}/*.jsonl"], root))
        return root / questions


def _difference_label(name: str) -> str:
    kind, _, modalities = name.partition("/")
    if kind == "disparity":
        return modalities.replace("_", " − ")
    return " − ".join(_ARROWS[direction] for (direction,) in DIFFERENCES[name])


@cache
def _published() -> dict[str, dict[str, str]]:
    """The paper's main table, by model."""
    with Path(__file__).with_name("published.csv").open(encoding="utf-8", newline="") as file:
        return {row["model"]: row for row in csv.DictReader(file)}


def is_full_set(summary: Summary) -> bool:
    """Whether the run answered every question of the full official data."""
    return all(
        (stat := summary.datasets.get(key))
        and stat.source == "official"
        and stat.scored + stat.failed == stat.size in sizes
        for key, sizes in SIZES.items()
    )
