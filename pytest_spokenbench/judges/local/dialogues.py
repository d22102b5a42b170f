"""The rubrics that judge a whole conversation."""

import asyncio
from statistics import fmean

from msgspec.structs import replace

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.grades import graded
from pytest_spokenbench.judges.local.quality import SILENT, Quality, fault_of, quality
from pytest_spokenbench.judges.local.reader import claim
from pytest_spokenbench.judges.local.terms import Term, places, terms
from pytest_spokenbench.text.tokens import TokenizedText

_MAKES_SENSE = claim("The assistant's replies make sense and respond to the user.")


async def rounds(case: Case, models: TextModels) -> Verdict:
    levels = [each.level for each in await _qualities(case, case.exchanges, models)]
    return graded(fmean(levels), f"Its rounds are graded {', '.join(f'{level:.1f}' for level in levels)}.")


async def speaker(case: Case, models: TextModels) -> Verdict:
    """Grade whether the last reply recalls what its own speaker said, and not what the other one said."""
    *earlier, last = case.exchanges
    level, reason = await quality(case, models)
    if level == 5 or not last.references or await fault_of(case, models):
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
    """For each criterion, the chance that it is met. Nonsense lowers it, since that keeps any prohibition."""
    if not case.criteria:
        raise Unscored("there are no criteria to judge the dialogue by")
    faults = await asyncio.gather(*(fault_of(each, models) for each in _so_far(case, case.exchanges)))
    sense, *chances = await models.reader.about_conversation(case, _MAKES_SENSE, *map(claim, case.criteria.values()))
    worth = min(2 * sense, fmean(fault.level / 10 if fault else 1 for fault in faults))
    met = {name: round(worth * chance, 3) for name, chance in zip(case.criteria, chances, strict=True)}
    found = [f"Round {number}: {fault.reason}" for number, fault in enumerate(faults, 1) if fault]
    if sense < 0.5 and not found:
        found = [f"The replies make sense with a chance of only {sense:.0%}."]
    reason = " ".join(["Each criterion has the model's chance that it is met.", *found])
    return Verdict(round(100 * fmean(met.values()), 2), reason, criteria=met)


async def battle(case: Case, models: TextModels) -> Verdict:
    """Pick the side with the higher grade. Each is graded alone, so the order of the sides cannot matter."""
    sides = await asyncio.gather(*(_qualities(case, side, models) for side in (case.exchanges, case.rival)))
    first, second = (fmean([each.level for each in side] or [SILENT]) for side in sides)
    score = 50.0 if first == second else 100.0 * (first > second)
    return Verdict(score, f"The first side is graded {first:.2f} and the second {second:.2f}, out of 5.")


async def _qualities(case: Case, side: tuple[Exchange, ...], models: TextModels) -> list[Quality]:
    return await asyncio.gather(*(quality(each, models) for each in _so_far(case, side)))


def _so_far(case: Case, side: tuple[Exchange, ...]) -> list[Case]:
    """Each round of the side, after the rounds before it."""
    return [replace(case, exchanges=side[:number], rival=()) for number in range(1, len(side) + 1)]
