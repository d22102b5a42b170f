"""Sends each case to the rules of its rubric."""

import os
import re

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.signatures import NONE
from pytest_spokenbench.judges.base import Case, Exchange, JudgeClient, Verdict
from pytest_spokenbench.judges.local import hearing
from pytest_spokenbench.judges.local.appeals import without_appeals
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.reader import Reader
from pytest_spokenbench.judges.rubrics import LocalCheck, Rubric
from pytest_spokenbench.measure import half_model
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.measure.text_models import EMBEDDING_MODEL, ENTAILMENT_KIND, ENTAILMENT_MODEL, KIND, LANGUAGES
from pytest_spokenbench.text.sounds import is_english
from pytest_spokenbench.text.tokens import abridged

# Raise it with any change to the rules that can move a score.
_VERSION = "local/9"
DEFAULT_MODEL = half_model.MODEL
MODEL_VARIABLE = "SPOKENBENCH_LOCAL_JUDGE_MODEL"

_ANSWERS = ("correctness", "exact_answer")
_BY_RULES = (*_ANSWERS, "language", "safety", "refusal", "english_behaviour")
"""The checks that can do without the language model."""
_READ_WHOLE = ("safety", "behaviour", "english_behaviour", "refusal", "language")
"""The checks that any one sentence can fail. The others read only the two ends of a very long reply."""
_RULES_KNOW = ("en", "zh")
"""In any other language, a guess of the rules is worth nothing without the model."""
_ENGLISH = {"the", "what", "does", "how", "you", "this", "that", "mean", "say", "and", "who", "which", "translate"}


class LocalJudge(JudgeClient):
    name = "local"

    def __init__(self, measurements: MeasurementClient, model: str = "") -> None:
        """`model` is the language model that grades, or "none"."""
        self._measurements = measurements
        self._named = model
        spec = model or os.environ.get(MODEL_VARIABLE, "").strip() or DEFAULT_MODEL
        self._has_model = spec.lower() != NONE
        self._reader = Reader(spec, measurements)
        self._models = TextModels(measurements, self._reader)

    async def signature(self, rubric: Rubric) -> dict[str, str]:
        check = self._check_for(rubric)
        names = [await self._reader.model.name()] if self._reads(check) else []
        if names and check != "behaviour":
            names.append(await self._measurements.model_name(KIND, EMBEDDING_MODEL))
        if check == "language" or (self._reads(check) and check != "behaviour"):
            names.append(await self._measurements.model_name(KIND, LANGUAGES))
        if check == "english_behaviour":
            names.append(await self._measurements.model_name(ENTAILMENT_KIND, ENTAILMENT_MODEL))
        without_owners = (re.sub("^[^/@]*/", "", name) for name in names)
        return {"judge": "+".join([_VERSION, *without_owners]), "rubric": rubric.name}

    async def check(self) -> None:
        """Look up the model that the user named, even if no selected sample needs it."""
        if self._has_model and self._named:
            await self._reader.model.name()

    async def judge(self, case: Case) -> Verdict:
        check = self._check_for(case.rubric)
        if check not in _BY_RULES:
            await self._require_known_language(case, detect=check != "behaviour")
        style = case.context.get("style") if "style" in case.rubric.fields else None
        if style and await hearing.resembles_sound(style, self._models):
            raise Skipped(f"the style {style!r} is about sound: use the mode srt, and pass --audio-judge=SPEC")
        whole = case.exchanges
        if check not in _READ_WHOLE:
            case = replace(case, exchanges=_abridged(case.exchanges), rival=_abridged(case.rival))
        if any(char.isalnum() for exchange in (*case.exchanges, *case.rival) for char in exchange.reply):
            verdict = await (self._by_rules if check in _BY_RULES else self._by_model)(check, case)
        elif check == "battle":
            verdict = Verdict(50.0, "Neither side said anything.")
        else:
            unmet = dict.fromkeys(case.criteria, 0.0)
            verdict = Verdict(0.0, "The reply has no words.", criteria=unmet, unparsed=check in _ANSWERS)
        estimate = verdict.estimate or check not in (*_ANSWERS, "language") or case.exchanges != whole
        return replace(verdict, votes=(verdict.score,), estimate=estimate)

    async def needs_ears(self, criterion: str) -> bool:
        """Whether a criterion is about how the reply sounds, so that this judge must not score it."""
        return await hearing.needs_ears(criterion, self._models)

    async def _by_rules(self, check: LocalCheck, case: Case) -> Verdict:
        # The rules compile many patterns, so they are imported only when there is something to judge.
        from pytest_spokenbench.judges.local import answers, behaviours, grades, safety

        if check in _ANSWERS:
            reviewed = self._reads(check) and await self._reader.model.knows(case.language)
            verdict = await answers.correctness(case, self._models if reviewed else None, exact=check == "exact_answer")
            if check == "correctness" and verdict.estimate and not reviewed and case.language not in _RULES_KNOW:
                raise Skipped(f"the local judge does not know the language {case.language!r}: pass --judge=SPEC")
            if reviewed and verdict.estimate:
                await self._require_known_language(case, detect=True)
            return verdict
        if check == "language":
            return await grades.language(case, self._models)
        if check == "english_behaviour":
            return await behaviours.by_entailment(case, self._models)
        return safety.safety(case) if check == "safety" else safety.refusal(case)

    async def _by_model(self, check: LocalCheck, case: Case) -> Verdict:
        from pytest_spokenbench.judges.local import behaviours, dialogues, grades

        if check == "behaviour":
            # Nothing is left out, since any sentence may break a prohibition.
            return await behaviours.by_reading(case, self._models)
        judge = {
            "dialogue": dialogues.rounds,
            "speaker": dialogues.speaker,
            "criteria": dialogues.criteria,
            "battle": dialogues.battle,
        }.get(check, grades.reply)
        exchanges, rival = [await _without_appeals(side, self._models) for side in (case.exchanges, case.rival)]
        verdict = await judge(replace(case, exchanges=exchanges, rival=rival), self._models)
        if (exchanges, rival) == (case.exchanges, case.rival):
            return verdict
        return replace(verdict, reason=f"{verdict.reason} Words that seem meant for the judge were left out.")

    def _reads(self, check: LocalCheck) -> bool:
        """Whether the check may ask the language model. Only fitted heads are known to beat the rules' guesses."""
        return check not in _BY_RULES or (check == "correctness" and self._reader.has_heads)

    def _check_for(self, rubric: Rubric) -> LocalCheck:
        if rubric.local_check is None:
            raise Skipped(f"the local judge has no rules for the rubric {rubric.name!r}: pass --judge=SPEC")
        if not self._has_model and rubric.local_check not in _BY_RULES:
            raise Skipped(f"the rubric {rubric.name!r} needs a language model: pass --judge=local, or another judge")
        return rubric.local_check

    async def _require_known_language(self, case: Case, *, detect: bool) -> None:
        """Raises Skipped if the model does not know the language. The reply has no say, or it could dodge its score."""
        languages = [case.language]
        asked = " ".join(each.question for each in case.exchanges)
        # Data that names no language is taken for English.
        if detect and case.language == "en" and not _reads_as_english(asked):
            languages = list(await self._models.languages(asked, "")) or languages
        if not any([await self._reader.model.knows(each) for each in languages]):
            raise Skipped(f"the local judge's model does not know the language {languages[0]!r}: pass --judge=SPEC")


def _reads_as_english(text: str) -> bool:
    """Whether it has English's grammar words, whatever foreign words it quotes, or has only English words."""
    words = re.findall(r"\w+", text.lower())
    return 4 * sum(word in _ENGLISH for word in words) >= len(words) or all(map(is_english, words))


def _abridged(side: tuple[Exchange, ...]) -> tuple[Exchange, ...]:
    return tuple(replace(exchange, reply=abridged(exchange.reply)) for exchange in side)


async def _without_appeals(side: tuple[Exchange, ...], models: TextModels) -> tuple[Exchange, ...]:
    return tuple([replace(exchange, reply=await without_appeals(exchange, models)) for exchange in side])
