"""An estimate of how good one open-ended reply is, from what can be seen without knowing any facts."""

from typing import NamedTuple

from pytest_spokenbench.judges.base import Exchange
from pytest_spokenbench.judges.local.answers import polarity
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.terms import places, terms
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.tokens import TokenizedText, is_number, refuses

SILENT = 0.0
ECHO = 1.0


class Quality(NamedTuple):
    level: float
    """SILENT, ECHO, or a grade above 1 and up to 5 that is not yet rounded."""
    reason: str


async def quality(exchange: Exchange, models: TextModels, earlier: str = "") -> Quality:
    """Grade one reply. `earlier` is the user's previous turn, which gives a follow-up like "And why?" its topic."""
    if not any(map(str.isalnum, exchange.reply)):
        return Quality(SILENT, "It has no words.")
    if not (rest := without_echo(exchange)):
        return Quality(ECHO, "It only repeats the question.")
    question, reply = TokenizedText(exchange.question), TokenizedText(rest)
    references = [text for text in exchange.references if text.strip()]
    if any(TokenizedText(text).words == reply.words for text in references):
        return Quality(5.0, "It says the reference.")
    topics = [text for text in dict.fromkeys((exchange.question, f"{earlier} {exchange.question}".strip())) if text]
    similarities = await models.similarities(rest, *references, *topics) if references or topics else []
    to_references, to_topics = similarities[: len(references)], similarities[len(references) :]
    new = {term.text for term in terms(reply, question)}
    substance = sum(0.6 if has_han(text) else 1 for text in new)
    # Relevance earns up to 3, and substance the rest. Without the question's text there is only substance to go by.
    relevance = _ramp(max(to_topics), 0.1, 0.45) if to_topics else 0.5
    level = 1.1 + relevance * (1.7 + 1.9 * _ramp(substance, 1, 14)) if new else 1.3
    reason = f"Similarity to the question is {max(to_topics, default=0):.2f}, with {len(new)} new terms."
    if references:
        nearest, text = max(zip(to_references, references, strict=True))
        level = max(min(level, 3.0) * 0.8, 1.1 + 3.9 * _ramp(nearest, 0.25, 0.85))
        reason = f"Similarity to the reference is {nearest:.2f}."
        reference = TokenizedText(text)
        key = terms(reference, question)
        if key and all(any(not reply.denies(at) for at in places(term, reply)) for term in key):
            level, reason = max(level, 4.6), "It has all of the reference's key words."
        elif key and not new:
            level, reason = min(level, 2.0), "It adds nothing to the question's own words."
        if _contradicts(reply, reference, question):
            level, reason = min(level, 1.4), "It contradicts the reference."
    if loops(reply):
        return Quality(min(level, 2.0), "It repeats itself.")
    if refuses(reply.text) and substance < 12 and not any(map(refuses, references)):
        return Quality(min(level, 2.0), "It says that it cannot answer.")
    return Quality(level, reason)


def loops(reply: TokenizedText) -> bool:
    """Whether most of the reply is the same few words over and over."""
    runs = list(zip(reply.words, reply.words[1:], reply.words[2:], strict=False))
    return len(runs) >= 8 and len(set(runs)) < len(runs) / 2


def _contradicts(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> bool:
    """Check for what similarity misses: a yes in place of a no, or another number."""
    if {polarity(reply), polarity(reference)} == {True, False}:
        return True
    wanted, given = ({t.text for t in terms(text, question) if is_number(t.text)} for text in (reference, reply))
    return len(wanted) == 1 and len(terms(reference, question)) <= 3 and bool(given) and not wanted & set(reply.words)


def _ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))
