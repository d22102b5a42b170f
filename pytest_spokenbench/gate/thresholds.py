"""`--max-drop` and `--min-score`, parsed."""

import difflib
import math
from collections.abc import Iterable
from dataclasses import dataclass

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import METRICS
from pytest_spokenbench.core.settings import GateSettings

SCORE = ""
"""Stands for the 0 to 100 score where a metric's name could be."""
DEFAULT_MAX_DROP = {SCORE: 2.0, "mos": 0.1, "error_rate": 2.0}


@dataclass(frozen=True)
class Thresholds:
    by_metric: dict[str, float]
    """The drop allowed wherever no key says otherwise, for each metric that is gated."""
    by_key: dict[str, float]
    floors: dict[str, float]
    asked: frozenset[str]
    """The metrics that were given an amount, and so may not be left out."""
    allow_lost: int
    strict: bool


def parse_thresholds(settings: GateSettings) -> Thresholds:
    """A later entry for the same key wins."""
    drops = dict(_max_drop(entry) for entry in settings.max_drop)
    if settings.allow_lost < 0:
        raise InputError(f"--allow-lost={settings.allow_lost}: give a number of samples, from 0 up.")
    general = {key: amount for key, amount in drops.items() if key == SCORE or key in METRICS}
    return Thresholds(
        by_metric=DEFAULT_MAX_DROP | general,
        by_key={key: amount for key, amount in drops.items() if key not in general},
        floors=dict(_min_score(entry) for entry in settings.min_score),
        asked=frozenset(general) - {SCORE},
        allow_lost=settings.allow_lost,
        strict=settings.strict,
    )


def split_key(key: str) -> tuple[str, str]:
    """`uro/basic/mos` as its dataset or aggregate, and its metric."""
    group, _, last = key.rpartition("/")
    return (group, last) if last in METRICS else (key, SCORE)


def join_key(group: str, metric: str) -> str:
    return f"{group}/{metric}" if metric else group


def suggestion(key: str, known: Iterable[str]) -> str:
    group, metric = split_key(key)
    spelt = {join_key(name, metric).lower(): join_key(name, metric) for name in known}
    spelt |= {
        f"{name}/{each}".lower(): f"{name}/{each}" for name in known for each in METRICS if group.startswith(name)
    }
    close = difflib.get_close_matches(key.lower(), [*spelt, *METRICS], n=1, cutoff=0.7)
    return f"Did you mean {spelt.get(close[0], close[0])}?" if close else "The keys are those of summary.json."


def _max_drop(entry: str) -> tuple[str, float]:
    key, equals, text = (part.strip() for part in entry.rpartition("="))
    amount = _number(text)
    if amount is None or amount < 0 or (equals and not key):
        raise InputError(
            f"--max-drop={entry}: expected an amount from 0 up, in the key's own unit, such as 2, uro/basic=1.5 "
            "or mos=0.1. Repeat the option for each key."
        )
    return key, amount


def _min_score(entry: str) -> tuple[str, float]:
    key, _, text = (part.strip() for part in entry.rpartition("="))
    floor = _number(text)
    if floor is None or not key:
        raise InputError(
            f"--min-score={entry}: expected KEY=VALUE, such as uro/basic=60. Repeat the option for each key."
        )
    metric = split_key(key)[1]
    if metric and not METRICS[metric].higher_is_better:
        raise InputError(f"--min-score={entry}: {lower_is_better(key)} Limit its rise with --max-drop={key}=AMOUNT.")
    return key, floor


def lower_is_better(key: str) -> str:
    return f"lower is better for {key}, so a floor would pass a worse model."


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
