"""URO-Bench (arXiv 2502.17810): understanding, reasoning and oral conversation, in English and Chinese."""

import csv
import itertools
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import MappingProxyType

from pytest_spokenbench.benchmarks.base import Benchmark, rule_versions
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.evidence import custom_note
from pytest_spokenbench.benchmarks.multiple_choice import questions
from pytest_spokenbench.benchmarks.tables import Grid, Leaderboard, Radar
from pytest_spokenbench.benchmarks.uro import catalogue, loader, outputs, rules
from pytest_spokenbench.benchmarks.uro.catalogue import CAPABILITIES, DATASETS, LANGUAGES, SIZES, TRACKS
from pytest_spokenbench.core.records import Aggregate, Signature
from pytest_spokenbench.core.responses import Replay, Response
from pytest_spokenbench.core.samples import Dataset, Sample
from pytest_spokenbench.files.hub import download_files
from pytest_spokenbench.files.receipts import write_archive_receipts
from pytest_spokenbench.files.unpack import fill_once, listing, unzip
from pytest_spokenbench.runs.summary import Summary

_FULL_SIZES = {key: (size, catalogue.LATER_SIZES[key]) for key, size in SIZES.items()}
_LANGUAGE_TITLES = {"en": "English", "zh": "Chinese"}


class UroBench(Benchmark):
    name = "uro"
    title = "URO-Bench"
    markers = frozenset({*TRACKS, *LANGUAGES, *CAPABILITIES})
    layout = "<Subset>/test.jsonl, test.csv, test.xlsx or test-*.parquet, or a metadata.csv with a dataset.json"
    rubrics = tuple(rules.RUBRICS.values())
    presets = MappingProxyType({"paper": rules.PAPER})

    load = staticmethod(loader.load)

    async def signature(self, dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
        if dataset.mode == questions.MODE:
            return {"rules": rule_versions(questions.SCORERS)}
        return await rules.signature(dataset, context, spoken=spoken)

    async def score(self, response: Response, context: ScoringContext) -> Score:
        if response.sample.dataset.mode == questions.MODE:
            return questions.score(response)
        return await rules.score(response, context)

    def aggregates(self, present: Sequence[Dataset]) -> Iterable[Aggregate]:
        keys = [dataset.key for dataset in present]
        for capability, track, language in itertools.product(("", *CAPABILITIES), ("", *TRACKS), ("", *LANGUAGES)):
            facets = {track, language, capability} - {""}
            members = [key for key, dataset in DATASETS.items() if facets <= set(dataset.tags.values())]
            headline = not capability and (bool(track) or not language)
            yield Aggregate.mean(_key(track, language, capability), members, keys, has_metrics=headline)

    def grids(self, summary: Summary) -> Iterable[Grid]:
        groups = [(track, language) for track in TRACKS for language in (*LANGUAGES, "")] + [("", "")]
        rows = [
            (" ".join(filter(None, group)) or "all", [_key(*group, capability) for capability in (*CAPABILITIES, "")])
            for group in groups
            if _key(*group) in summary.aggregates
        ]
        if rows:
            yield Grid("URO-Bench by track and capability", (*map(str.capitalize, CAPABILITIES), "Overall"), rows)

    def radars(self, summary: Summary) -> Iterable[Radar]:
        for language, title in _LANGUAGE_TITLES.items():
            if _key(language) in summary.aggregates:
                axes = [(f"{track} {able}", _key(track, language, able)) for track in TRACKS for able in CAPABILITIES]
                yield Radar(f"URO-Bench, {title}", axes)

    def leaderboards(self) -> Iterable[Leaderboard]:
        for track, language in itertools.product(TRACKS, LANGUAGES):
            board = f"{track}-{language}"
            rows = _published(board)
            _, *names = rows[0]
            rows += [{"model": f"{row['model']} †", "Overall": row[board]} for row in _published("later")]
            rows.sort(key=lambda row: -float(row["Overall"]))
            columns = [(name, _key(track, language) if name == "Overall" else f"uro/{name}") for name in names]
            yield Leaderboard(
                f"URO-Bench {track} track, {_LANGUAGE_TITLES[language]}",
                columns,
                [(row["model"], [float(row[name]) if row.get(name) else None for name in names]) for row in rows],
                "URO-Bench leaderboard, August 2025 (Yan et al., arXiv 2502.17810; MIT). Rows marked † are overall "
                "scores that the makers of Step-Audio 2 measured later (stepfun-ai/Step-Audio2)",
                "Transcribed by Whisper large-v3 (Chinese: Paraformer) and judged by gpt-4o-mini with the authors' "
                "prompts, three votes at temperature 0.5, with a failed judge call counted as 0. Speech quality is "
                "UTMOS.",
                _FULL_SIZES,
            )

    def notes(self, summary: Summary) -> Iterable[str]:
        yield from custom_note(summary, self.title, _FULL_SIZES)
        official = {key: stat.size for key, stat in summary.datasets.items() if stat.source == "official"}
        if any(official.get(key) == catalogue.MINI_SIZE < full for key, full in SIZES.items()):
            yield "URO-Bench mini: do not rank it beside the published figures, which are on the full set."

    def reply_language(self, dataset: Dataset) -> str | None:
        mixed = dataset.mode == "ml" or dataset.key.startswith("uro/CodeSwitching-")
        return None if mixed else dataset.language or None

    def measures_error_rate(self, dataset: Dataset) -> bool:
        return dataset.mode not in ("ml", questions.MODE)

    def text_may_be_spoken(self, dataset: Dataset) -> bool:
        return dataset.mode == questions.MODE

    def asks_about_sound(self, dataset: Dataset) -> bool:
        return dataset.mode in ("ue", "sa") or dataset.key.startswith(("uro/ClothoEval-", "uro/MuChoEval-"))

    def is_open_ended(self, dataset: Dataset) -> bool:
        return dataset.mode in ("open", "semi-open", "multi")

    def scores_wordless_sound(self, dataset: Dataset) -> bool:
        return dataset.mode == "srt"

    def read_outputs(self, path: Path, samples: Sequence[Sample], model: str | None) -> Replay | None:
        return outputs.read_outputs(path, samples) if path.is_dir() and model is None else None

    def download(self, folder: Path, *, small: bool) -> Path:
        packed = "URO-Bench-mini.zip" if small else "URO-Bench-data.zip"
        (archive,) = download_files("Honggao/URO-Bench", [packed], folder)
        root = fill_once(folder / ("mini" if small else "full"), lambda draft: unzip(archive, draft))
        # Each dataset's folder gets a receipt, so that it is still official when it is copied alone.
        files = listing(archive)
        write_archive_receipts(root, files, {name.parent for name in files if catalogue.official(name.parent.name)})
        return root


def _published(name: str) -> list[dict[str, str]]:
    with Path(__file__).with_name("published").joinpath(f"{name}.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _key(*facets: str) -> str:
    return "uro/" + ("/".join(filter(None, facets)) or "overall")
