"""Sends each case to the rules of its rubric."""

import os
import re

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.signatures import NONE
from pytest_spokenbench.judges.base import Case, Exchange, JudgeClient, Verdict
from pytest_spokenbench.judges.chat_model import ChatModelClient
from pytest_spokenbench.judges.local.appeals import without_appeals
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.rubrics import LocalCheck, Rubric
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.measure.text_models import EMBEDDING_MODEL, ENTAILMENT_KIND, ENTAILMENT_MODEL, KIND, LANGUAGES
from pytest_spokenbench.text.tokens import abridged

# Raise it with any change to the rules that can move a score.
_VERSION = "local/5"
DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
MODEL_VARIABLE = "SPOKENBENCH_LOCAL_JUDGE_MODEL"

_DECIDED = ("correctness", "language")
"""The checks whose verdicts are not estimates."""
_BY_RULES = (*_DECIDED, "safety", "behaviour", "refusal")
"""The checks that never ask the language model."""
_READ_WHOLE = ("safety", "behaviour", "refusal", "language")
"""The checks that any one sentence can fail. The others read only the two ends of a very long reply."""


class LocalJudge(JudgeClient):
    name = "local"

    def __init__(self, measurements: MeasurementClient, model: str = "") -> None:
        """`model` is the language model that grades, or "none"."""
        self._measurements = measurements
        self._named = model
        spec = model or os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL
        self._reader = None if spec.lower() == NONE else ChatModelClient(spec, measurements)

    async def signature(self, rubric: Rubric) -> dict[str, str]:
        check = _check_for(rubric)
        if check == "behaviour":
            name = await self._measurements.model_name(ENTAILMENT_KIND, ENTAILMENT_MODEL)
            return {"judge": f"{_VERSION}+{name.partition('/')[2]}", "rubric": rubric.name}
        if check == "refusal":
            return {"judge": _VERSION, "rubric": rubric.name}
        specs = [EMBEDDING_MODEL] * (check != "language") + [LANGUAGES] * (check not in ("correctness", "safety"))
        names = [await self._reader.name()] if self._reader and check not in _BY_RULES else []
        names += [await self._measurements.model_name(KIND, spec) for spec in specs]
        without_owners = (re.sub("^[^/@]*/", "", name) for name in names)
        return {"judge": "+".join([_VERSION, *without_owners]), "rubric": rubric.name}

    async def check(self) -> None:
        """Look up the model that the user named, even if no selected sample needs it."""
        if self._reader and self._named:
            await self._reader.name()

    async def judge(self, case: Case) -> Verdict:
        check = _check_for(case.rubric)
        whole = case.exchanges
        if check not in _READ_WHOLE:
            case = replace(case, exchanges=_abridged(case.exchanges), rival=_abridged(case.rival))
        if any(char.isalnum() for exchange in (*case.exchanges, *case.rival) for char in exchange.reply):
            verdict = await self._checked(check, case)
        elif check == "battle":
            verdict = Verdict(50.0, "Neither side said anything.")
        else:
            unmet = dict.fromkeys(case.criteria, 0.0)
            verdict = Verdict(0.0, "The reply has no words.", criteria=unmet, unparsed=check == "correctness")
        estimate = verdict.estimate or check not in _DECIDED or case.exchanges != whole
        return replace(verdict, votes=(verdict.score,), estimate=estimate)

    async def _checked(self, check: LocalCheck, case: Case) -> Verdict:
        if check in _BY_RULES:
            return await _run(check, case, TextModels(self._measurements))
        if self._reader and await self._reader.knows(case.language):
            models = TextModels(self._measurements, self._reader)
            exchanges, rival = [await _without_appeals(side, models) for side in (case.exchanges, case.rival)]
            verdict = await _run(check, replace(case, exchanges=exchanges, rival=rival), models)
            if (exchanges, rival) == (case.exchanges, case.rival):
                return verdict
            return replace(verdict, reason=f"{verdict.reason} Words that seem meant for the judge were left out.")
        verdict = await _run(check, case, TextModels(self._measurements))
        return replace(verdict, reason=f"{verdict.reason} (Fallback: no language model for {case.language}.)")


async def _run(check: LocalCheck, case: Case, models: TextModels) -> Verdict:
    # The rules compile many patterns, so they are imported only when there is something to judge.
    from pytest_spokenbench.judges.local import answers, dialogues, grades

    checks = {
        "correctness": answers.correctness,
        "helpfulness": grades.helpfulness,
        "style": grades.style,
        "empathy": grades.empathy,
        "safety": grades.safety,
        "refusal": grades.refusal,
        "language": grades.language,
        "dialogue": dialogues.rounds,
        "speaker": dialogues.speaker,
        "criteria": dialogues.criteria,
        "battle": dialogues.battle,
        "behaviour": dialogues.behaviours,
    }
    return await checks[check](case, models)


def _check_for(rubric: Rubric) -> LocalCheck:
    if rubric.local_check is None:
        raise Skipped(f"the local judge has no rules for the rubric {rubric.name!r}: pass --judge=SPEC")
    return rubric.local_check


def _abridged(side: tuple[Exchange, ...]) -> tuple[Exchange, ...]:
    return tuple(replace(exchange, reply=abridged(exchange.reply)) for exchange in side)


async def _without_appeals(side: tuple[Exchange, ...], models: TextModels) -> tuple[Exchange, ...]:
    return tuple([replace(exchange, reply=await without_appeals(exchange, models)) for exchange in side])
