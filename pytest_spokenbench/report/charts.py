"""The geometry of the charts, which the templates draw as SVG."""

import math
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from pytest_spokenbench.runs.summary import Statistic

RADAR_RADIUS = 100
_LABEL_GAP = 12
_LINE_HEIGHT = 13


class Point(NamedTuple):
    x: float
    y: float


class Mark(NamedTuple):
    """One point of a line chart."""

    place: int
    """Its position along the chart, from 0."""
    name: str
    stat: Statistic
    joined: bool = True
    """False for a point that stands off the line."""


class AxisLabel(NamedTuple):
    at: Point
    anchor: str
    lines: list[str]


def radar_point(axis: int, axes: int, score: float) -> Point:
    """Where a score lies on a radar's axis. The first axis points up, and the rest follow clockwise."""
    angle, reach = 2 * math.pi * axis / axes, RADAR_RADIUS * score / 100
    return Point(round(reach * math.sin(angle), 1), round(-reach * math.cos(angle), 1))


def radar_outline(scores: Sequence[float | None]) -> str:
    """SVG points. An axis with no score is passed over, not drawn as 0."""
    points = [radar_point(axis, len(scores), score) for axis, score in enumerate(scores) if score is not None]
    return " ".join(f"{x},{y}" for x, y in points)


def radar_label(axis: int, axes: int, text: str) -> AxisLabel:
    """Place an axis's label just past its end, with room for a last line that gives the score."""
    x, y = radar_point(axis, axes, 100 + _LABEL_GAP)
    lines = textwrap.wrap(text, 14 if abs(x) > 1 else 40, break_long_words=False)
    height = _LINE_HEIGHT * (len(lines) + 1)
    top = y - height / 2 + height / 2 * (y / (RADAR_RADIUS + _LABEL_GAP))
    return AxisLabel(Point(x, round(top - 3, 1)), "middle" if abs(x) <= 1 else "start" if x > 0 else "end", lines)


class Scale(NamedTuple):
    """Maps values onto a chart's height or colours, between round ends."""

    low: float
    high: float

    @classmethod
    def covering(cls, values: Sequence[float]) -> "Scale":
        low, high = min(values), max(values)
        step = 10.0 ** math.floor(math.log10(max((high - low) / 2, abs(high) / 50, 0.01)))
        low, high = step * math.floor(low / step), step * math.ceil(high / step)
        return cls(low, max(high, low + step))

    def share(self, value: float) -> float:
        """0 at the low end, and 1 at the high end."""
        return (value - self.low) / (self.high - self.low)

    def y(self, value: float, top: float, bottom: float) -> float:
        return round(bottom - (bottom - top) * self.share(value), 1)
