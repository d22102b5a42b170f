"""`--max-drop` and `--min-score`, parsed."""

import difflib
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, SCORE, MetricDefinition, join_key, split_key
from pytest_spokenbench.core.settings import GateSettings


@dataclass(frozen=True)
class Thresholds:
    """The gate's options as numbers."""

    by_metric: dict[str, float]
    """The drops that the user allows on a metric, or on SCORE, wherever no key says otherwise."""
    by_key: dict[str, float]
    floors: dict[str, float]
    allow_lost: int
    strict: bool

    def as_options(self) -> list[str]:
        """The options that give these thresholds."""
        drops = (self.by_metric | self.by_key).items()
        options = [f"--max-drop={f'{key}=' if key else ''}{amount!r}" for key, amount in drops]
        options += [f"--min-score={key}={floor!r}" for key, floor in self.floors.items()]
        return options + [f"--allow-lost={self.allow_lost}"] * bool(self.allow_lost) + ["--strict-gate"] * self.strict

    def allowed(self, metric: str, definition: MetricDefinition) -> float | None:
        """The drop that a metric is allowed in general. None if only a key can gate it."""
        return self.by_metric.get(metric, definition.max_drop)


def parse_thresholds(settings: GateSettings) -> Thresholds:
    """Raises InputError for a malformed entry. A later entry for the same key wins."""
    drops = dict(_max_drop(entry) for entry in settings.max_drop)
    if not isinstance(settings.allow_lost, int) or settings.allow_lost < 0:
        raise InputError(f"--allow-lost={settings.allow_lost}: give a number of samples, from 0 up.")
    floors = dict(_min_score(entry) for entry in settings.min_score)
    require_sensible_floors(floors, BUILT_IN_METRICS)
    return Thresholds(
        by_metric={key: amount for key, amount in drops.items() if "/" not in key},
        by_key={key: amount for key, amount in drops.items() if "/" in key},
        floors=floors,
        allow_lost=settings.allow_lost,
        strict=settings.strict,
    )


def require_sensible_floors(floors: Mapping[str, float], metrics: Mapping[str, MetricDefinition]) -> None:
    """Raises InputError for a floor on one of these metrics for which lower is better."""
    for key, floor in floors.items():
        if (metric := split_key(key, metrics)[1]) != SCORE and metrics[metric].higher_is_better is False:
            raise InputError(
                f"--min-score={key}={floor:g}: {lower_is_better(key)} Limit its rise with --max-drop={key}=AMOUNT."
            )


def suggestion(key: str, known: Collection[str], metrics: Iterable[str]) -> str:
    """A sentence that names the key or metric that the user may have meant."""
    names = list(metrics)
    group, metric = split_key(key, names)
    keys = [*(join_key(name, metric) for name in known), *names]
    keys += [join_key(name, each) for name in known if group.startswith(name) for each in names]
    spelt = {each.lower(): each for each in keys}
    close = difflib.get_close_matches(key.lower(), spelt, n=1, cutoff=0.7)
    return f"Did you mean {spelt[close[0]]}?" if close else "The keys are those of summary.json."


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
    return key, floor


def lower_is_better(key: str) -> str:
    return f"lower is better for {key}, so a floor would pass a worse model."


def _number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if math.isfinite(value) else None
