"""The rubrics that grade one reply from 1 to 5."""

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.base import Case, Verdict
from pytest_spokenbench.judges.local.base import TextModels
from pytest_spokenbench.judges.local.echo import without_echo
from pytest_spokenbench.judges.local.quality import loops, quality
from pytest_spokenbench.text.language import named_language
from pytest_spokenbench.text.tokens import TokenizedText


def graded(level: float, reason: str) -> Verdict:
    """The grade times 20."""
    return Verdict(round(20.0 * max(1, level), 1), reason)


async def reply(case: Case, models: TextModels) -> Verdict:
    return graded(*await quality(case, models))


async def language(case: Case, models: TextModels) -> Verdict:
    requirement = case.context.get("requirement", "")
    if (wanted := named_language(requirement)) is None:
        raise Unscored(
            f"the local judge cannot tell which language {requirement!r} asks for. Give its name or ISO code, "
            "or pass --judge=SPEC"
        )
    if not (rest := without_echo(case.exchanges[-1])):
        return graded(1, "It only repeats the question.")
    shares = await models.languages(rest, wanted)
    share = shares.get(wanted, 0.0)
    level = 1 + sum(share >= step for step in (0.1, 0.4, 0.7, 0.9))
    detected = ", ".join(f"{part:.0%} {code}" for code, part in shares.items()) or "in no language"
    if loops(TokenizedText(rest)):
        return graded(min(level, 3), f"It is {detected}, but repeats itself.")
    return graded(level, f"It is {detected}, and {wanted} was asked for.")
