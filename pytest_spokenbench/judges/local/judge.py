"""Sends each case to the rules of its rubric."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Exchange, Usage, Verdict
from pytest_spokenbench.judges.local import answers, dialogues, grades
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.measure.text_models import KIND, LANGUAGES, MEANING
from pytest_spokenbench.text.tokens import abridged

# Raise it with any change to the rules that can move a score.
_VERSION = "local/1"

_RULES: dict[str, Callable[[Case, TextModels], Awaitable[Verdict]]] = {
    "qa": answers.correctness,
    "open": grades.helpfulness,
    "semi-open": grades.helpfulness,
    "gs": grades.style,
    "ue": grades.empathy,
    "sf": grades.safety,
    "ml": grades.language,
    "multi": dialogues.rounds,
    "sa": dialogues.speaker,
    "criteria": dialogues.criteria,
    "battle": dialogues.battle,
}
_DECIDED = ("qa", "ml")


class LocalJudge:
    name = "local"

    def __init__(self, measurements: MeasurementClient) -> None:
        self.usage = Usage()
        self._measurements = measurements
        self._models = TextModels(measurements)

    async def signature(self, rubric: str) -> dict[str, str]:
        model = await self._measurements.model_name(KIND, LANGUAGES if rubric == "ml" else MEANING)
        return {"judge": f"{_VERSION}+{model.rpartition('/')[2]}", "rubric": rubric}

    async def check(self) -> None:
        """There is no key or model id to get wrong."""

    async def judge(self, case: Case) -> Verdict:
        if case.rubric == "srt":
            raise Unscored("the local judge cannot hear singing or reciting: pass --audio-judge=SPEC")
        if case.rubric not in _RULES:
            raise Unscored(f"the local judge has no rules for the rubric {case.rubric!r}: pass --judge=SPEC")
        case = replace(case, exchanges=_abridged(case.exchanges), rival=_abridged(case.rival))
        if any(char.isalnum() for exchange in (*case.exchanges, *case.rival) for char in exchange.reply):
            verdict = await _RULES[case.rubric](case, self._models)
        elif case.rubric == "battle":
            verdict = Verdict(50.0, "Neither side said anything.")
        else:
            unmet = dict.fromkeys(case.criteria, 0.0)
            verdict = Verdict(0.0, "The reply has no words.", criteria=unmet, unparsed=case.rubric == "qa")
        return replace(verdict, votes=(verdict.score,), estimate=case.rubric not in _DECIDED)

    async def close(self) -> None:
        """The models belong to the engine."""


def _abridged(exchanges: tuple[Exchange, ...]) -> tuple[Exchange, ...]:
    return tuple(replace(exchange, reply=abridged(exchange.reply)) for exchange in exchanges)
