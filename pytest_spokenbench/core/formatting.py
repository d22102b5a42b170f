"""Formats numbers, counts, lists and untrusted text for messages."""

import math
import re
from collections.abc import Sequence

DASH = "–"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_CI_COMMAND = re.compile(r"(?<!\S)(?=::[A-Za-z])|(?<=#)(?=#\w*\[)")
"""The place before GitHub's `::error::`, or within `##[error]`, Azure's `##vso[` and TeamCity's `##teamcity[`."""


def counted(number: int, noun: str) -> str:
    """The number with its noun, such as "1 sample" or "1,200 samples"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and a count of the rest."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def one_line(text: str, limit: int = 200) -> str:
    """The text on one line with no control characters, so that a reply or a file name cannot steer a terminal."""
    line = " ".join("".join(character if character.isprintable() else " " for character in text).split())
    return line if len(line) <= limit else f"{line[: limit - 3]}..."


def printable(text: str) -> str:
    """The text as it may be printed, where it can steer neither a terminal nor a CI service."""
    return inert(without_controls(text))


def inert(text: str) -> str:
    """The text with a backslash in whatever a CI service would take for a command, however the lines are broken."""
    return _CI_COMMAND.sub(r"\\", text)


def without_controls(text: str) -> str:
    """The text with control characters written out, apart from line ends and tabs."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], re.sub(r"\r\n?", "\n", text))


def number(value: float | None, unit: str = "points", *, least_decimals: int = 0) -> str:
    """A score or metric as tables show it. One of a user's own unit keeps three significant digits, however small."""
    if value is None or math.isnan(value):
        return DASH
    decimals = 1 if unit in ("points", "%") else 2
    if unit not in ("points", "%", "MOS", "s", "x") and 0 < abs(value) < 0.1:
        decimals = min(15, 2 - math.floor(math.log10(abs(value))))
    return f"{value:z.{max(decimals, least_decimals)}f}".replace("-", "−")


def interval(ends: Sequence[float] | None, unit: str = "points") -> str:
    """A confidence interval, such as "61.2 to 70.4", or "" if there is none."""
    return " to ".join(number(end, unit) for end in ends or ())


def signed(value: float, unit: str = "points") -> str:
    """A change, with its sign. One that rounds to nothing has none."""
    text = number(value, unit)
    return f"+{text}" if value > 0 and float(text) else text


def without_float_noise(value: float) -> float:
    """The value to ten significant digits, so that 2.0000000000001 is not over a limit of 2."""
    return float(f"{value:.10g}")
