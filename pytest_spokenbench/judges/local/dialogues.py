"""The rubrics that judge a whole conversation."""

import asyncio
import re
from statistics import fmean

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.grades import graded
from pytest_spokenbench.judges.local.quality import ECHO, SILENT, Quality, loops, quality
from pytest_spokenbench.judges.local.reading import read_criteria
from pytest_spokenbench.judges.local.terms import Term, places, terms
from pytest_spokenbench.text.tokens import TokenizedText

_FALLBACK_TIE = 0.15
"""In grades. Without a language model, smaller differences between two sides are noise."""
_ABOUT_FORM = re.compile(r"gramma|fluen|intelligib|well.formed|pronunc|语法|流畅|通顺", re.IGNORECASE)
_ABOUT_RELEVANCE = re.compile(r"relevan|on.topic|coheren|consisten|concise|相关|切题|连贯", re.IGNORECASE)


async def rounds(case: Case, models: TextModels) -> Verdict:
    levels = [each.level for each in await _qualities(case, case.exchanges, models)]
    return graded(fmean(levels), f"Its rounds are graded {', '.join(f'{level:.1f}' for level in levels)}.")


async def speaker(case: Case, models: TextModels) -> Verdict:
    """The last reply must recall what its own speaker said, and not what the other one said."""
    *earlier, last = case.exchanges
    level, reason, _, ceiling = await quality(case, models)
    if ceiling < 2 or level == 5 or not last.references:
        return graded(level, reason)
    reply, question, reference = (
        TokenizedText(without_echo(last)),
        TokenizedText(last.question),
        TokenizedText(last.references[0]),
    )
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
    if models.reader:
        sense = fmean(0.0 if each.level == SILENT else 0.1 + 0.9 * (each.ceiling - 1) / 4 for each in qualities)
        found = await read_criteria(case, models.reader)
        met = {name: round(sense * yes, 2) for name, yes in zip(case.criteria, found, strict=True)}
    else:
        met = await _criteria_by_similarity(case, [each.level for each in qualities], models)
    reason = f"Estimated from replies graded {', '.join(f'{each.level:.1f}' for each in qualities)} out of 5."
    return Verdict(round(100 * fmean(met.values()), 2), reason, criteria=met)


async def _criteria_by_similarity(case: Case, levels: list[float], models: TextModels) -> dict[str, float]:
    """The fallback: how good the replies are, and how near they come to each criterion's subject."""
    worth = fmean(0.0 if level == SILENT else 0.1 + 0.9 * (level - 1) / 4 for level in levels)
    fluent = fmean(
        0.0 if level == SILENT else 0.3 if level == ECHO or loops(TokenizedText(exchange.reply)) else 1.0
        for level, exchange in zip(levels, case.exchanges, strict=True)
    )
    answers = [without_echo(exchange) for level, exchange in zip(levels, case.exchanges, strict=True) if level > ECHO]
    nearness = [await models.similarities(answer, *case.criteria.values()) for answer in answers]
    met = {}
    for n, (name, text) in enumerate(case.criteria.items()):
        nearest = min(1.0, max([0.0, *(row[n] / 0.45 for row in nearness)]))
        general = worth if _ABOUT_RELEVANCE.search(text) else worth * (0.6 + 0.4 * nearest)
        met[name] = round(fluent if _ABOUT_FORM.search(text) else general, 3)
    return met


async def battle(case: Case, models: TextModels) -> Verdict:
    """Each side is graded alone, so the order of the sides cannot matter."""
    sides = await asyncio.gather(*(_qualities(case, side, models) for side in (case.exchanges, case.rival)))
    first, second = (fmean([each.level for each in side] or [SILENT]) for side in sides)
    # A parrot's 1 is no tie with the 1.1 of a reply that at least says something of its own.
    margin = 0.0 if models.reader or min(first, second) <= ECHO else _FALLBACK_TIE
    score = 50.0 if abs(first - second) <= margin else 100.0 * (first > second)
    return Verdict(score, f"The first side is graded {first:.2f} and the second {second:.2f}, out of 5.")


async def _qualities(case: Case, side: tuple[Exchange, ...], models: TextModels) -> list[Quality]:
    """Each round of the side, read after the rounds before it."""
    so_far = (replace(case, exchanges=side[:number], rival=()) for number in range(1, len(side) + 1))
    return await asyncio.gather(*(quality(each, models) for each in so_far))
