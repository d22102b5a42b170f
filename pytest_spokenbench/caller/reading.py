"""Reads an agent's turns with the language model, and weighs its scores with what the values show."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from pytest_spokenbench.caller import prompts, readbacks
from pytest_spokenbench.caller.values import WHEN, mentions
from pytest_spokenbench.caller.wishes import Detail, Wishes
from pytest_spokenbench.caller.words import content
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.measure import caller_model, half_model
from pytest_spokenbench.measure.base import MeasurementClient, Request

ACTS = {
    "open": "asks what the caller wants",
    "ask": "asks for a fact",
    "recall": "asks for something that the goal says",
    "lacks": "asks for something that the caller does not know",
    "again": "asks for the last answer once more",
    "spell": "asks for a spelling",
    "choose": "offers options",
    "polar": "calls for a yes or a no",
    "hold": "needs no answer, and more will follow",
    "more": 'asks "Anything else?"',
    "over": "brings the call to its close",
}
"""What a turn of the agent can do."""
MAY_BE_ABOUT = 0.15
"""The least chance that a question is about a fact, for the model to be asked what follows from that fact."""


class Acts(NamedTuple):
    chances: dict[str, float]
    done: float
    """The chance that the turn reports something as carried out."""

    def chance(self, *acts: str) -> float:
        return sum(self.chances[act] for act in acts)


class Verdict(NamedTuple):
    yes: float
    """The chance that yes is the right answer."""
    misread: float
    """If it is no, the chance that the agent has a detail wrong, as opposed to offering what is not wanted."""
    fact: Detail | None
    """The yes-or-no fact that the question is about."""


class Reader:
    def __init__(self, measurements: MeasurementClient, wishes: Wishes) -> None:
        self._measurements = measurements
        self._wishes = wishes

    async def acts(self, said: str) -> Acts:
        ((*scores, done),) = await self._scores(prompts.act(self._wishes, said))
        return Acts(dict(zip(ACTS, softmax(scores).tolist(), strict=True)), float(expit(done)))

    async def asked(self, said: str, details: Sequence[Detail]) -> dict[Detail, float]:
        """For each fact, the chance that the turn asks about it."""
        rows = await self._scores(prompts.asked(self._wishes, said, details))
        return {detail: float(expit(score)) for detail, (score,) in zip(details, rows, strict=True)}

    async def verdict(self, said: str) -> Verdict:
        (scores,) = await self._scores(prompts.agrees(self._wishes, said))
        about = await self.asked(said, self._wishes.answers)
        fact = max(about, key=about.__getitem__, default=None)
        chance, follows = about[fact] if fact else 0.0, 0.0
        if fact and chance >= MAY_BE_ABOUT:
            ((follows,),) = await self._scores(prompts.follows(fact, said))
        yes = _weighed("agrees", agreement_signs(self._wishes, said, scores, fact, chance, follows))
        return Verdict(yes, float(expit(scores[1])), fact if chance > 0.5 else None)

    async def picks(self, said: str, options: Sequence[str]) -> list[float]:
        """For each option, the chance that the caller wants it."""
        rows = await self._scores(prompts.picks(self._wishes, said, options))
        both = zip(options, rows, strict=True)
        return [_weighed("picks", option_signs(self._wishes, option, score)) for option, (score,) in both]

    async def unfinished(self, exchanges: Sequence[tuple[str, str]]) -> float:
        """The chance that the agent has not come to the goal, or to a part of it."""
        ((score,),) = await self._scores(prompts.unfinished(self._wishes, exchanges))
        return float(expit(score))

    async def _scores(self, request: Request) -> list[list[float]]:
        if not request["questions"]:
            return []
        result = await self._measurements.measure(caller_model.KIND, half_model.MODEL, request)
        if result.get("too_long"):
            raise Unscored("the caller knows more facts than its model can read. Give it fewer, or name a --caller")
        return list(result["scores"])


def agreement_signs(
    wishes: Wishes, said: str, scores: Sequence[float], fact: Detail | None, about: float, follows: float
) -> list[float]:
    """What speaks for a yes or a no. `about` is the chance that the question is about the fact."""
    agrees, _, votes = scores
    compared, swaps = readbacks.compared(wishes, said), readbacks.swaps(wishes, said)
    clashing = {each.want.kind for each in readbacks.clashes(compared)}
    about = 0.0 if clashing - {"money"} else about  # A fact says nothing of a wrong day beside it.
    return [
        agrees,
        about * agrees,
        votes,
        about * votes,
        about * follows,
        about * (1 if fact and fact.answer else -1),
        not clashing.isdisjoint(WHEN),
        "money" in clashing,
        "number" in clashing,
        bool(compared) and not clashing,
        bool(readbacks.right_facts(wishes, said)),
        bool(swaps),
        any(theirs.split()[-1].istitle() for theirs, _ in swaps),
        readbacks.has_another_name(wishes, said),
        wishes.pays_nothing and any(each.kind == "money" and each.size for each in mentions(said)),
        any(each.matches and each.want.between is not None for each in compared) and not clashing,
        any(each.want.between or each.want.kind == "day" for each in readbacks.clashes(compared)),
        any(each.may_be_ours for each in readbacks.near_misses(wishes, said)),
    ]


def option_signs(wishes: Wishes, option: str, score: float) -> list[float]:
    compared = readbacks.compared(wishes, option, bare_hours=True)
    return [
        score,
        len({each.want.kind for each in compared if each.matches}),
        bool(readbacks.clashes(compared)),
        bool(content(option) & content(wishes.text)),
    ]


def _weighed(head: str, signs: list[float]) -> float:
    weights = half_model.read_heads(caller_model.HEADS)[f"{head}_signs"]
    return float(expit(np.dot(weights, [*signs, 1])))
