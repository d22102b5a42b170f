"""Settles a fall that may be chance, from further replies to the same samples under new seeds.

All of it follows from the stored replies, so `compare` reaches the verdict that the run did.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pytest_spokenbench.core.formatting import number, without_float_noise
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.gate.result import Drop, GateVerdict
from pytest_spokenbench.gate.series import KeySeries
from pytest_spokenbench.stats.paired import exchange_p_value

ROUNDS = 4
"""How often every sample of a key is asked again, at most."""
MOST_REPLIES = 1000
"""A key gets fewer rounds where they would cost more than this, but always one."""
TRIES = 12
"""A model that seems to repeat itself must repeat its falls this often in all, and a case its miss."""


class SecondLook(NamedTuple):
    """A verdict with its reason, or else the ids of the samples to ask next. Neither, if no more can be learnt."""

    verdict: GateVerdict | None = None
    why: str = ""
    wanted: tuple[str, ...] = ()


class _Sample(NamedTuple):
    id: str
    weight: float
    before: float
    first: float
    again: list[float]
    """Higher is better in all of these. NaN stands for a reply that could not be measured."""

    def known(self, rounds: int) -> list[float]:
        return [self.first, *(value for value in self.again[:rounds] if not math.isnan(value))]


def second_look(
    key: KeySeries, drop: Drop, again: Mapping[str, Sequence[Record]], value: Callable[[Record], float], alpha: float
) -> SecondLook:
    """`again` has the further records by id, and `value` reads one."""
    sign = 1 if drop.after < drop.before else -1
    samples = [
        _Sample(
            new.id,
            weight / len(each.pairs),
            sign * before,
            sign * after,
            [sign * value(r) for r in again.get(new.id, ())],
        )
        for weight, each in key.weighted
        for (_, new), before, after in zip(each.pairs, each.before.tolist(), each.after.tolist(), strict=True)
    ]
    rounds = max(1, min(ROUNDS, MOST_REPLIES // len(samples)))
    for done in range(1, rounds + 1):
        if wanted := _short_of(samples, done):
            return SecondLook(wanted=wanted)
        if 2 * sum(math.isnan(each.again[done - 1]) for each in samples) > len(samples):
            return SecondLook()
        if done == 1 and (look := _if_it_repeats_itself(samples)):
            return look
        amount = without_float_noise(sum(each.weight * (each.before - np.mean(each.known(done))) for each in samples))
        fall = f"Over {done + 1} replies to each sample, it is"
        if amount <= drop.allowed:
            return SecondLook("passed", f"{fall} within what is allowed.")
    p_value = exchange_p_value([(each.weight, np.array([each.before, *each.known(rounds)])) for each in samples])
    fall += f" worse by {number(amount, drop.definition.unit, least_decimals=2)}"
    chance = f"(p = {max(p_value, 1e-12):.2g}, limit {alpha:.2g})"
    if p_value <= alpha:
        return SecondLook("failed", f"{fall}, and not by chance {chance}.")
    return SecondLook("passed", f"{fall}, which the model's own randomness explains {chance}.")


def _if_it_repeats_itself(samples: Sequence[_Sample]) -> SecondLook | None:
    """Any fall of a model that repeats itself is real. So as long as it does, only the fallen samples are asked."""
    fallen = [each for each in samples if each.before > each.first and not _are_same([each.before, each.first])]
    tries = max(ROUNDS, math.ceil(TRIES / len(fallen))) if 0 < len(fallen) <= TRIES else 1
    looked_at = [(each, 1) for each in samples] + [(each, tries) for each in fallen]
    if not all(_are_same(each.known(count)) for each, count in looked_at):
        return None
    if wanted := _short_of(fallen, tries):
        return SecondLook(wanted=wanted)
    return SecondLook("failed", "Asked again, the model repeats itself, so that is not chance.")


def _are_same(values: Sequence[float]) -> bool:
    """A baseline file keeps only the first few decimals."""
    return math.isclose(min(values), max(values), rel_tol=1e-5)


def _short_of(samples: Sequence[_Sample], count: int) -> tuple[str, ...]:
    return tuple(each.id for each in samples if len(each.again) < count)
