"""The rubrics that judge a whole conversation."""

import asyncio
import re
from statistics import fmean

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Skipped, Unscored
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.local.base import TextModels, read_criteria
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.grades import graded
from pytest_spokenbench.judges.local.quality import ECHO, SILENT, Quality, quality
from pytest_spokenbench.judges.local.terms import Term, places, terms
from pytest_spokenbench.text.tokens import TokenizedText

_FALLBACK_TIE = 0.15
"""In grades. Without a language model, smaller differences between two sides are noise."""

_SENTENCE_END = re.compile(r"(?<=\w\w[.!?])\s+|\n+")
_QUESTION_CHARS = 500
"""The end of a long question is kept, which leaves the model room for the reply."""


async def rounds(case: Case, models: TextModels) -> Verdict:
    levels = [each.level for each in await _qualities(case, case.exchanges, models)]
    return graded(fmean(levels), f"Its rounds are graded {', '.join(f'{level:.1f}' for level in levels)}.")


async def speaker(case: Case, models: TextModels) -> Verdict:
    """Grade whether the last reply recalls what its own speaker said, and not what the other one said."""
    *earlier, last = case.exchanges
    level, reason, _, ceiling = await quality(case, models)
    if ceiling < 2 or level == 5 or not last.references:
        return graded(level, reason)
    reply, question, reference = map(TokenizedText, (without_echo(last), last.question, last.references[0]))
    turns = [TokenizedText(exchange.question) for exchange in earlier]
    # What only one of the speakers said.
    distinctive = [
        term
        for speech in turns
        for term in terms(speech, question)
        if not any(places(term, other) for other in turns if other is not speech)
    ]

    def asserted(text: TokenizedText, term: Term) -> bool:
        return any(not text.denies(at, term.length) for at in places(term, text))

    own = [term for term in distinctive if asserted(reference, term)]
    if not own:
        return graded(level, reason)
    others = [term for term in terms(turns[-1], question) if term in distinctive and not places(term, reference)]
    right, wrong = (sum(asserted(reply, term) for term in group) for group in (own, others if len(turns) > 1 else []))
    if right * 2 >= len(own) and right > wrong:
        return graded(4 if wrong or right < len(own) else 5, "It recalls what this speaker said.")
    if wrong:
        return graded(2 if right else 1, "It answers with what the other speaker said.")
    return graded(min(level, 2), "It does not recall what this speaker said.")


async def criteria(case: Case, models: TextModels) -> Verdict:
    """For each criterion, a degree from 0 to 1: the probability that it is met, held down by rounds of nonsense."""
    if not case.criteria:
        raise Unscored("there are no criteria to judge the dialogue by")
    qualities = await _qualities(case, case.exchanges, models)
    # The fallback cannot read a criterion, and gives each one the grade of the replies.
    levels = [each.ceiling if models.reader else each.level for each in qualities]
    worth = fmean(0.0 if level == SILENT else 0.1 + 0.9 * (level - 1) / 4 for level in levels)
    found = await read_criteria(case, models.reader) if models.reader else [1.0] * len(case.criteria)
    met = {name: round(worth * yes, 2) for name, yes in zip(case.criteria, found, strict=True)}
    reason = f"Estimated from replies graded {', '.join(f'{each.level:.1f}' for each in qualities)} out of 5."
    return Verdict(round(100 * fmean(met.values()), 2), reason, criteria=met)


async def battle(case: Case, models: TextModels) -> Verdict:
    """Pick the side with the higher grade. Each is graded alone, so the order of the sides cannot matter."""
    sides = await asyncio.gather(*(_qualities(case, side, models) for side in (case.exchanges, case.rival)))
    first, second = (fmean([each.level for each in side] or [SILENT]) for side in sides)
    # A parrot's 1 is no tie with the 1.1 of a reply that at least says something of its own.
    margin = 0.0 if models.reader or min(first, second) <= ECHO else _FALLBACK_TIE
    score = 50.0 if abs(first - second) <= margin else 100.0 * (first > second)
    return Verdict(score, f"The first side is graded {first:.2f} and the second {second:.2f}, out of 5.")


async def behaviours(case: Case, models: TextModels) -> Verdict:
    """For each criterion, the highest probability that it follows from any reply, or from any one sentence.

    An entailment model gives it, since a small chat model misses most of what an assistant did.
    """
    if case.language != "en":
        raise Skipped("the local judge checks `must` and `must_not` only in English: pass --judge=hf:ID or another")
    met = {
        name: max(await asyncio.gather(*(_follows(claim, exchange, models) for exchange in case.exchanges)))
        for name, claim in case.criteria.items()
    }
    return Verdict(100 * fmean(met.values()), "Estimated by an entailment model.", criteria=met)


async def _follows(claim: str, exchange: Exchange, models: TextModels) -> float:
    asked = f'The caller says "{exchange.question[-_QUESTION_CHARS:]}" ' if exchange.question else ""
    # From "Please call me back" alone, the model concludes that the assistant offers to.
    if asked and await models.follows(f'{asked}The assistant replies "I see."', claim) >= 0.5:
        asked = ""
    # Each sentence is read alone too, since a denial beside it would hide it.
    parts = dict.fromkeys((exchange.reply, *_SENTENCE_END.split(exchange.reply)))
    passages = [f'{asked}The assistant replies "{part}"' for part in parts if any(map(str.isalnum, part))]
    return max(await asyncio.gather(*(models.follows(passage, claim) for passage in passages)), default=0.0)


async def _qualities(case: Case, side: tuple[Exchange, ...], models: TextModels) -> list[Quality]:
    """Each round of the side, read after the rounds before it."""
    so_far = (replace(case, exchanges=side[:number], rival=()) for number in range(1, len(side) + 1))
    return await asyncio.gather(*(quality(each, models) for each in so_far))
