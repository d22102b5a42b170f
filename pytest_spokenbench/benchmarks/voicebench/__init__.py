"""VoiceBench (arXiv 2410.17196): knowledge, reasoning, instructions and safety, asked aloud in English."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

import pytest_spokenbench as sb
from pytest_spokenbench.benchmarks.voicebench import catalogue, loader, outputs, overall, rules


class VoiceBench(sb.Benchmark):
    name = "voicebench"
    title = "VoiceBench"
    version = "1"
    layout = "<subset>/<split>-*.parquet with the column prompt"
    rubrics = tuple(rules.RUBRICS.values())
    markers = frozenset({"en"})
    published_on_text = True
    downloadable = tuple(subset.dataset for subset in catalogue.SUBSETS)

    def load(self, path: Path) -> Iterable[sb.Sample]:
        return loader.load(path)

    def scorers(self, dataset: sb.Dataset) -> Iterable[sb.Rubric | Callable[..., object] | str]:
        return rules.scorers(dataset.mode)

    async def score(self, response: sb.Response, context: sb.ScoringContext) -> sb.Score:
        return await rules.score(response, context)

    def aggregates(self, present: Sequence[sb.Dataset]) -> Iterable[sb.Aggregate]:
        return overall.aggregates([dataset.key for dataset in present])

    def parts(self, dataset: sb.Dataset, records: Sequence[sb.Record]) -> Iterable[tuple[str, sb.Record, float]]:
        if dataset.mode == "instructions":
            return overall.instruction_shares(records)
        return [(tag, record, record.score or 0.0) for record in records for tag in record.tags]

    def leaderboards(self) -> Iterable[sb.Leaderboard]:
        return [overall.leaderboard()]

    def notes(self, summary: sb.Summary) -> Iterator[str]:
        yield from super().notes(summary)
        ifeval = summary.datasets.get("voicebench/ifeval")
        if ifeval and ifeval.signature.get("output") == "speech" and ifeval.flags.get("written"):
            yield "voicebench/ifeval is scored on the model's written text, since most of its checks cannot be heard."

    def reply_language(self, dataset: sb.Dataset) -> str | None:
        """The dataset's language, or None for IFEval, in which some instructions ask for another."""
        return None if dataset.mode == "instructions" else dataset.language

    def is_open_ended(self, dataset: sb.Dataset) -> bool:
        return dataset.mode == "open"

    def read_outputs(self, path: Path, samples: Sequence[sb.Sample], model: str | None) -> sb.Replay | None:
        return outputs.read_outputs(path, samples, model)

    def download_datasets(self, folder: Path, datasets: Sequence[sb.Dataset]) -> Path:
        for subset in (each for each in catalogue.SUBSETS if each.dataset in datasets):
            pattern = "*.parquet" if subset.config == "mmsu" else f"{subset.split}-*.parquet"
            sb.download_dataset("hlt-lab/voicebench", [pattern], folder, within=subset.config)
        return folder
