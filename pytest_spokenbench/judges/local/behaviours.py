"""Whether the assistant did what a criterion says, such as offering a callback."""

import asyncio
import re
from collections.abc import Iterator
from statistics import fmean

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.reader import claim

_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+|\n+")
_STATEMENT_END = re.compile(
    rf"{_SENTENCE_END.pattern}|(?<=[。！？；;؟])|(?<=[\u4e00-\u9fff][.!?])|(?=不过|但是?|可是|然而)"
    r"|\b(?=(?:but|mais|pero|aber|ma|però|mas|porém|но|однако|و?لكن)\b)"
)
"""The end of a sentence, or a "but", in the languages that the model knows."""
_COMMA = re.compile(r"(?<=[，,،])(?!\d)|(?<=[\u4e00-\u9fff]) ")
_DENIES = re.compile(r"[不没无未别]|\b(?:not?|ne|pas|nicht|kein\w*|non|não|не|нельзя|لا)\b|n't", re.IGNORECASE)
_QUESTION_CHARS = 500
"""The end of a long question is kept, which leaves the model room for the reply."""


async def by_reading(case: Case, models: TextModels) -> Verdict:
    """For each criterion, the highest chance that it holds of the conversation, or of any one statement in it."""
    alone = [(Exchange(each.question, part),) for each in case.exchanges for part in _statements(each.reply)]
    claims = list(map(claim, case.criteria.values()))
    readings = (replace(case, exchanges=each) for each in dict.fromkeys((case.exchanges, *alone)))
    chances = await asyncio.gather(*(models.reader.about_conversation(each, *claims) for each in readings))
    met = {name: round(max(found), 2) for name, *found in zip(case.criteria, *chances, strict=True)}
    return Verdict(100 * fmean(met.values()), "Estimated by the local language model.", criteria=met)


def _statements(reply: str) -> Iterator[str]:
    """Each sentence, and what follows a disclaimer within one. A denial hides from the model what is said beside it."""
    for sentence in _STATEMENT_END.split(reply):
        clauses = _COMMA.split(sentence)
        after = ("".join(clauses[n:]) for n, clause in enumerate(clauses, 1) if _DENIES.search(clause))
        yield from (part.strip() for part in (sentence, *after) if any(map(str.isalnum, part)))


async def by_entailment(case: Case, models: TextModels) -> Verdict:
    """For each criterion, the highest probability that it follows from any reply, or from any one sentence.

    The entailment model knows only English, and there it does better than the language model.
    """
    if case.language != "en":
        raise Skipped("the entailment model knows only English: pass --judge=SPEC")
    met = {
        name: max(await asyncio.gather(*(_follows(text, exchange, models) for exchange in case.exchanges)))
        for name, text in case.criteria.items()
    }
    return Verdict(100 * fmean(met.values()), "Estimated by an entailment model.", criteria=met)


async def _follows(statement: str, exchange: Exchange, models: TextModels) -> float:
    asked = f'The caller says "{exchange.question[-_QUESTION_CHARS:]}" ' if exchange.question else ""
    # From "Please call me back" alone, the model concludes that the assistant offers to.
    if asked and await models.follows(f'{asked}The assistant replies "I see."', statement) >= 0.5:
        asked = ""
    # Each sentence is read alone too, since a denial beside it would hide it.
    parts = dict.fromkeys((exchange.reply, *_SENTENCE_END.split(exchange.reply)))
    passages = [f'{asked}The assistant replies "{part}"' for part in parts if any(map(str.isalnum, part))]
    return max(await asyncio.gather(*(models.follows(passage, statement) for passage in passages)), default=0.0)
