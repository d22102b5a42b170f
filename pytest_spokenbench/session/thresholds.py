"""Reads the gate's thresholds. pytest, the commands and the Python interface all get theirs from here."""

import math

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.gate.thresholds import require_sensible_limits
from pytest_spokenbench.session.option_reader import OptionReader
from pytest_spokenbench.session.options import Options


def read_thresholds(options: Options) -> Thresholds:
    """Raises InputError for a malformed entry. A later entry for the same key wins."""
    read = OptionReader(options)
    drops = dict(map(_max_drop, read.merged("max-drop")))
    floors = dict(_limit(entry, "min-score", "uro/basic=60") for entry in read.merged("min-score"))
    ceilings = dict(_limit(entry, "max-value", "first_audio:p95=1.5") for entry in read.merged("max-value"))
    require_sensible_limits(floors, ceilings, BUILT_IN_METRICS)
    return Thresholds(
        by_metric={key: amount for key, amount in drops.items() if "/" not in key},
        by_key={key: amount for key, amount in drops.items() if "/" in key},
        floors=floors,
        ceilings=ceilings,
        allow_lost=read.count("allow-lost", 0) or 0,
        strict=bool(read.value("strict-gate")),
    )


def _max_drop(entry: str) -> tuple[str, float]:
    key, equals, text = (part.strip() for part in entry.rpartition("="))
    amount = _number(text)
    if amount is None or amount < 0 or (equals and not key):
        raise InputError(
            f"--max-drop={entry}: expected an amount from 0 up, in the key's own unit, such as 2, uro/basic=1.5 "
            "or mos=0.1. Repeat the option for each key."
        )
    return key, amount


def _limit(entry: str, option: str, example: str) -> tuple[str, float]:
    key, _, text = (part.strip() for part in entry.rpartition("="))
    limit = _number(text)
    if limit is None or not key:
        raise InputError(f"--{option}={entry}: expected KEY=VALUE, such as {example}. Repeat the option for each key.")
    return key, limit


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
