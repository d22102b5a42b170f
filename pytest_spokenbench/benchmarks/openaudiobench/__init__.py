"""OpenAudioBench (Baichuan): three sets of spoken trivia, open requests, and reasoning questions in Chinese."""

import ast
import contextlib
import re
import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import pytest_spokenbench as sb

_RECORDING = "audio_filename"


class QuestionSet(NamedTuple):
    name: str
    title: str
    mode: str
    language: str
    size: int
    question: str
    answers: str = ""
    separator: str = ""

    @property
    def dataset(self) -> sb.Dataset:
        return sb.Dataset(f"openaudiobench/{self.name}", self.mode, self.language, {"language": self.language})


_LISTED = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text("utf-8"))
SETS = {name: QuestionSet(name, **facts) for name, facts in _LISTED.items()}
_FOLDER = Path(__file__).with_name("rubrics")
_RUBRICS = {
    "fact": sb.Rubric.from_file(
        _FOLDER / "openaudiobench-fact.txt", form="yes_no", fields=("references",), local_check="correctness"
    ),
    "open": sb.Rubric.from_file(_FOLDER / "openaudiobench-open.txt", local_check="helpfulness"),
    "reasoning": sb.Rubric.from_file(
        _FOLDER / "openaudiobench-reasoning.txt", fields=("references",), local_check="correctness"
    ),
}
_KEYS = [each.dataset.key for each in SETS.values()]
_PUBLISHED = {
    "LongCat-Flash-Omni": [83.33, 76.00, 86.20, 75.43, 79.71],
    "Kimi-Audio": [79.33, 70.20, 62.10, 75.73, 58.02],
}


class OpenAudioBench(sb.Benchmark):
    name = "openaudiobench"
    title = "OpenAudioBench"
    version = "1"
    layout = "eval_datas/<set>/<set>.csv with the column audio_filename"
    rubrics = tuple(_RUBRICS.values())
    markers = frozenset({"en", "zh"})
    published_on_text = True
    downloadable = tuple(each.dataset for each in SETS.values())

    def load(self, path: Path) -> Iterable[sb.Sample]:
        tables = sb.find_tables(path, "*.[ct]sv", _RECORDING)
        for name, each in SETS.items():
            for table in (table for table in tables if table.stem.lower() == name):
                samples = [_sample(each, n, row) for n, row in enumerate(sb.read_table(table, _RECORDING), 1)]
                if not samples:
                    raise sb.InputError(f"{table}: has no rows. Download it again, or remove it.")
                yield from sb.with_source(samples, [table], each.size)

    def scorers(self, dataset: sb.Dataset) -> Iterable[sb.Rubric]:
        return [_RUBRICS[dataset.mode]]

    async def score(self, response: sb.Response, context: sb.ScoringContext) -> sb.Score:
        return await context.grade(response, _RUBRICS[response.sample.dataset.mode])

    def aggregates(self, present: Sequence[sb.Dataset]) -> Iterable[sb.Aggregate]:
        """The mean of the five sets, for the gate. The authors give no such score, so it has no leaderboard column."""
        yield sb.Aggregate.mean("openaudiobench/overall", _KEYS, [each.key for each in present], has_metrics=True)

    def leaderboards(self) -> Iterable[sb.Leaderboard]:
        yield sb.Leaderboard(
            self.title,
            [(each.title, each.dataset.key) for each in SETS.values()],
            list(_PUBLISHED.items()),
            "Each model's own report",
            "Of the written text, judged by a language model with the authors' prompts, with unparsed verdicts left "
            "out. AlpacaEval is 10 times a grade from 1 to 10, where ours is 20 times a grade from 1 to 5.",
            sizes={each.dataset.key: (each.size,) for each in SETS.values()},
        )

    def is_open_ended(self, dataset: sb.Dataset) -> bool:
        return dataset.mode == "open"

    def download_datasets(self, folder: Path, datasets: Sequence[sb.Dataset]) -> Path:
        for name in (each.name for each in SETS.values() if each.dataset in datasets):
            patterns = [f"{name}.csv", "audios/*"]
            sb.download_dataset("baichuan-inc/OpenAudioBench", patterns, folder, within=f"eval_datas/{name}")
        return folder


def _sample(questions: QuestionSet, number: int, row: sb.Row) -> sb.Sample:
    references = _answers(row, questions) if questions.answers else ()
    turn = sb.Turn((sb.Input("audio", row.media(_RECORDING, "audios")),), row.text(questions.question), references)
    return sb.Sample(f"{questions.dataset.key}/{number}", questions.dataset, (turn,))


def _answers(row: sb.Row, questions: QuestionSet) -> tuple[str, ...]:
    main = row.text("answer_normalized_value", required=False)
    cell = row.text(questions.answers, required=not main)
    listed = _split(cell, questions.separator) if questions.separator else [cell]
    if not (answers := tuple(dict.fromkeys(filter(None, map(str.strip, [main, *listed]))))):
        raise sb.InputError(f"{row.place}: {questions.answers} lists no answer. Fill it in, or remove the row.")
    return answers


def _split(cell: str, separator: str) -> list[str]:
    """Split a cell into its answers, at the separator or as a list of quoted texts.

    A data frame writes a list as Python does, and an array in the same way but without commas.
    """
    if cell.startswith("[") and re.match(r"""\[\s*["'\]]""", cell) and cell.endswith("]"):
        with contextlib.suppress(ValueError, SyntaxError):
            return [ast.literal_eval(each) for each in re.findall(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", cell)]
    return cell.split(separator)
