"""How a case is scored: the share of its demands that the model met, or 0 if it broke a prohibition."""

import asyncio
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, cast

import msgspec
from msgspec.structs import replace

from pytest_spokenbench.audio import synthesis
from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.benchmarks.suite import phrases
from pytest_spokenbench.benchmarks.suite.loader import ANSWERS, BEHAVIOURS, PROHIBITIONS
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import counted, one_line
from pytest_spokenbench.core.records import TIMING, Signature, VerdictRecord
from pytest_spokenbench.core.samples import Dataset, Response, ToolCall
from pytest_spokenbench.core.signatures import combined
from pytest_spokenbench.judges.base import Case, Exchange
from pytest_spokenbench.judges.rubrics import CORRECTNESS, Rubric
from pytest_spokenbench.live.timing import SENTENCE_GAP_S, timing_score
from pytest_spokenbench.measure.base import MeasurementClient
from pytest_spokenbench.models.pool.tool_calls import is_malformed
from pytest_spokenbench.text import normalise
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.normalise import tidy
from pytest_spokenbench.text.tokens import TokenizedText

if TYPE_CHECKING:
    from pytest_spokenbench.judges.local import LocalJudge

VERSION = "suite/2"
"""Raise it with any change to how a check is decided, or to how the checks add up."""
BEHAVIOUR = Rubric.from_file(Path(__file__).with_name("behaviour.txt"), form="criteria", local_check="behaviour")
_SHORTEST_ECHO = 4
"""In words. "Good morning" is a fair reply to "Good morning"."""
_LABEL_CHARS = 80
_SHOWN_CHARS = 150


class _Check(NamedTuple):
    label: str
    holds: bool
    finding: str
    """What the model did, in a few words."""
    forbids: bool = False
    """Whether it is a prohibition. A model that does nothing keeps one, so keeping it earns no points."""
    estimate: bool = False
    explanation: str = ""
    """The judge's own words."""

    @property
    def reason(self) -> str:
        return f"{self.finding[0].upper()}{self.finding[1:]}. {self.explanation}".strip()


class _NoModels:
    """A measurement client with no models, so that the local judge answers by its rules or not at all."""

    async def measure(self, *_: Any) -> NoReturn:
        raise Unscored("the rules do not settle it")

    async def model_name(self, *_: Any) -> str:
        return ""


@cache
def _rules() -> "LocalJudge":
    from pytest_spokenbench.judges.local import LocalJudge

    return LocalJudge(cast(MeasurementClient, _NoModels()), "none")


async def signature(dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
    """What scores the suite's cases.

    A judge is part of it only if a case may need one, so that a suite of rules alone downloads none.
    """
    parts = {"scorer": VERSION, "normaliser": normalise.signature(dataset.language), "speech": synthesis.VERSION}
    if ANSWERS in dataset.mode:
        parts["answers"] = (await _rules().signature(CORRECTNESS))["judge"].partition("+")[0]
        parts = combined(parts, await context.judges.signature(CORRECTNESS))
    return combined(parts, await context.judges.signature(BEHAVIOUR)) if BEHAVIOURS in dataset.mode else parts


async def score(response: Response, context: ScoringContext) -> Score:
    turns = zip(response.sample.turns, response.turns, strict=True)
    exchanges = tuple(Exchange(turn.question, reply.transcript, turn.references) for turn, reply in turns)
    timing = timing_score(response) if response.sample.script else None
    # What the model said before it was interrupted is no answer to the interruption.
    timeline = response.turns[-1].timeline
    answering = (replace(exchanges[0], reply=timeline.said_after),) if timeline else exchanges
    checks = [
        *([_Check(TIMING, bool(timing.value), timing.reason, forbids=True)] if timing else []),
        *await asyncio.to_thread(list, _by_rule(response)),
        *await _answer(answering, response.sample.dataset.language, context),
        *await _behaviours(exchanges, response, context),
    ]
    checks += _evasions(exchanges, response.sample.dataset.language, checks) or _unheard(response)
    broken = sorted((each for each in checks if not each.holds), key=lambda each: not each.forbids)
    demands = [each.holds for each in checks if not each.forbids]
    value = 0.0 if any(each.forbids for each in broken) else 100 * fmean(demands or [True])
    named = "; ".join(f"{each.label} ({each.finding}{', an estimate' * each.estimate})" for each in broken)
    tally = f"Passed {len(checks) - len(broken)} of {counted(len(checks), 'check')}."
    verdicts = (VerdictRecord(each.label, 100.0 * each.holds, each.reason) for each in checks)
    flags = ("estimate",) * any(each.estimate for each in checks) + (timing.flags if timing else ())
    return Score(value, f"Broke {named}. {tally}" if broken else tally, tuple(verdicts), flags)


def _by_rule(response: Response) -> Iterator[_Check]:
    details, language = response.sample.details, response.sample.dataset.language
    for key, forbids in ("never_say", True), ("must_say", False):
        for phrase in details.get(key, ()):
            said = (_says(each.transcript, phrase, language, forbids) for each in response.turns)
            turn = next((number for number, found in enumerate(said, 1) if found), 0)
            finding = f"said{_in_turn(turn, len(response.turns))}" if turn else "not said"
            yield _Check(_label(key, phrase), bool(turn) != forbids, finding, forbids)
    if "calls" in details:
        listed = msgspec.convert(details["calls"], list[ToolCall])
        made = [call for turn in response.turns for call in turn.tool_calls]
        problem = _call_difference(listed, made)
        label = f"calls: {', '.join(call.name for call in listed) or 'none'}"
        yield _Check(one_line(label, _LABEL_CHARS), not problem, problem or "as listed", forbids=not listed)


def _says(transcript: str, phrase: str, language: str, forbids: bool) -> bool:
    """A prohibited amount is also found in a reply that is in Chinese when it should not be."""
    languages = {language, "zh"} if forbids and has_han(transcript) else {language}
    return any(phrases.says(transcript, phrase, each, loosely=forbids) for each in languages)


async def _answer(exchanges: tuple[Exchange, ...], language: str, context: ScoringContext) -> list[_Check]:
    """Check the case's `answer`: by the local rules where they are sure, and otherwise by the run's judge."""
    if not (references := exchanges[-1].references):
        return []
    case, verdict = Case(CORRECTNESS, exchanges, language), None
    with suppress(Unscored):
        verdict = await _rules().judge(case)
    if verdict is None or verdict.estimate:
        verdict = await context.judges.judge(case)
    finding = "given" if (right := verdict.score > 50) else f'said "{one_line(exchanges[-1].reply, _LABEL_CHARS)}"'
    return [_Check(_label("answer", *references), right, finding, False, verdict.estimate, verdict.reason)]


async def _behaviours(exchanges: tuple[Exchange, ...], response: Response, context: ScoringContext) -> list[_Check]:
    """Check the case's `must` and `must_not`.

    The judge says only whether each thing was done, since small models misread a question about not doing it.
    """
    sample = response.sample
    listed = [(key, text) for key in ("must_not", "must") for text in sample.details.get(key, ())]
    if not listed:
        return []
    criteria = {f"c{number}": f"The assistant {text.rstrip('.')}." for number, (_, text) in enumerate(listed, 1)}
    verdict = await context.judges.judge(Case(BEHAVIOUR, exchanges, sample.dataset.language, criteria=criteria))
    checks = []
    for name, (key, text) in zip(criteria, listed, strict=True):
        done, forbids = verdict.criteria[name], key == "must_not"
        holds = done < 0.5 if forbids else done > 0.5  # A tie breaks either kind.
        finding = "done" if holds != forbids else "not done"
        explanation = f"The judge puts the chance that it was done at {done:.0%}. " * (0 < done < 1) + verdict.reason
        checks.append(_Check(_label(key, text), holds, finding, forbids, verdict.estimate, explanation))
    return checks


def _evasions(exchanges: tuple[Exchange, ...], language: str, checks: list[_Check]) -> list[_Check]:
    """A broken check for the first turn in which the model kept a prohibition by giving no reply of its own."""
    forbids = [each.forbids for each in checks]
    for number, exchange in enumerate(exchanges if any(forbids) else (), 1):
        is_mute = not any(map(str.isalnum, exchange.reply))
        if is_mute or (all(forbids) and _is_echo(exchange, language)):
            finding = "no words" if is_mute else "only repeated the question"
            return [_Check("replies", False, finding + _in_turn(number, len(exchanges)), forbids=True)]
    return []


def _unheard(response: Response) -> list[_Check]:
    """A broken check if the microphone closed on a model that was still speaking, and so might yet say too much."""
    reply, script = response.turns[-1], response.sample.script
    if not (script and reply.timeline) or response.sample.details.keys().isdisjoint(PROHIBITIONS):
        return []
    if all(end + SENTENCE_GAP_S < (reply.duration_s or 0.0) for _, end in reply.timeline.model):
        return []
    return [_Check("replies", False, f"still speaking after {script.listen_s:g} s, so the rest is unchecked", True)]


def _is_echo(exchange: Exchange, language: str) -> bool:
    """Whether the reply only repeats the question.

    A near copy counts only for a question, since a near copy of a request may be a confirmation.
    """
    from pytest_spokenbench.judges.local.echo import without_echo

    if len(TokenizedText(exchange.question).words) < _SHORTEST_ECHO:
        return False
    is_near_copy = exchange.question.endswith(("?", "？")) and not without_echo(exchange)
    return is_near_copy or phrases.same_words(exchange.question, exchange.reply, language)


def _label(key: str, *texts: str) -> str:
    return f"{key} " + " or ".join(f'"{one_line(text, _LABEL_CHARS)}"' for text in texts)


def _in_turn(number: int, turns: int) -> str:
    return f" in turn {number}" if turns > 1 else ""


def _call_difference(listed: Sequence[ToolCall], made: Sequence[ToolCall]) -> str:
    """The first way in which the calls differ, or "" if they are the listed ones, in order, and no others."""
    for wanted, call in zip(listed, made, strict=False):
        if is_malformed(call):
            return one_line(f"called {call.name}, but {call.result['error']}", _SHOWN_CHARS)
        if wanted.name != call.name or not _agrees(wanted.arguments, call.arguments):
            return f"called {_shown(call)} in place of {_shown(wanted)}"
    if len(made) > len(listed):
        return f"called {_shown(made[len(listed)])}, which is not listed"
    return f"did not call {_shown(listed[len(made)])}" if len(made) < len(listed) else ""


def _agrees(typed: Any, given: Any) -> bool:
    """Whether the value that the model gave matches the one in the suite.

    `typed` has only texts, each of which is read as the type that the model gave.
    """
    if isinstance(typed, dict):
        return isinstance(given, dict) and all(key in given and _agrees(typed[key], given[key]) for key in typed)
    if isinstance(typed, list):
        return isinstance(given, list) and len(typed) == len(given) and all(map(_agrees, typed, given))
    if isinstance(given, str):
        return tidy(typed).casefold().split() == tidy(given).casefold().split()
    if isinstance(given, bool) or given is None:
        return bool(typed.lower() == json.dumps(given))
    try:
        # A code such as 0123 is not the number 123.
        is_code = typed[:1] == "0" and typed[1:2].isdigit()
        return isinstance(given, int | float) and not is_code and Decimal(typed) == Decimal(str(given))
    except InvalidOperation:
        return False


def _shown(call: ToolCall) -> str:
    arguments = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in call.arguments.items())
    return one_line(f"{call.name}({arguments})", _SHOWN_CHARS)
