"""Weighted means of dataset means, with 95% intervals that stay honest on a handful of samples."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

Interval = tuple[float, float]


class Stratum(NamedTuple):
    """One dataset's part in a mean."""

    weight: float
    values: Sequence[float]
    items: Sequence[str] = ()
    """For each value, the item that it belongs to, or "". Values of one item in different strata vary together."""


def weighted_mean(strata: Sequence[Stratum]) -> float:
    """Exact whatever the order of the values, so that every way of running gives the same digits."""
    return math.fsum(stratum.weight * math.fsum(stratum.values) / len(stratum.values) for stratum in strata)


def sampling_variance(strata: Sequence[Stratum]) -> tuple[float, float]:
    """The variance of `weighted_mean`, and its degrees of freedom (Welch-Satterthwaite; 0 if nothing varies)."""
    by_item: dict[str, list[float]] = defaultdict(list)
    squares, spread, welch = [], [], []
    for weight, values, items in strata:
        if (n := len(values)) < 2:
            continue
        mean = math.fsum(values) / n
        influences = [weight * (value - mean) / math.sqrt(n * (n - 1)) for value in values]
        for influence, item in zip(influences, items or [""] * n, strict=True):
            if item:
                by_item[item].append(influence)
            else:
                squares.append(influence**2)
        spread.append(math.fsum(influence**2 for influence in influences))
        welch.append(spread[-1] ** 2 / (n - 1))
    variance = math.fsum(squares) + math.fsum(math.fsum(shared) ** 2 for shared in by_item.values())
    freedom = math.fsum(spread) ** 2 / math.fsum(welch) if any(welch) else 0.0
    return variance, min(freedom, len(squares) + len(by_item) - 1) if freedom else 0.0


def score_interval(strata: Sequence[Stratum]) -> Interval:
    """For a mean of 0 to 100 scores: Wilson's interval at the effective sample size.

    Four right answers of four have no spread, yet prove little. So each dataset's spread is widened as if it also had
    half an answer at each end of the scale, up to the spread that right-or-wrong answers would have.
    """
    share = min(1.0, max(0.0, weighted_mean(strata) / 100))
    sizes = [len(stratum.values) for stratum in strata]
    means = [math.fsum(stratum.values) / n for stratum, n in zip(strata, sizes, strict=True)]
    # A lone answer cannot show how it varies with its item's other answers, so they are taken to vary as one.
    doubts: dict[str | int, list[float]] = defaultdict(list)
    for place, ((weight, _, items), mean, n) in enumerate(zip(strata, means, sizes, strict=True)):
        lone_item = items[0] if items and n == 1 else ""
        doubts[lone_item or place].append(weight * math.sqrt((mean**2 + (100 - mean) ** 2) / 2 / (n * (n + 1))))
    variance = sampling_variance(strata)[0] + math.fsum(math.fsum(shared) ** 2 for shared in doubts.values())
    # At worst, the answers to one item in all the datasets are a single answer.
    linked = max(Counter(item for stratum in strata for item in stratum.items if item).values(), default=1)
    fewest = 1 / (linked * math.fsum(stratum.weight**2 / n for stratum, n in zip(strata, sizes, strict=True)))
    size = max(fewest, 100**2 * share * (1 - share) / variance)
    z2 = 1.959964**2
    centre = (share + z2 / (2 * size)) / (1 + z2 / size)
    half = math.sqrt(z2 * (share * (1 - share) / size + z2 / (4 * size**2))) / (1 + z2 / size)
    return 100 * max(0.0, min(share, centre - half)), 100 * min(1.0, max(share, centre + half))


def mean_interval(strata: Sequence[Stratum]) -> Interval | None:
    """For an unbounded measure: Student's t. None when the samples show no spread to estimate it from."""
    from scipy.special import stdtrit

    variance, freedom = sampling_variance(strata)
    if not freedom:
        return None
    half = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return weighted_mean(strata) - half, weighted_mean(strata) + half


def median_interval(ordered: Sequence[float]) -> Interval | None:
    """Between two order statistics, which assumes nothing of the distribution. None below 6 values."""
    n = len(ordered)
    if n < 6:
        return None
    low = max(0, math.floor((n - 1.959964 * math.sqrt(n)) / 2) - 1)
    return ordered[low], ordered[n - 1 - low]
