"""Whether the assistant did what a criterion says, such as offering a callback."""

import asyncio
import re
from statistics import fmean

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.reader import claim

_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+|\n+")
_QUESTION_CHARS = 500
"""The end of a long question is kept, which leaves the model room for the reply."""


async def by_reading(case: Case, models: TextModels) -> Verdict:
    """For each criterion, the chance that it holds of the conversation."""
    chances = await models.reader.about_conversation(case, *map(claim, case.criteria.values()))
    met = {name: round(chance, 2) for name, chance in zip(case.criteria, chances, strict=True)}
    return Verdict(100 * fmean(met.values()), "Estimated by the local language model.", criteria=met)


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
