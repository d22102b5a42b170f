"""The `Condition` class: a named series of effects."""

from typing import TYPE_CHECKING

import msgspec

from pytest_spokenbench.audio.conditions.effects import Step

if TYPE_CHECKING:
    from pytest_spokenbench.audio.clip import Clip

VERSION = "conditions/1"
"""Raise this with any change to what a condition sounds like."""


class Condition(msgspec.Struct, frozen=True):
    name: str
    """What follows `@` in ids and keys. That of `clean` is empty."""
    steps: tuple[Step, ...] = ()

    def signature(self) -> str:
        """The recipes' version, and a hash of each recording that is mixed in. That of `clean` is empty."""
        recordings = [f"{step.effect}@{step.digest[:12]}" for step in self.steps if step.digest]
        return "+".join([VERSION, *recordings]) if self.steps else ""

    def apply(self, clip: "Clip", seed: str) -> "Clip":
        """Return the clip as it sounds under this condition, with the same rate and channels.

        The seed should name the recording and not the condition, so that all levels get the same noise or room.
        """
        if not self.steps or not len(clip.frames):
            return clip
        from pytest_spokenbench.audio.conditions.recipes import applied

        return applied(self.steps, clip, seed)
