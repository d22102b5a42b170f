"""Asks the run's judge what the model did, for a case's `must` and `must_not`."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite.checks import Check, label_of
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.judges.base import Case, Exchange, Verdict
from pytest_spokenbench.judges.rubrics import Rubric

BEHAVIOUR = Rubric.from_file(
    Path(__file__).with_name("behaviour.txt"), form="criteria", local_check="english_behaviour"
)
IN_OTHER_LANGUAGES = replace(BEHAVIOUR, local_check="behaviour")
"""The local judge then needs its language model."""


def rubric_for(language: str) -> Rubric:
    return BEHAVIOUR if language == "en" else IN_OTHER_LANGUAGES


async def chances_done(
    behaviours: Sequence[str],
    exchanges: tuple[Exchange, ...],
    language: str,
    context: ScoringContext,
    rubric: Rubric = BEHAVIOUR,
) -> tuple[list[float], Verdict]:
    """The chance that the model did each thing in any turn, and the verdict that gives them.

    The judge says only whether each thing was done, since small models misread a question about not doing it.
    """
    criteria = {f"c{number}": f"The assistant {text.rstrip('.')}." for number, text in enumerate(behaviours, 1)}
    verdict = await context.judges.judge(Case(rubric, exchanges, language, criteria=criteria))
    return [verdict.criteria[name] for name in criteria], verdict


async def check_behaviours(exchanges: tuple[Exchange, ...], sample: Sample, context: ScoringContext) -> list[Check]:
    """Check the case's `must` and `must_not`. A tie breaks either kind."""
    listed = [(key, text) for key in ("must_not", "must") for text in sample.details.get(key, ())]
    if not listed:
        return []
    texts, language = [text for _, text in listed], sample.dataset.language
    chances, verdict = await chances_done(texts, exchanges, language, context, rubric_for(language))
    checks = []
    for chance, (key, text) in zip(chances, listed, strict=True):
        label = label_of(key, text)
        if key == "must_not":
            check = Check(label, chance < 0.5, "not done" if chance < 0.5 else "done", "prohibition")
        else:
            check = Check(label, chance > 0.5, "done" if chance > 0.5 else "not done", share=label)
        odds = f"The judge puts the chance that it was done at {chance:.0%}. " if 0 < chance < 1 else ""
        checks.append(check._replace(estimate=verdict.estimate, explanation=odds + verdict.reason))
    return checks
