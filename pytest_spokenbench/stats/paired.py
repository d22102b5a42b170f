"""The one-sided sign-flip permutation test for paired scores, and its minimum detectable drop.

If the model did not change, each pair's difference is as likely to have the other sign. The p-value is the share of
sign patterns that give a drop at least as large. Unlike a t-test, that is defined for identical runs and for a constant
difference, and assumes nothing about how scores are distributed.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

POWER = 0.8
_MOST_TO_ENUMERATE = 16
_MOST_SUMS = 5000
_Z_95 = 1.645


class Differences(NamedTuple):
    """One dataset's paired differences, positive where the new run is worse, and its weight in the mean."""

    weight: float
    worsening: Floats
    clusters: NDArray[np.intp]
    """The cluster of each pair. Pairs of one item share a cluster, across datasets too, and flip sign together."""


class PairedTestResult(NamedTuple):
    p_value: float
    detectable: float | None
    """The minimum detectable drop, or None if no pair differs."""
    standard_error: float = 0.0
    effective_size: float = math.inf

    def rules_out(self, drop: float, observed: float, span: float) -> bool:
        """Whether a true drop of this size is ruled out with 95% confidence, given the observed one.

        It is a score test, with the variance that the drop would have if the rest of it came in steps of `span`.
        """
        unseen = (drop - observed) * max(span - drop - observed, 0) / self.effective_size
        return drop - observed >= _Z_95 * math.sqrt(self.standard_error**2 + unseen) if drop > observed else False


def paired_test(parts: Sequence[Differences], alpha: float, *, span: float | None = None) -> PairedTestResult:
    """Test whether the weighted mean got worse, and find the minimum detectable drop at the level `alpha`.

    `span` is the most that one sample can fall, for a measure that can fall in such steps.
    """
    worsening = np.concatenate([part.worsening for part in parts])
    if not worsening.any():
        return PairedTestResult(1.0, None)
    sizes = [len(part.worsening) for part in parts]
    shares = np.repeat([part.weight / size for part, size in zip(parts, sizes, strict=True)], sizes)
    clusters = np.concatenate([part.clusters for part in parts])
    clusters -= clusters.min()
    residuals = np.concatenate([_residuals(part.worsening) for part in parts])
    standard_error = math.sqrt(np.square(np.bincount(clusters, shares * residuals)).sum())
    effective_size = 1 / float(np.square(np.bincount(clusters, shares)).sum())  # Kish's formula
    contributions = np.bincount(clusters, shares * worsening).astype(np.float64)
    detectable = minimum_detectable_drop(standard_error, effective_size, alpha, span)
    return PairedTestResult(sign_flip_p_value(contributions), detectable, standard_error, effective_size)


def sign_flip_p_value(contributions: Floats) -> float:
    """Return the probability that random signs give at least this sum: exact for few terms, normal for many."""
    from scipy.special import ndtr

    sizes = np.abs(contributions)
    sizes = sizes[sizes > 1e-9 * sizes.max(initial=0)]
    total = float(contributions.sum())
    if len(sizes) > _MOST_TO_ENUMERATE:
        # A continuity correction of half a step, since right-or-wrong answers make the sum discrete.
        return float(ndtr((sizes.min() - total) / math.sqrt(np.square(sizes).sum())))
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate([sums - size, sums + size])
    return float(np.mean(sums >= total - 1e-9 * sizes.sum()))


def exchange_p_value(samples: Sequence[tuple[float, Floats]]) -> float:
    """The p-value of a permutation test within each sample, which has a weight and values, the baseline's first.

    If the model did not change, any of a sample's values might have been the baseline's. This is the probability that
    the baseline would then stand at least this far above the others: exact for few possible sums, normal for many.
    """
    from scipy.special import ndtr

    # Each entry is how far one value stands above the mean of its sample's other values.
    leads = [weight * _residuals(each) * math.sqrt(len(each) / (len(each) - 1)) for weight, each in samples]
    leads = [each for each in leads if np.ptp(each) > 1e-12]
    observed, sums, chances = sum(float(each[0]) for each in leads), np.zeros(1), np.ones(1)
    for each in leads:
        if len(sums) > _MOST_SUMS:
            return float(ndtr(-observed / math.sqrt(sum(float(np.square(each).mean()) for each in leads))))
        sums, places = np.unique(np.add.outer(sums, each).ravel().round(9), return_inverse=True)
        chances = np.bincount(places, np.repeat(chances, len(each)) / len(each)).astype(np.float64)
    return float(chances[sums >= observed - 1e-6].sum())


def _residuals(values: Floats) -> Floats:
    n = len(values)
    return (values - values.sum() / n) * math.sqrt(n / (n - 1)) if n > 1 else values


def minimum_detectable_drop(error: float, size: float, alpha: float, span: float | None) -> float:
    """Return the smallest true drop that the test finds with 80% power, or infinity if it could find none.

    `error` is the standard error, and `size` Kish's effective sample size. A drop widens the permutation distribution,
    so this solves drop = z_alpha * sqrt(error² + drop² / size) + z_power * error.
    """
    from scipy.special import ndtri

    z_alpha, z_power = float(-ndtri(alpha)), float(ndtri(POWER))
    room = 1 - z_alpha**2 / size
    if room <= 0:
        return math.inf
    shift = error * (z_power + math.sqrt(z_power**2 + room * (z_alpha**2 - z_power**2))) / room
    if span is None:
        return shift
    # k changed pairs give a p-value of at least 2**-k, so this many must drop by the whole span to reach alpha.
    drop = max(shift, math.ceil(-math.log2(alpha)) * span / size)
    return drop if drop <= span else math.inf
