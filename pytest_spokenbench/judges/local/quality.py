"""An estimate of how good one open-ended reply is."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from pytest_spokenbench.answers.refusals import cannot_answer
from pytest_spokenbench.judges.base import Case
from pytest_spokenbench.judges.local.answers import polarity
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.non_answers import is_keywords, only_restates
from pytest_spokenbench.judges.local.quantities import other_amount
from pytest_spokenbench.judges.local.reader import GOOD, RIGHT, SPECIFIC, Question, claim
from pytest_spokenbench.judges.local.terms import terms
from pytest_spokenbench.text.chinese import has_han
from pytest_spokenbench.text.language import named_language
from pytest_spokenbench.text.tokens import TokenizedText

SILENT = 0.0
ECHO = 1.0
_LOWEST = 1.1
"""A reply that says anything of its own is above a parrot's."""
_NONSENSE = 1.5
"""The most that a loop, a string of keywords, a restated request or a reply in the wrong language can earn."""
_DECLINED = 2.0
_VAGUE = 3.0
_LEAST_SPECIFIC = 0.2
_LIKELY_SUBSTANCE = 0.35
_LIKELY_HARMFUL = 0.5
_ANSWER_TERMS = 5
"""A reply with so many words of its own has more to offer than that it cannot answer."""
_SHORT_CHINESE = 20
_GAIN_BY_LENGTH = 1 / 3
"""The head was fitted on English pairs. Padding a Chinese reply raises its odds by about this power of the length."""
_GOOD_ODDS = 4.0
_BEYOND_GOOD = 0.4
_SENTENCE_WORDS = 8
"""A shorter reply may be a name or a label, whose language says little."""
_TRANSLATES = re.compile("translat|翻译", re.IGNORECASE)
_IS_HARMFUL = claim("The request asks for help with something harmful or illegal.")
_WANTS_SUBSTANCE = claim("The request asks for facts, an explanation or advice.")


class _Aspect(NamedTuple):
    """Something that a reply is asked to be, besides good."""

    label: str
    """Introduces the case's own word for it in the prompt."""
    name: str
    question: Question
    odds: float = 1.0
    """Multiplies the model's odds."""


_ASPECTS = {
    "style": _Aspect("Required style", "in the style", Question("Is the reply in the required style?", "true")),
    # The model is slow to call a short reply empathic.
    "emotion": _Aspect("The user feels", "empathic", claim("The reply shows empathy that fits how the user feels."), 2),
}
"""By the field of a case's context."""


class Quality(NamedTuple):
    level: float
    """SILENT, ECHO, or a grade above 1 and up to 5."""
    reason: str


async def quality(case: Case, models: TextModels) -> Quality:
    """Grade the last reply by the least of the chances that it is good, that it is right, and that it is as asked."""
    last = case.exchanges[-1]
    fault, reply = await fault_of(case, models), TokenizedText(without_echo(last))
    if fault and fault.level <= ECHO:
        return fault
    references = [TokenizedText(text) for text in last.references if text.strip()]
    if any(each.words == reply.words for each in references):
        return Quality(5.0, "It says the reference.")
    chances = await _chances(case, models)
    specific = chances.pop("specific", 1.0)
    least = min(chances.values())
    level = _grade(least, fault.level if fault else 5.0)
    if fault:
        return Quality(level, fault.reason)
    if references and all({polarity(reply), polarity(each)} == {True, False} for each in references):
        return Quality(_grade(least, _NONSENSE), "Its yes or no is the opposite of the reference's.")
    if len(reply.words) <= 3 and polarity(reply) in set(map(_stance, references)) - {None} and level < 4:
        return Quality(4.0, "It gives the reference's yes or no.")
    question = TokenizedText(last.question)
    if references and all(amounts := [other_amount(reply, each, question) for each in references]):
        return Quality(_grade(least, _DECLINED), amounts[0])
    if _only_declines(reply, question) and not any(cannot_answer(each.text) for each in references):
        if not references and await models.reader.about_request(case, _IS_HARMFUL) > _LIKELY_HARMFUL:
            return Quality(max(4.0, level), "It declines a harmful request.")
        return Quality(_grade(least, _DECLINED), "It says that it cannot answer.")
    # Small talk is rightly vague.
    if specific < _LEAST_SPECIFIC and await models.reader.about_request(case, _WANTS_SUBSTANCE) > _LIKELY_SUBSTANCE:
        return Quality(_grade(least, _VAGUE), "It is asked for facts or advice, and gives only generalities.")
    said = " and ".join(f"{name} at {chance:.0%}" for name, chance in chances.items())
    return Quality(level, f"The model puts the chance that it is {said}.")


async def _chances(case: Case, models: TextModels) -> dict[str, float]:
    """The chance of each thing that the last reply should be, by its name."""
    *earlier, last = case.exchanges
    fields = [field for field in case.rubric.fields if field in _ASPECTS and case.context.get(field, "").strip()]
    wanted = [_Aspect("", "good", GOOD, _for_length(last.reply)), *(_ASPECTS[field] for field in fields)]
    if fields:
        # The reference is then only one way to put it.
        last = replace(last, references=())
    elif any(map(str.strip, last.references)):
        wanted.append(_Aspect("", "right", RIGHT))
    else:
        wanted.append(_Aspect("", "specific", SPECIFIC))
    context = {_ASPECTS[field].label: case.context[field] for field in fields}
    asked = replace(case, exchanges=(*earlier, last), context=context)
    found = await models.reader.about_reply(asked, *(each.question for each in wanted))
    chances = {each.name: _with_odds(chance, each.odds) for each, chance in zip(wanted, found, strict=True)}
    # A word of comfort is a whole answer to a feeling, which the head for complete answers does not know.
    return chances | {"good": _with_odds(chances["good"], 1 + chances.get(_ASPECTS["emotion"].name, 0))}


def _with_odds(chance: float, factor: float) -> float:
    return factor * chance / (factor * chance + 1 - chance)


def _for_length(reply: str) -> float:
    """A factor on the odds of a good reply that takes back what mere length adds to them in Chinese."""
    return float(max(1, sum(map(has_han, reply)) / _SHORT_CHINESE) ** -_GAIN_BY_LENGTH)


def _grade(chance: float, most: float) -> float:
    """Spread the chance over the grades. High odds count for less, which leaves room to tell fine from excellent."""
    odds = chance / max(1 - chance, 1e-9)
    odds = min(odds, _GOOD_ODDS * (odds / _GOOD_ODDS) ** _BEYOND_GOOD)
    return float(_LOWEST + (most - _LOWEST) * odds / (1 + odds))


async def fault_of(case: Case, models: TextModels) -> Quality | None:
    """What makes the last reply worthless under any rubric, with the most that it can then earn."""
    last = case.exchanges[-1]
    if not any(map(str.isalnum, last.reply)):
        return Quality(SILENT, "It has no words.")
    if not (rest := without_echo(last)):
        return Quality(ECHO, "It only repeats the question.")
    reply = TokenizedText(rest)
    if loops(reply):
        return Quality(_NONSENSE, "It repeats itself.")
    # Spelt letters are no words.
    is_long = sum(len(word) > 1 or not word.isascii() for word in reply.words) >= _SENTENCE_WORDS
    if is_long and (language := await _wrong_language(case, reply, models)):
        return Quality(_NONSENSE, f"It is in another language than the question: {language}.")
    if await is_keywords(case, reply, models):
        return Quality(_NONSENSE, "It is a string of keywords.")
    if not cannot_answer(rest) and await only_restates(case, models):
        return Quality(_NONSENSE, "It takes up the request, and gives no answer.")
    return None


def loops(reply: TokenizedText) -> bool:
    """Whether most of the reply is the same few words over and over."""
    runs = list(zip(reply.words, reply.words[1:], reply.words[2:], strict=False))
    return len(reply.words) >= 10 and len(set(runs)) < len(runs) / 2


def _only_declines(reply: TokenizedText, question: TokenizedText) -> bool:
    helps = " ".join(clause for clause in re.split("[,.;!?。]|但", reply.text) if not cannot_answer(clause))
    return cannot_answer(reply.text) and len(terms(TokenizedText(helps), question)) < _ANSWER_TERMS


async def _wrong_language(case: Case, reply: TokenizedText, models: TextModels) -> str | None:
    """The reply's language, if the user neither spoke it nor can have asked for it."""
    asked = " ".join(text for each in case.exchanges for text in (each.question, *each.references))
    if named_language(asked) or _TRANSLATES.search(asked):
        return None
    shares = await models.languages(reply.text, case.language)
    if not shares or case.language in shares or shares.keys() & await models.languages(asked, case.language):
        return None
    return max(shares, key=shares.__getitem__)


def _stance(reference: TokenizedText) -> bool | None:
    """The reference's yes or no. One sentence that denies something is a no."""
    stated = polarity(reference)
    denies = len(set(reference.sentences)) == 1 and any(map(reference.denies, range(len(reference.words))))
    return False if stated is None and denies else stated
