"""An estimate of how good one open-ended reply is."""

import re
from typing import NamedTuple

from pytest_spokenbench.answers.refusals import cannot_answer
from pytest_spokenbench.judges.base import Case
from pytest_spokenbench.judges.local.answers import polarity
from pytest_spokenbench.judges.local.base import Reading, TextModels, read_reply
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.terms import grammar_share, joined, places, terms
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.language import named_language
from pytest_spokenbench.text.tokens import TokenizedText, is_number

SILENT = 0.0
ECHO = 1.0
_LOWEST = 1.1
"""A reply that says anything of its own is above a parrot's."""
_SENTENCE_WORDS = 8
"""A shorter reply may be a name or a label, whose language, topic and likelihood say little."""
_TRANSLATES = re.compile("translat|翻译", re.IGNORECASE)
_SALAD_TERMS = 4
_SALAD_GRAMMAR = 0.06
_SALAD_SIMILARITY = 0.25


class Quality(NamedTuple):
    level: float
    """SILENT, ECHO, or a grade above 1 and up to 5 that is not yet rounded."""
    reason: str
    reading: Reading | None = None
    """What the language model made of the reply, if it was asked."""
    ceiling: float = 5.0
    """The most that the reply can earn under any rubric, which is less than 5 for nonsense."""


async def quality(case: Case, models: TextModels) -> Quality:
    """Grade the last reply of the case, with the language model if there is one, and else by similarity."""
    exchange = case.exchanges[-1]
    if not any(map(str.isalnum, exchange.reply)):
        return Quality(SILENT, "It has no words.", ceiling=SILENT)
    if not (rest := without_echo(exchange)):
        return Quality(ECHO, "It only repeats the question.", ceiling=ECHO)
    question, reply = TokenizedText(exchange.question), TokenizedText(rest)
    references = [text for text in exchange.references if text.strip()]
    if any(TokenizedText(text).words == reply.words for text in references):
        return Quality(5.0, "It says the reference.")
    if loops(reply):
        return Quality(_LOWEST + 1.5 * _variety(reply), "It repeats itself.", ceiling=1.9)
    if language := await _wrong_language(case, reply, models):
        return Quality(1.4, f"It is in another language than the question: {language}.", ceiling=1.4)
    # The user's previous turn gives a follow-up like "And why?" its topic.
    with_earlier = " ".join(each.question for each in case.exchanges[-2:]).strip()
    topics = [text for text in dict.fromkeys((exchange.question, with_earlier)) if text]
    similarities = await models.similarities(rest, *references, *topics) if references or topics else []
    if models.reader:
        found = _by_reading(await read_reply(case, models.reader), reply, max(similarities, default=1.0))
    elif topics and await _is_salad(reply, question, [*references, *topics], models):
        return Quality(1.4, "Its words make no sentences, and are far from the topic.", ceiling=1.4)
    else:
        found = _by_similarity(reply, question, references, similarities)
    if references:
        if all(_contradicts(reply, TokenizedText(text), question) for text in references):
            return found._replace(level=min(found.level, 1.4), reason="It contradicts the reference.")
        if len(reply.words) <= 3 and polarity(reply) in {_stance(TokenizedText(text)) for text in references} - {None}:
            return found._replace(level=max(found.level, 4.0), reason="It gives the reference's yes or no.")
    if cannot_answer(reply.text) and _substance(reply, question) < 12 and not any(map(cannot_answer, references)):
        return found._replace(level=min(found.level, 2.0), reason="It says that it cannot answer.")
    return found


def level_of(probability: float) -> float:
    """The grade for the probability of a yes. The model's answers are timid, so the odds are sharpened."""
    yes, no = probability**1.5, (1 - probability) ** 1.5
    return float(_LOWEST + (5 - _LOWEST) * yes / (yes + no))


def loops(reply: TokenizedText) -> bool:
    """Whether most of the reply is the same few words over and over."""
    return len(reply.words) >= 10 and _variety(reply) < 0.5


def _variety(reply: TokenizedText) -> float:
    """The share of the reply's runs of three words that are distinct."""
    runs = list(zip(reply.words, reply.words[1:], reply.words[2:], strict=False))
    return len(set(runs)) / len(runs)


def _by_reading(reading: Reading, reply: TokenizedText, nearest: float) -> Quality:
    """The model's answer, held down where it is easily fooled: by jumbled words, and by praise in place of a reply."""
    reason, ceiling = f"The model finds it good with a probability of {reading.good:.0%}.", 5.0
    if len(reply.words) >= _SENTENCE_WORDS:
        ceiling, fault = min(
            (5 - 3.6 * _ramp(reading.surprise, 5.0, 6.5), "Its words make no sentences."),
            (2 + 3 * _ramp(nearest, 0.1, 0.2), "It is far from the topic."),
        )
        reason = f"{reason} {fault}" if ceiling < 4 else reason
    # In proportion, so that two such replies are still told apart.
    level = _LOWEST + (level_of(reading.good) - _LOWEST) * (ceiling - _LOWEST) / (5 - _LOWEST)
    return Quality(level, reason, reading, ceiling)


def _by_similarity(
    reply: TokenizedText, question: TokenizedText, references: list[str], similarities: list[float]
) -> Quality:
    """The fallback. `similarities` are to the references and then to the topics."""
    to_references, to_topics = similarities[: len(references)], similarities[len(references) :]
    substance = _substance(reply, question)
    # Relevance earns up to 3, and substance the rest. Without the question's text there is only substance to go by.
    relevance = _ramp(max(to_topics), 0.1, 0.45) if to_topics else 0.5
    level = _LOWEST + relevance * (1.7 + 1.9 * _ramp(substance, 1, 14)) if substance else 1.3
    if not references:
        return Quality(level, f"Similarity to the question is {max(to_topics, default=0):.2f}.")
    nearest, text = max(zip(to_references, references, strict=True))
    level = max(min(level, 3.0) * 0.8, _LOWEST + 3.9 * _ramp(nearest, 0.25, 0.85))
    reference = TokenizedText(text)
    # Embeddings hardly tell a claim from its denial.
    if nearest >= 0.7 and all(map(_is_one_sentence, (reply, reference))) and _negates(reply) != _negates(reference):
        return Quality(min(level, 2.4), "It is near the reference, but only one of them is a denial.")
    key = terms(reference, question)
    if key and all(any(not reply.denies(at) for at in places(term, reply)) for term in key):
        return Quality(max(level, 4.6), "It has all of the reference's key words.")
    if key and not substance:
        return Quality(min(level, 2.0), "It adds nothing to the question's own words.")
    return Quality(level, f"Similarity to the reference is {nearest:.2f}.")


async def _is_salad(reply: TokenizedText, question: TokenizedText, topics: list[str], models: TextModels) -> bool:
    """Whether the reply is a string of content words that, without the question's own, has nothing to do with it."""
    if _substance(reply, question) < _SALAD_TERMS or grammar_share(reply) >= _SALAD_GRAMMAR:
        return False
    return max(await models.similarities(joined(reply, terms(reply, question)), *topics)) < _SALAD_SIMILARITY


async def _wrong_language(case: Case, reply: TokenizedText, models: TextModels) -> str | None:
    """The reply's language, if the user neither spoke it nor can have asked for it."""
    asked = " ".join(text for each in case.exchanges for text in (each.question, *each.references))
    if len(reply.words) < _SENTENCE_WORDS or named_language(asked) or _TRANSLATES.search(asked):
        return None
    shares = await models.languages(reply.text, case.language)
    if not shares or case.language in shares or shares.keys() & await models.languages(asked, case.language):
        return None
    return max(shares, key=shares.__getitem__)


def _substance(reply: TokenizedText, question: TokenizedText) -> float:
    """How many content words the reply adds to the question."""
    return sum(0.6 if has_han(text) else 1 for text in {term.text for term in terms(reply, question)})


def _negates(text: TokenizedText) -> bool:
    return any(map(text.denies, range(len(text.words))))


def _stance(reference: TokenizedText) -> bool | None:
    """The reference's yes or no. One sentence that denies something is a no."""
    stated = polarity(reference)
    return False if stated is None and _is_one_sentence(reference) and _negates(reference) else stated


def _is_one_sentence(text: TokenizedText) -> bool:
    return len(set(text.sentences)) == 1


def _contradicts(reply: TokenizedText, reference: TokenizedText, question: TokenizedText) -> bool:
    """Whether the reply has a yes in place of a no, or another number."""
    if {polarity(reply), polarity(reference)} == {True, False}:
        return True
    wanted, given = ({t.text for t in terms(text, question) if is_number(t.text)} for text in (reference, reply))
    return len(wanted) == 1 and len(terms(reference, question)) <= 3 and bool(given) and not wanted & set(reply.words)


def _ramp(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, (value - low) / (high - low)))
