"""Checks the keys that thresholds name."""

import difflib
from collections.abc import Collection, Iterable, Mapping

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import SCORE, MetricDefinition, join_key, split_key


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


def lower_is_better(key: str) -> str:
    return f"lower is better for {key}, so a floor would pass a worse model."
