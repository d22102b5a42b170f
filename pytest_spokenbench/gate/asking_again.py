"""Settles a fall that may be chance, from further replies to the same samples under new seeds.

All of it follows from the stored replies, so `compare` reaches the verdict that the run did.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pytest_spokenbench.core.formatting import number, without_float_noise
from pytest_spokenbench.core.metrics import SCORE
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.gate.comparisons import FALSE_ALARM
from pytest_spokenbench.gate.result import Drop, GateVerdict
from pytest_spokenbench.gate.series import KeySeries
from pytest_spokenbench.stats.paired import exchange_p_value

ROUNDS = 4
"""How often every sample of a key is asked again, at most."""
MOST_REPLIES = 1000
"""A key gets fewer rounds where they would cost more than this, but always one."""
TRIES = 12
"""A model that seems to repeat itself must repeat its falls this often in all, and a case its miss."""
_MOST_UNSTEADY = 0.2
_NEARLY_PERFECT = 95
"""A baseline that scores this much shows little randomness, so falls from such baselines share 5% of their own."""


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
    key: KeySeries,
    drop: Drop,
    again: Mapping[str, Sequence[Record]],
    value: Callable[[Record], float],
    alpha: float,
    share: float,
) -> SecondLook:
    """`again` has the further records by id, and `value` reads one. The key has this `share` of the user's samples."""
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
        if done == 1 and (look := _if_it_repeats_itself(samples, drop.allowed)):
            return look
        amount = without_float_noise(sum(each.weight * (each.before - np.mean(each.known(done))) for each in samples))
        fall = f"Over {done + 1} replies to each sample, it is"
        if amount <= drop.allowed:
            return SecondLook("passed", f"{fall} within what is allowed.")
    p_value = exchange_p_value([(each.weight, np.array([each.before, *each.known(rounds)])) for each in samples])
    fall += f" worse by {number(amount, drop.definition.unit, least_decimals=2)}"
    if drop.metric == SCORE and drop.before >= _NEARLY_PERFECT:
        alpha = max(alpha, FALSE_ALARM * share)
    chance = f"(p = {max(p_value, 1e-12):.2g}, limit {alpha:.2g})"
    if p_value <= alpha:
        return SecondLook("failed", f"{fall}, and not by chance {chance}.")
    return SecondLook("inconclusive", f"{fall}, but the model varies too much to rule out chance {chance}.")


def _if_it_repeats_itself(samples: Sequence[_Sample], allowed: float) -> SecondLook | None:
    """A fall that comes back every time is real, in a model that nearly always repeats itself.

    So as long as such falls are over the allowance, only those samples are asked.
    """
    steady = [each for each in samples if _are_same(each.known(1))]
    if len(steady) < (1 - _MOST_UNSTEADY) * len(samples):
        return None
    rise = sum(each.weight * (each.first - each.before) for each in steady if each.first > each.before)
    fallen = [each for each in steady if each.before > each.first and not _are_same([each.before, each.first])]
    while without_float_noise(sum(each.weight * (each.before - each.first) for each in fallen) - rise) > allowed:
        tries = max(ROUNDS, math.ceil(TRIES / len(fallen))) if len(fallen) <= TRIES else 1
        if len(repeating := [each for each in fallen if _are_same(each.known(tries))]) < len(fallen):
            fallen = repeating
        elif wanted := _short_of(fallen, tries):
            return SecondLook(wanted=wanted)
        else:
            return SecondLook("failed", "Asked again, the model repeats itself, so that is not chance.")
    return None


def _are_same(values: Sequence[float]) -> bool:
    """A baseline file keeps only the first few decimals."""
    return math.isclose(min(values), max(values), rel_tol=1e-5)


def _short_of(samples: Sequence[_Sample], count: int) -> tuple[str, ...]:
    return tuple(each.id for each in samples if len(each.again) < count)
