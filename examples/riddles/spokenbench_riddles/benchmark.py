"""Spoken riddles, graded on whether the reply solves them and gets to the point."""

import csv
from collections.abc import Iterator
from pathlib import Path

import pytest_spokenbench as sb

HERE = Path(__file__).parent
SOLVED = sb.Rubric.from_file(HERE / "solved.txt", fields=("references",))


class Riddles(sb.Benchmark):
    name = "riddles"
    title = "Riddles"
    version = "1"
    layout = "riddles.csv with the columns id, level, riddle and answer, beside <id>.ogg"
    starter = HERE / "starter"
    rubrics = (SOLVED,)

    def load(self, path: Path) -> Iterator[sb.Sample]:
        if not (path / "riddles.csv").is_file():
            return
        with (path / "riddles.csv").open(encoding="utf-8-sig", newline="") as file:
            for row in csv.DictReader(file):
                dataset = sb.Dataset(f"riddles/{row['level']}", language="en")
                recording = sb.Input("audio", str(path / f"{row['id']}.ogg"))
                turn = sb.Turn((recording,), question=row["riddle"], references=(row["answer"],))
                yield sb.Sample(f"{dataset.key}/{row['id']}", dataset, (turn,))

    async def score(self, response: sb.Response, context: sb.ScoringContext) -> sb.Score:
        return await context.grade(response, SOLVED)
