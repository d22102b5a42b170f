"""Checks the keys that thresholds name."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import P95, MetricDefinition, join_key, split_key


def require_sensible_limits(
    floors: Mapping[str, float], ceilings: Mapping[str, float], metrics: Mapping[str, MetricDefinition]
) -> None:
    """Raises InputError for a floor on one of these metrics for which lower is better, and for the reverse."""
    for key, floor in floors.items():
        if (definition := metrics.get(metric_in(key))) and definition.higher_is_better is False:
            raise InputError(
                f"--min-score={key}={floor:g}: {wrong_way(key, is_ceiling=False)} Use --max-value, or limit its rise "
                f"with --max-drop={key}=AMOUNT."
            )
    for key, ceiling in ceilings.items():
        if (definition := metrics.get(metric_in(key))) and definition.higher_is_better:
            raise InputError(f"--max-value={key}={ceiling:g}: {wrong_way(key, is_ceiling=True)} Use --min-score.")
        if key.endswith(P95) and definition and not definition.is_latency:
            raise InputError(f"--max-value={key}={ceiling:g}: only a latency has a 95th percentile.")


def require_scale(key: str, floor: float) -> None:
    """Raises InputError for a floor on a score that is meant as a share, or that no score can reach."""
    if 0 < floor <= 1 or floor > 100:
        hint = f" For {floor:.0%}, write {key}={100 * floor:g}." if floor <= 1 else ""
        raise InputError(f"--min-score={key}={floor:g}: scores run from 0 to 100.{hint}")


def metric_in(key: str) -> str:
    """The last part of a key without `:p95`, which names its metric if it has one."""
    return key.rpartition("/")[2].removesuffix(P95)


def suggestion(key: str, known: Collection[str], metrics: Iterable[str]) -> str:
    """A sentence that names the key or metric that the user may have meant."""
    names = list(metrics)
    group, metric = split_key(key, names)
    keys = [*(join_key(name, metric) for name in known), *names]
    keys += [join_key(name, each) for name in known if group.startswith(name) for each in names]
    spelt = {each.lower(): each for each in keys}
    # A key is often typed without its beginning, as `clinic` for `suite/clinic`. The shortest one is then meant.
    for each in sorted(keys, key=len):
        for slash in re.finditer("/", each):
            spelt.setdefault(each[slash.end() :].lower(), each)
    close = difflib.get_close_matches(key.lower(), spelt, n=1, cutoff=0.7)
    return f"Did you mean {spelt[close[0]]}?" if close else "The keys are those of summary.json."


def wrong_way(key: str, *, is_ceiling: bool) -> str:
    way, limit = ("higher", "ceiling") if is_ceiling else ("lower", "floor")
    return f"{way} is better for {key}, so a {limit} would pass a worse model."
