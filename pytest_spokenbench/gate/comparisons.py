"""Which comparisons to make, and how the chance of a false alarm is shared among them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pytest_spokenbench.gate.thresholds import SCORE, Thresholds, join_key
from pytest_spokenbench.runs.summary import Aggregate

FALSE_ALARM = 0.05
_SHARES = {"aggregates": 3, "datasets": 1, "metrics": 1}


@dataclass(frozen=True)
class Comparison:
    key: str
    metric: str
    weights: Mapping[str, float]
    allowed: float
    family: str
    named: bool
    """Whether a threshold names this very key."""
    breadth: int
    """How many datasets belong in it, compared or not."""

    @property
    def identity(self) -> tuple[str, str, frozenset[tuple[str, float]]]:
        """Equal for keys that are the same figure, as `uro/overall` and `uro/basic` are in a run of one track."""
        return self.family, self.metric, frozenset((key, round(weight, 12)) for key, weight in self.weights.items())


def plan(
    present: Mapping[str, Collection[str]], aggregates: Sequence[Aggregate], thresholds: Thresholds
) -> list[Comparison]:
    """`present` has the datasets with paired values, by metric. Of keys that are one figure, the narrowest is kept."""
    candidates = [each for metric in present for each in _candidates(metric, present[metric], aggregates, thresholds)]
    kept: dict[object, Comparison] = {}
    for each in sorted(candidates, key=lambda each: (not each.named, each.breadth)):
        kept.setdefault(each.identity, each)
    return [each for each in candidates if each.named or kept[each.identity] is each]


def levels(comparisons: Sequence[Comparison]) -> list[float]:
    """Each comparison's significance level: a weighted Bonferroni correction, in which wider aggregates get more."""
    widths: dict[str, int] = defaultdict(int)
    for each in {each.identity: each for each in comparisons}.values():
        widths[each.family] += len(each.weights)
    shares = sum(_SHARES[family] for family in widths)
    return [
        FALSE_ALARM * _SHARES[each.family] / shares * len(each.weights) / widths[each.family] for each in comparisons
    ]


def _candidates(
    metric: str, datasets: Collection[str], aggregates: Sequence[Aggregate], thresholds: Thresholds
) -> Iterator[Comparison]:
    singles = [Aggregate(key, {key: 1.0}, frozenset([key])) for key in datasets]
    for family, groups in (("aggregates", aggregates), ("datasets", singles)):
        for group in groups:
            key = join_key(group.key, metric)
            named = key in thresholds.by_key
            if not group.is_mean or not (named or (metric in thresholds.by_metric and (not metric or group.measures))):
                continue
            # As in the summary, a metric is the plain mean over the datasets that have it.
            used = [dataset for dataset in group.weights if dataset in datasets]
            if used:
                yield Comparison(
                    key=key,
                    metric=metric,
                    weights=group.weights if metric == SCORE else dict.fromkeys(used, 1 / len(used)),
                    allowed=thresholds.by_key[key] if named else thresholds.by_metric[metric],
                    family=family if metric == SCORE else "metrics",
                    named=named,
                    breadth=len(group.members),
                )
