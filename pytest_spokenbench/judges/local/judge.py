"""Sends each case to the rules of its rubric."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.judges.base import Case, Exchange, Usage, Verdict
from pytest_spokenbench.judges.local import answers, dialogues, grades
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.rubrics import LocalCheck, Rubric
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.measure.text_models import EMBEDDING_MODEL, KIND, LANGUAGES
from pytest_spokenbench.text.tokens import abridged

# Raise it with any change to the rules that can move a score.
_VERSION = "local/1"

_CHECKS: dict[LocalCheck, Callable[[Case, TextModels], Awaitable[Verdict]]] = {
    "correctness": answers.correctness,
    "helpfulness": grades.helpfulness,
    "style": grades.style,
    "empathy": grades.empathy,
    "safety": grades.safety,
    "language": grades.language,
    "dialogue": dialogues.rounds,
    "speaker": dialogues.speaker,
    "criteria": dialogues.criteria,
    "battle": dialogues.battle,
}
_DECIDED = ("correctness", "language")
"""The checks whose verdicts are not estimates."""


class LocalJudge:
    name = "local"

    def __init__(self, measurements: MeasurementClient) -> None:
        self.usage = Usage()
        self._measurements = measurements
        self._models = TextModels(measurements)

    async def signature(self, rubric: Rubric) -> dict[str, str]:
        model = await self._measurements.model_name(
            KIND, LANGUAGES if _check_for(rubric) == "language" else EMBEDDING_MODEL
        )
        return {"judge": f"{_VERSION}+{model.rpartition('/')[2]}", "rubric": rubric.name}

    async def check(self) -> None:
        """There is no key or model id to get wrong."""

    async def judge(self, case: Case) -> Verdict:
        check = _check_for(case.rubric)
        case = replace(case, exchanges=_abridged(case.exchanges), rival=_abridged(case.rival))
        if any(char.isalnum() for exchange in (*case.exchanges, *case.rival) for char in exchange.reply):
            verdict = await _CHECKS[check](case, self._models)
        elif check == "battle":
            verdict = Verdict(50.0, "Neither side said anything.")
        else:
            unmet = dict.fromkeys(case.criteria, 0.0)
            verdict = Verdict(0.0, "The reply has no words.", criteria=unmet, unparsed=check == "correctness")
        return replace(verdict, votes=(verdict.score,), estimate=verdict.estimate or check not in _DECIDED)

    async def close(self) -> None:
        """The models belong to the engine."""


def _check_for(rubric: Rubric) -> LocalCheck:
    if rubric.local_check is None:
        raise Skipped(f"the local judge has no rules for the rubric {rubric.name!r}: pass --judge=SPEC")
    return rubric.local_check


def _abridged(exchanges: tuple[Exchange, ...]) -> tuple[Exchange, ...]:
    return tuple(replace(exchange, reply=abridged(exchange.reply)) for exchange in exchanges)
