"""Which comparisons to make, and how the chance of a false alarm is shared among them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_spokenbench.core.metrics import SCORE, TEXT_SCORE, join_key
from pytest_spokenbench.core.records import Aggregate, made_by_tests
from pytest_spokenbench.core.samples import CUSTOM, benchmark_of

FALSE_ALARM = 0.05
EARLY_SHARE = 0.2
"""With `--early-stop`, the looks along the way share this much of each comparison's budget."""
_SHARES = {"aggregates": 3, "datasets": 1, "metrics": 1}
CHECKS = "checks"
_CHECKS_FALSE_ALARM = 0.02
"""The speech checks' own budget. An alarm also needs a change past the allowance, so they use very little of it."""


@dataclass(frozen=True)
class PlannedComparison:
    """One key to test, as a weighted sum of datasets."""

    key: str
    metric: str
    weights: Mapping[str, float]
    allowed: float
    family: str
    """Which part of the false-alarm budget it draws on. One of `datasets` is settled by its aggregates."""
    named: bool
    """Whether a threshold names this very key."""
    breadth: int
    """How many datasets belong in it, compared or not."""

    @cached_property
    def identity(self) -> tuple[str, str, frozenset[tuple[str, float]]]:
        """Equal for keys that are the same number, as `uro/overall` and `uro/basic` are in a run of one track."""
        return self.family, self.metric, frozenset((key, round(weight, 12)) for key, weight in self.weights.items())


def plan_comparisons(
    present: Mapping[str, Collection[str]],
    aggregates: Sequence[Aggregate],
    by_metric: Mapping[str, float | None],
    by_key: Mapping[str, float],
    own: Collection[str],
    checks: Collection[str] = (),
) -> list[PlannedComparison]:
    """The keys to test, given the datasets with paired values by metric, and the allowed drops.

    `own` are the datasets that no aggregate may settle. Of keys that are the same number, only the narrowest is
    kept: one of a benchmark's, and one of the user's own. `checks` are the metrics that are speech checks.
    """
    candidates = [
        replace(each, family=CHECKS) if name in checks else each
        for name in present
        for each in _candidates(name, present[name], aggregates, by_metric[name], by_key, own)
    ]

    def peers(each: PlannedComparison) -> object:
        group = each.key.removesuffix(f"/{each.metric}")
        return each.identity, group in own or made_by_tests(group) or benchmark_of(group) == CUSTOM

    kept: dict[object, PlannedComparison] = {}
    for each in sorted(candidates, key=lambda each: (not each.named, each.breadth)):
        kept.setdefault(peers(each), each)
    return [each for each in candidates if each.named or kept[peers(each)] is each]


def is_widest(comparison: PlannedComparison, comparisons: Sequence[PlannedComparison]) -> bool:
    """Whether no other comparison of its metric covers its datasets and more, as none does a benchmark's overall."""
    others = (each.weights.keys() for each in comparisons if each.metric == comparison.metric)
    return comparison.family != "datasets" and not any(comparison.weights.keys() < each for each in others)


def significance_levels(comparisons: Sequence[PlannedComparison]) -> list[float]:
    """Each comparison's significance level: a weighted Bonferroni correction, in which wider aggregates get more."""
    widths: dict[str, int] = defaultdict(int)
    for each in {each.identity: each for each in comparisons}.values():
        widths[each.family] += len(each.weights)
    shares = sum(_SHARES.get(family, 0) for family in widths) or 1
    budgets = {family: FALSE_ALARM * share / shares for family, share in _SHARES.items()}
    budgets[CHECKS] = _CHECKS_FALSE_ALARM
    return [budgets[each.family] * len(each.weights) / widths[each.family] for each in comparisons]


def weights_for(metric: str, weights: Mapping[str, float]) -> Mapping[str, float]:
    """A metric's weights, given the score's. As in the summary, it is the plain mean over the datasets that have it."""
    return weights if metric in (SCORE, TEXT_SCORE) else dict.fromkeys(weights, 1 / len(weights))


def _candidates(
    metric: str,
    datasets: Collection[str],
    aggregates: Sequence[Aggregate],
    allowed: float | None,
    by_key: Mapping[str, float],
    own: Collection[str],
) -> Iterator[PlannedComparison]:
    means = [each for each in aggregates if each.is_mean]
    settled = {key for each in means if metric == SCORE or each.has_metrics for key in each.weights}
    alone = [key for key in datasets if key not in settled or key in own]
    singles = {key: Aggregate(key, {key: 1.0}, frozenset([key]), has_metrics=key in alone) for key in datasets}
    wide = [*(singles.pop(key) for key in alone), *means]
    for family, groups in (("aggregates", wide), ("datasets", list(singles.values()))):
        for group in groups:
            key = join_key(group.key, metric)
            limit = by_key.get(key, allowed if metric == SCORE or group.has_metrics else None)
            if limit is not None and (weights := group.weights_over(datasets)):
                yield PlannedComparison(
                    key=key,
                    metric=metric,
                    weights=weights_for(metric, weights),
                    allowed=limit,
                    family=family if metric == SCORE else "metrics",
                    named=key in by_key,
                    breadth=len(group.members),
                )
