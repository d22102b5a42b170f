"""Weighted means of dataset means, with 95% confidence intervals that hold their coverage on small samples."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

Interval = tuple[float, float]
_Cluster = str | tuple[int, int]
"""An item, or the place of a value that has none."""


class Stratum(NamedTuple):
    """One dataset's values, and its weight in a stratified mean."""

    weight: float
    values: Sequence[float]
    items: Sequence[str] = ()
    """Each value's item (its cluster), or "" for none. Values of one item are correlated, in one stratum or several."""


def weighted_mean(strata: Sequence[Stratum]) -> float:
    """Return the weighted mean of the strata's means. Sums are exact, so the order of the values cannot matter."""
    return math.fsum(stratum.weight * math.fsum(stratum.values) / len(stratum.values) for stratum in strata)


def sampling_variance(strata: Sequence[Stratum]) -> tuple[float, float]:
    """Return the cluster-robust variance of `weighted_mean` and its Welch-Satterthwaite degrees of freedom (or 0)."""
    influences: list[tuple[_Cluster, float]] = []
    # Strata of the very same items give one estimate of a variance between them.
    variances: dict[frozenset[_Cluster], float] = defaultdict(float)
    for (weight, values, _), clusters in zip(strata, _clusters(strata), strict=True):
        if (count := len(clusters)) < 2:
            continue
        mean, scale = math.fsum(values) / len(values), weight / len(values) * math.sqrt(count / (count - 1))
        own = {name: scale * math.fsum(value - mean for value in members) for name, members in clusters.items()}
        influences += own.items()
        if max(values) > min(values):
            variances[frozenset(own)] += math.fsum(influence**2 for influence in own.values())
    welch = math.fsum(variance**2 / (len(names) - 1) for names, variance in variances.items())
    dof = min(math.fsum(variances.values()) ** 2 / welch, len(dict(influences)) - 1) if welch else 0.0
    return _sum_of_squares(influences), dof


def score_interval(strata: Sequence[Stratum]) -> Interval:
    """Return a 95% Wilson interval for a mean of 0 to 100 scores, at an effective sample size.

    With p = mean / 100, a proportion of n trials has the variance p(1 - p) / n. So a mean with the estimated variance V
    (in points²) is as precise as n = 100² p(1 - p) / V trials.

    Equal scores would give V = 0, so V is widened. Each dataset of k scores with the mean m gets half a
    pseudo-observation at 0 and half at 100, as in Jeffreys' prior. These add (m² + (100 - m)²) / 2 to its sum of
    squares. Dividing by k + 1 observations gives a variance of scores, and dividing by k one of their mean. That term,
    times the dataset's squared weight, is added to V. Here k counts items, and datasets that share an item count as
    fully correlated in it.

    Right-or-wrong scores vary the most, so n is never less than they would give. That is Kish's effective sample size,
    1 / Σ(weight² / k), divided by the size of the largest cluster.
    """
    share = min(1.0, max(0.0, weighted_mean(strata) / 100))
    sizes = [len(stratum.values) for stratum in strata]
    prior_errors: list[tuple[_Cluster, float]] = []
    for (weight, values, _), clusters, n in zip(strata, _clusters(strata), sizes, strict=True):
        mean, k = math.fsum(values) / n, n**2 / sum(len(members) ** 2 for members in clusters.values())
        error = weight * math.sqrt((mean**2 + (100 - mean) ** 2) / 2 / (k + 1))
        prior_errors += [(name, error * len(members) / n) for name, members in clusters.items()]
    variance = sampling_variance(strata)[0] + _sum_of_squares(prior_errors)
    # At worst, an item's samples in all the datasets are fully correlated, and count as one.
    largest_cluster = max(Counter(item for stratum in strata for item in stratum.items if item).values(), default=1)
    squared_weights = math.fsum(stratum.weight**2 / n for stratum, n in zip(strata, sizes, strict=True))
    trials = max(1 / (largest_cluster * squared_weights), 100**2 * share * (1 - share) / variance)
    z2 = 1.959964**2
    centre = (share + z2 / (2 * trials)) / (1 + z2 / trials)
    half = math.sqrt(z2 * (share * (1 - share) / trials + z2 / (4 * trials**2))) / (1 + z2 / trials)
    return 100 * max(0.0, min(share, centre - half)), 100 * min(1.0, max(share, centre + half))


def mean_interval(strata: Sequence[Stratum]) -> Interval | None:
    """Return a 95% Student's t interval for an unbounded measure, or None if the values do not vary."""
    from scipy.special import stdtrit

    variance, dof = sampling_variance(strata)
    if not dof:
        return None
    half = float(stdtrit(dof, 0.975)) * math.sqrt(variance)
    return weighted_mean(strata) - half, weighted_mean(strata) + half


def difference_interval(strata: Sequence[Stratum]) -> Interval:
    """Return a 95% interval for a mean of paired differences between 0 to 100 scores.

    A few samples that all changed alike would give an interval of no width. So the variance is widened as if there
    were half a pseudo-observation at -100 and half at 100, among as many as Kish's effective sample size. Agresti and
    Min (2005) do the like for paired proportions.
    """
    from scipy.special import stdtrit

    centre, size = weighted_mean(strata), _effective_size(strata)
    variance, dof = sampling_variance(strata)
    half = float(stdtrit(max(dof, size), 0.975)) * math.sqrt(variance + (100**2 + centre**2) / (size * (size + 1)))
    return max(-100.0, centre - half), min(100.0, centre + half)


def median_interval(values: Sequence[float], items: Sequence[str] = ()) -> Interval | None:
    """Return a distribution-free 95% interval for the median, from order statistics. None below 6 items.

    The values of one item count as fully correlated, so the ranks are those for Kish's effective sample size.
    """
    n = len(values)
    if not n or (size := round(_effective_size([Stratum(1, values, items)]), 6)) < 6:
        return None
    rank = max(0, math.floor((size - 1.959964 * math.sqrt(size)) / 2) - 1)
    ordered, low = sorted(values), math.floor(rank * n / size)
    return ordered[low], ordered[n - 1 - low]


def _clusters(strata: Sequence[Stratum]) -> Iterator[dict[_Cluster, list[float]]]:
    """Each stratum's values by cluster."""
    for place, (_, values, items) in enumerate(strata):
        clusters: dict[_Cluster, list[float]] = defaultdict(list)
        for number, (value, item) in enumerate(zip(values, items or [""] * len(values), strict=True)):
            clusters[item or (place, number)].append(value)
        yield clusters


def _sum_of_squares(terms: Iterable[tuple[_Cluster, float]]) -> float:
    """Add up the terms of each cluster, and then the squares of those sums."""
    by_cluster = defaultdict(list)
    for name, term in terms:
        by_cluster[name].append(term)
    return math.fsum(math.fsum(shared) ** 2 for shared in by_cluster.values())


def _effective_size(strata: Sequence[Stratum]) -> float:
    """Kish's effective sample size, in clusters."""
    return 1 / _sum_of_squares(
        (name, stratum.weight * len(members) / len(stratum.values))
        for stratum, clusters in zip(strata, _clusters(strata), strict=True)
        for name, members in clusters.items()
    )
