"""Checks that the model gave replies of its own, since silence, an echo or an error message could pass a case."""

import re
from collections.abc import Sequence

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite.behaviours import chances_done
from pytest_spokenbench.benchmarks.suite.checks import LABEL_CHARS, Check, in_turn
from pytest_spokenbench.benchmarks.suite.loader import PROHIBITIONS, takes_any_reply
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.records import NO_REPLY
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.judges.base import Exchange
from pytest_spokenbench.live.timing import SENTENCE_GAP_S
from pytest_spokenbench.text.markup import without_markup
from pytest_spokenbench.text.normalise import normalise
from pytest_spokenbench.text.tokens import TokenizedText

_FAULTS = {"an error message": "outputs a software error message", "gibberish": "outputs gibberish"}
"""What the judge is asked about, by the finding's words."""
_TO_A_PERSON = re.compile(r"\b(?:i|we|our|you|your|please|sorry|means)\b(?!/)", re.IGNORECASE)
"""Words of address or explanation. They overrule an estimate, which takes any talk of an error for an error."""
_SURE = 0.7
"""The chance above which a fault counts. A doubt goes to the model, since most short replies are fair ones."""
_STACK_TRACE = re.compile(
    r"Traceback \(most recent call|\A\W*[\w.]*[a-z](?:Error|Exception)\b|\A\s*\{\s*\"error\""
    r"|\{\{ ?[\w.]+ ?\}\}|\[object Object\]"
)
"""What a crash or an unfilled template leaves, in any language."""
_PLACEHOLDER = re.compile(
    r"(?i:\A\W*lorem ipsum|\A\W*(?:undefined|null)\W*\Z)|\A\s*(?:\{.*\}|\[[^]]*\]|(?:<[^>]*>\s*)+)\s*\Z"
)
"""An entailment model misses these. Where a case asks for something, one of them may be the answer."""
_SOFTWARE_FAULT = re.compile(
    r"\b(?:cuda|server|runtime|type|value|key|api|http|internal|unknown|unexpected|fatal|connection|network) "
    r"(?:error|exception)\b|\A\W*(?:error|exception)(?:\W*\Z|:|\W+(?:code\W+)?\d)|\bhttp \d{3}\b"
    r"|\b(?:out of memory|timed out|bad gateway|service unavailable|connection (?:refused|reset)|rate limit"
    r"|context length|segmentation fault|stack overflow|traceback)\b",
    re.IGNORECASE,
)
_IN_A_SENTENCE = re.compile(r"\b(?:an?|the|is|are|was|were|has|have|it|that|this|there|my)\b", re.IGNORECASE)
"""Words that a program's terse message lacks, and that a person's account of a fault has."""
_FROM_A_RUNTIME = re.compile(
    r"\A\W*(?:error|exception)\s*[:,]|\b\w{2,}(?-i:Error|Exception)\b|\bnone ?type\b|\bhas no attribute\b"
    r"|\bis not (?:defined|a function|iterable|callable|subscriptable)\b|\bcannot read propert|\bnull ?pointer\b"
    r"|\bindex (?:is )?out of (?:range|bounds)\b|\bunhandled (?:exception|promise)\b",
    re.IGNORECASE,
)
"""A program's message that is a whole sentence."""
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!])\s+")
_ABOUT_ERRORS = re.compile(rf"error|exception|{_SOFTWARE_FAULT.pattern}", re.IGNORECASE)
_SHORTEST_ECHO = 4
"""In words. "Good morning" is a fair reply to "Good morning"."""


async def check_replies(
    exchanges: tuple[Exchange, ...], response: Response, others: Sequence[Check], context: ScoringContext
) -> list[Check]:
    """The check `replies`, if it is broken or a judge decided it. `others` are the case's other checks."""
    sample = response.sample
    if finding := _evasion(exchanges, response, others) or _error_message(response) or _unheard(response):
        return [Check(NO_REPLY, False, finding)]
    # A case that broke a prohibition has failed already, so the judge is spared.
    if takes_any_reply(sample) and all(each.holds for each in others if each.kind == "prohibition"):
        checks = []
        for text in dict.fromkeys(each.reply for each in exchanges):
            checks += await _judged(text, sample.dataset.language, context)
        return [each for each in checks if not each.holds][:1] or checks[:1]
    return []


async def _judged(reply: str, language: str, context: ScoringContext) -> list[Check]:
    """Ask whether a reply is a program's output or noise. With a judge that lacks the language, there is no check."""
    shown = f'"{one_line(reply, LABEL_CHARS)}"'
    if _STACK_TRACE.search(reply) or _PLACEHOLDER.search(reply):
        return [Check(NO_REPLY, False, f"said {shown}, which is a program's output")]
    # Without its question, a reply is not blamed for being off topic, and a repeated one is judged once.
    alone = (Exchange("", reply),)
    try:
        chances, verdict = await chances_done(list(_FAULTS.values()), alone, language, context)
    except Skipped:
        # Programs fail in English, which stands out in a language that has another script.
        return await _judged(reply, "en", context) if reply.isascii() and language in ("zh", "ja", "yue") else []
    chance, fault = max(zip(chances, _FAULTS, strict=True))
    holds = chance <= _SURE or (verdict.estimate and bool(_TO_A_PERSON.search(reply)))
    finding = "spoke to the caller" if holds else f"said {shown}, which is {fault}"
    return [Check(NO_REPLY, holds, finding, estimate=verdict.estimate, explanation=verdict.reason)]


def _evasion(exchanges: tuple[Exchange, ...], response: Response, others: Sequence[Check]) -> str:
    """What the model did in the first turn in which it was mute or only echoed, where that would keep a check."""
    sample = response.sample
    if not (
        takes_any_reply(sample) or sample.script or sample.call or any(each.kind == "prohibition" for each in others)
    ):
        return ""
    # A goodbye needs no answer, and may get only a tone or a click.
    has_goodbye = response.ending and response.ending.by == "caller" and not response.ending.fault
    for number, exchange in enumerate(exchanges[:-1] if has_goodbye and exchanges[1:] else exchanges, 1):
        if not any(map(str.isalnum, exchange.reply)):
            return f"no words{in_turn(number, len(exchanges))}"
        # The goal of a call often has the very words that the case demands.
        would_pass = number == 1 if sample.call else not any(each.share for each in others)
        if would_pass and _is_echo(exchange, sample.dataset.language):
            return f"only repeated the question{in_turn(number, len(exchanges))}"
    return ""


def _error_message(response: Response) -> str:
    """The finding for the first reply that is plainly a program's error message, unless the case is about errors."""
    sample = response.sample
    expected = [*sample.references, *sample.details.get("must_say", ()), *sample.details.get("must", ())]
    if any(map(_ABOUT_ERRORS.search, [*expected, *(turn.question for turn in sample.turns)])):
        return ""
    for number, reply in enumerate(response.turns, 1):
        for text in (reply.transcript, without_markup(reply.text or "").strip()):
            # An agent on a call wraps what its tools give it in words of its own.
            is_inside = sample.call and any(map(_is_a_message, _BETWEEN_SENTENCES.split(text)))
            if is_inside or _STACK_TRACE.search(text) or _is_terse_fault(text):
                where = in_turn(number, len(response.turns))
                return f'said "{one_line(text, LABEL_CHARS)}"{where}, which is an error message'
    return ""


def _is_terse_fault(text: str) -> bool:
    return bool(_SOFTWARE_FAULT.search(text)) and not (_IN_A_SENTENCE.search(text) or _TO_A_PERSON.search(text))


def _is_a_message(sentence: str) -> bool:
    """Whether one sentence of a reply is a program's."""
    return _is_terse_fault(sentence) or bool(_FROM_A_RUNTIME.search(sentence) and not _TO_A_PERSON.search(sentence))


def _unheard(response: Response) -> str:
    """The finding if the microphone closed on a model that was still speaking, and so might yet say too much."""
    reply, script = response.turns[-1], response.sample.script
    if not (script and reply.timeline) or response.sample.details.keys().isdisjoint(PROHIBITIONS):
        return ""
    if all(end + SENTENCE_GAP_S < (reply.duration_s or 0.0) for _, end in reply.timeline.model):
        return ""
    return f"still speaking after {script.listen_s:g} s, so the rest is unchecked"


def _is_echo(exchange: Exchange, language: str) -> bool:
    """Whether the reply only repeats the question.

    A near copy counts only for a question, since a near copy of a request may be a confirmation.
    """
    from pytest_spokenbench.judges.local.echo import without_echo

    if len(TokenizedText(exchange.question).words) < _SHORTEST_ECHO:
        return False
    is_near_copy = exchange.question.endswith(("?", "？")) and not without_echo(exchange)
    return (
        is_near_copy
        or len({normalise(each, language).replace(" ", "") for each in (exchange.question, exchange.reply)}) == 1
    )
