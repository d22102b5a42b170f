"""What a run stores about each metric, so that it can be summarised, gated and shown without the code behind it."""

import math
from collections.abc import Container, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

SCORE = ""
"""Stands for the 0 to 100 score, where a metric's name could be."""
SCORE_UNIT = "points"
DECIMALS = 4
"""What a baseline file keeps of a score or a built-in metric. The gate takes a smaller difference for none."""
OUTSIDE = ":outside"
"""Follows a speech check's name to name the share of replies outside its range."""
P95 = ":p95"
"""Follows a latency's name to name its 95th percentile."""
_LARGEST = 1e50
"""The statistics raise values to the fourth power, which must not overflow."""


class MetricDefinition(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a metric's values are to be read. It is part of the stored formats."""

    title: str
    unit: str = ""
    higher_is_better: bool | None
    """None if a change in either direction is a regression."""
    max_drop: float | None = None
    """The worsening that the gate allows by default. With None, the metric is gated only when `--max-drop` names it."""
    worst: float | None = None
    """What the gate counts for a reply that has no value, such as a silent one."""
    minimum: float | None = None
    maximum: float | None = None
    """The lowest and the highest possible value, at which a confidence interval ends."""
    decimals: int | None = None
    """How many decimal places mean something. None keeps them all."""
    is_latency: bool = False
    """A latency is summarised by its median over all samples, and compared only at equal concurrency.

    Any other metric is averaged within each dataset, and then over the datasets.
    """
    normal: tuple[float | None, float | None] | None = None
    """For a speech check, the lowest and highest value that a listener would accept. None is no limit."""
    max_outside: float | None = None
    """By how many percentage points the gate lets the share of replies outside that range rise."""
    is_check: bool = False
    """Whether it is one of the speech checks, which the gate and the reports treat as a group."""

    def is_outside(self, value: float) -> bool:
        low, high = self.normal or (None, None)
        return (low is not None and value < low) or (high is not None and value > high)

    @property
    def is_yes_or_no(self) -> bool:
        """Whether it is a speech check whose values are 0 and 100, so that its mean is the share outside its range."""
        return self.normal == (None, 0) and self.unit == "%"

    @property
    def heading(self) -> str:
        """The title with its unit, for a column."""
        return self.title if self.unit in (self.title, "x", "") else f"{self.title} ({self.unit})"


def _built_in(title: str, unit: str, higher_is_better: bool = False, **more: Any) -> MetricDefinition:
    return MetricDefinition(
        title=title, unit=unit, higher_is_better=higher_is_better, minimum=0.0, decimals=DECIMALS, **more
    )


SCORE_DEFINITION = _built_in("Score", SCORE_UNIT, higher_is_better=True, max_drop=2.0, worst=0.0)
BUILT_IN_METRICS = {
    "mos": _built_in("MOS", "MOS", higher_is_better=True, max_drop=0.1, worst=1.0, maximum=5.0),
    "error_rate": _built_in("WER/CER", "%", max_drop=2.0, worst=100.0),
    "first_audio": _built_in("First audio", "s", is_latency=True),
    "total_time": _built_in("Total time", "s", is_latency=True),
    "rtf": _built_in("Real-time factor", "x", is_latency=True),
}
"""The metrics that every run has. A run that stores no definitions has just these."""
TEXT_SCORE = "text_score"
TEXT_SCORE_DEFINITION = _built_in("Text score", SCORE_UNIT, higher_is_better=True, worst=0.0)
"""What a speaking model's own text would have scored."""


def with_shares(metrics: Mapping[str, MetricDefinition]) -> dict[str, MetricDefinition]:
    """These metrics as the gate tests them: each speech check with a range also as the share outside that range."""
    gated = dict(metrics)
    for name, each in metrics.items():
        if each.is_yes_or_no:
            gated[name] = replace(each, max_drop=each.max_outside)
        elif each.normal:
            title = f"{each.title} out of range"
            gated[name + OUTSIDE] = _built_in(title, "%", max_drop=each.max_outside, is_check=True)
    return gated


def define_metric(name: str, unit: str, higher_is_better: bool | None, max_drop: float | None) -> MetricDefinition:
    """The definition of a user's metric. Raises ValueError for an argument that cannot be right."""
    if not isinstance(name, str) or not name.replace("-", "_").isidentifier() or len(name) > 64:
        raise ValueError(f"{name!r} cannot name a metric. Use up to 64 letters, digits, `_` and `-`, a letter first.")
    if not isinstance(unit, str) or not unit.isprintable():
        raise ValueError(f"the unit of {name} is {unit!r}. Give a short text, such as 'words'.")
    if not isinstance(higher_is_better, bool | None):
        raise ValueError(f"higher_is_better of {name} is {higher_is_better!r}. Give True, False or None.")
    if max_drop is not None and (not hasattr(max_drop, "__float__") or not 0 <= max_drop < math.inf):
        raise ValueError(f"max_drop of {name} is {max_drop!r}. Give the worsening to allow, from 0 up.")
    allowed = None if max_drop is None else float(max_drop)
    return MetricDefinition(title=name, unit=unit, higher_is_better=higher_is_better, max_drop=allowed)


def metric_value(name: str, given: Any) -> float | None:
    """A user's value as a plain float. NumPy and torch scalars are taken, and NaN is a missing value, as None is."""
    if given is None:
        return None
    try:
        value = given.item() if hasattr(given, "item") else given
        value = float(value) if hasattr(value, "__float__") else math.inf
    except (ValueError, RuntimeError, OverflowError):
        value = math.inf
    if abs(value) > _LARGEST:
        raise ValueError(f"the value of {name} is {given!r:.60}. Give one finite number, or None.")
    return None if math.isnan(value) else value


def split_key(key: str, metrics: Container[str]) -> tuple[str, str]:
    """Splits `uro/basic/mos` into its dataset or aggregate and its metric. A score's key has the metric SCORE."""
    group, _, last = key.rpartition("/")
    return (group, last) if last in metrics else (key, SCORE)


def join_key(group: str, metric: str) -> str:
    """The reverse of `split_key`."""
    return f"{group}/{metric}" if metric else group
