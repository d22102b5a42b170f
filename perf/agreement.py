"""The default judge's agreement with the unseen half of each labelled set: `python -m perf.agreement FOLDER`.

It is `spokenbench calibrate`, except that the replies to one question share a pass, which takes half the time.
"""

import argparse
import asyncio
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import Any

from perf.head_states import ANSWER_SETS, PAIR_SETS, States, exchange, half, pair_prompts, prompt
from pytest_spokenbench.benchmarks.uro.rules import RUBRICS
from pytest_spokenbench.judges.base import Case
from pytest_spokenbench.judges.calibration import Label, PairLabel, calibrate
from pytest_spokenbench.judges.local import LocalJudge
from pytest_spokenbench.judges.local.answers import check_answer
from pytest_spokenbench.judges.local.reader import GOOD, RIGHT, SPECIFIC
from pytest_spokenbench.measure import half_model, text_models
from pytest_spokenbench.measure.base import MeasuringModel, Request


class StoredStates:
    """A measurement client that runs in this process, and takes the language model's states from the store."""

    def __init__(self) -> None:
        self.states = States()

    async def measure(self, kind: str, spec: str, request: Request) -> Any:
        if kind != half_model.KIND:
            return _loaded(spec).measure([request])[0]
        found = self.states.of([(request["body"], question) for question in request["questions"]])
        return {"probabilities": half_model.read_states(found, request["heads"]), "parameters": 0}

    async def model_name(self, kind: str, spec: str) -> str:
        return spec


@cache
def _loaded(spec: str) -> MeasuringModel:
    model = text_models.build(spec)
    model.load()
    return model


async def _row(name: str, rows: list[Label | PairLabel], judge: LocalJudge) -> str:
    result = await calibrate(rows, judge)
    low, high = result.accuracy_ci95
    decided = f"{result.decided.share:.1%} | {result.decided.accuracy:.1%}" if result.decided.accuracy else " | "
    agreement = f"{result.accuracy:.1%} ({100 * low:.1f} to {100 * high:.1f})"
    (trivial,) = result.baselines.values()
    count = len(rows) - result.counts.unscored
    return f"| {name} | {count:,} | {agreement} | {result.kappa:.2f} | {decided} | {trivial:.1%} |"


async def _as_checkpoints(rows: list[PairLabel], judge: LocalJudge) -> str:
    """The preferred replies as one checkpoint's, and the others as another's."""

    async def grades(preferred: bool) -> list[float]:
        replies = [exchange(row, row.reply if row.correct == preferred else row.rival) for row in rows]
        return [(await judge.judge(Case(RUBRICS["open"], (each,), "en"))).score for each in replies]

    sides = {"Preferred": await grades(True), "Others": await grades(False)}
    return " ".join(
        f"{name}: {fmean(side):.1f}, and {fmean(grade >= 95 for grade in side):.1%} get 95 or more."
        for name, side in sides.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m perf.agreement", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=(*ANSWER_SETS, "gsm8k", *PAIR_SETS), action="append")
    options = parser.parse_args()
    client: Any = StoredStates()
    judge = LocalJudge(client, half_model.MODEL)
    print("| Labels | Rows | Agreement (95% interval) | Kappa | Decided | Agreement when decided | Trivial rule |")
    for name in options.only or (*ANSWER_SETS, "gsm8k", *PAIR_SETS):
        rows = half(options.folder, name, unseen=True)
        pairs = [row for row in rows if isinstance(row, PairLabel)]
        answers = [exchange(row) for row in rows if isinstance(row, Label)]
        unsure = [each for each in answers if not ((check := check_answer(each)).sure or check.final)]
        client.states.compute([prompt(each, RIGHT) for each in unsure])
        client.states.compute(
            [each for row in pairs for asked in (GOOD, SPECIFIC) for each in pair_prompts(row, asked)]
        )
        print(asyncio.run(_row(name, rows, judge)), flush=True)
        if name == PAIR_SETS[0]:
            print(asyncio.run(_as_checkpoints(pairs, judge)), flush=True)


if __name__ == "__main__":
    main()
