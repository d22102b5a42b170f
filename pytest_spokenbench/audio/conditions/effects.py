"""The effects that conditions are made of, the levels that each takes, and the curves that those levels form."""

from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from pytest_spokenbench.core.samples import SILENCE

Harder = Literal["lower", "higher", "either"]

BABBLE_POOL = Path(__file__).with_name("babble.ogg")
"""Made once by `fixtures/render/babble.py`."""


class Step(msgspec.Struct, frozen=True, omit_defaults=True):
    """One effect at one level."""

    effect: str
    level: float = 0.0
    path: str = ""
    """The user's noise file."""
    digest: str = ""
    """The SHA-256 of that file, or of the babble pool."""


class Scale(NamedTuple):
    """The levels that an effect takes."""

    unit: str
    lowest: float
    highest: float
    harder: Harder
    example: str
    suffix: str = ""
    """What may be typed after the number, in lower case."""


class Curve(NamedTuple):
    """Where a condition lies among those that differ from it only in their level."""

    family: str
    """The condition's name with `*` for the level, such as `babble:*+phone`."""
    level: float
    unit: str
    harder: Harder
    """Which levels are harder. Speed has `either`, because it is hard on both sides of 1."""


SCALES = {
    "noise": Scale("dB SNR", -20, 60, "lower", "noise:5", "db"),
    "babble": Scale("dB SNR", -20, 60, "lower", "babble:5", "db"),
    "file": Scale("dB SNR", -20, 60, "lower", "file:noise/cafe.wav:10", "db"),
    "room": Scale("s RT60", 0.2, 3, "higher", "room:1", "s"),
    "opus": Scale("kbit/s", 6, 64, "lower", "opus:12", "kbps"),
    "loss": Scale("% lost", 0.1, 90, "higher", "loss:10", "%"),
    "clip": Scale("of the peak", 0.0001, 0.9, "lower", "clip:0.1"),
    "speed": Scale("times as fast", 0.5, 2, "either", "speed:1.5", "x"),
}

WITHOUT_LEVEL = {
    "clean": (),
    "phone": (Step("phone"),),
    SILENCE: (Step(SILENCE),),
    "call": (Step("babble", 15.0), Step("phone"), Step("loss", 2.0)),
}


def curve_of(name: str) -> Curve | None:
    """Return the curve that the named condition is a point of, or None unless the name has exactly one level."""
    parts = name.split("+")
    levelled = [place for place, part in enumerate(parts) if ":" in part]
    if len(levelled) != 1:
        return None
    start, _, level = parts[levelled[0]].rpartition(":")
    if not (scale := SCALES.get(start.partition(":")[0])):
        return None
    parts[levelled[0]] = f"{start}:*"
    try:
        return Curve("+".join(parts), float(level), scale.unit, scale.harder)
    except ValueError:
        return None
