"""The `Condition` class: a named series of effects, applied in order, each with random numbers of its own."""

import hashlib
from collections.abc import Callable

import msgspec
import numpy as np
from numpy.random import RandomState

from pytest_spokenbench.audio.clip import Clip
from pytest_spokenbench.audio.conditions import line, noise, room
from pytest_spokenbench.audio.conditions.effects import Step
from pytest_spokenbench.audio.conditions.levels import within_full_scale
from pytest_spokenbench.core.samples import SILENCE

VERSION = "conditions/1"
"""Raise this with any change to what a condition sounds like."""

_RECIPES: dict[str, Callable[[Clip, Step, RandomState], Clip]] = {
    "noise": noise.white,
    "babble": noise.recorded,
    "file": noise.recorded,
    "room": room.room,
    "phone": line.phone,
    "opus": line.opus,
    "loss": line.loss,
    "clip": line.clipped,
    "speed": line.speed,
    SILENCE: lambda clip, _step, _random: Clip(np.zeros_like(clip.frames), clip.rate),
}


class Condition(msgspec.Struct, frozen=True):
    name: str
    """What follows `@` in ids and keys. That of `clean` is empty."""
    steps: tuple[Step, ...] = ()

    def signature(self) -> str:
        """The recipes' version, and a hash of each recording that is mixed in. That of `clean` is empty."""
        recordings = [f"{step.effect}@{step.digest[:12]}" for step in self.steps if step.digest]
        return "+".join([VERSION, *recordings]) if self.steps else ""

    def apply(self, clip: Clip, seed: str) -> Clip:
        """Return the clip as it sounds under this condition, with the same rate and channels.

        The seed should name the recording and not the condition, so that all levels get the same noise or room.
        """
        if not self.steps or not len(clip.frames):
            return clip
        for place, step in enumerate(self.steps):
            earlier = sum(other.effect == step.effect for other in self.steps[:place])
            clip = _RECIPES[step.effect](clip, step, _random(f"{step.effect} {earlier} {seed}"))
        return Clip(within_full_scale(clip.frames), clip.rate)


def _random(seed: str) -> RandomState:
    """Seed NumPy's older generator, the only one whose numbers are promised to stay the same in later releases."""
    return RandomState(np.frombuffer(hashlib.sha256(seed.encode(errors="surrogatepass")).digest(), "<u4"))
