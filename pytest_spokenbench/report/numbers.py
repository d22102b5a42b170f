"""Figures as the pages and tables print them."""

from pytest_spokenbench.core.metrics import METRICS, SCORE_UNIT
from pytest_spokenbench.runs.summary import Statistic

DASH = "–"


def number(value: float | None, unit: str = SCORE_UNIT) -> str:
    return DASH if value is None else f"{value:z.{_decimals(unit)}f}".replace("-", "−")


def signed(value: float, unit: str = SCORE_UNIT) -> str:
    """A change. One that rounds to nothing has no sign."""
    text = number(value, unit)
    return f"+{text}" if value > 0 and float(text) else text


def interval(figure: Statistic) -> str:
    return " to ".join(number(end, figure.unit) for end in figure.ci95 or ())


def heading(metric_name: str) -> str:
    title, unit, *_ = METRICS[metric_name]
    return title if unit in (title, "x") else f"{title} ({unit})"


def _decimals(unit: str) -> int:
    return 1 if unit in (SCORE_UNIT, "%") else 2
