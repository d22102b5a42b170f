"""A paired test that holds on four samples as on sixty thousand.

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


class Differences(NamedTuple):
    """One dataset's part in a comparison."""

    weight: float
    worsening: Floats
    clusters: NDArray[np.intp]
    """A number for each pair. Pairs of one item share it, across datasets too, and change sign together."""


class Evidence(NamedTuple):
    p_value: float
    detectable: float | None


def paired_test(parts: Sequence[Differences], alpha: float, *, span: float | None = None) -> Evidence:
    """Whether the weighted mean worsening is real, and the smallest one that would be found at level `alpha`.

    `span` is the most that one sample can fall, for a measure that can fall in such steps.
    """
    shares = np.concatenate([np.full(len(part.worsening), part.weight / len(part.worsening)) for part in parts])
    worsening = np.concatenate([part.worsening for part in parts])
    if not worsening.any():
        return Evidence(1.0, None)
    clusters = np.concatenate([part.clusters for part in parts])
    clusters -= clusters.min()
    residuals = np.concatenate([_residuals(part.worsening) for part in parts])
    error = math.sqrt(np.square(np.bincount(clusters, shares * residuals)).sum())
    size = 1 / float(np.square(np.bincount(clusters, shares)).sum())
    contributions = np.bincount(clusters, shares * worsening).astype(np.float64)
    return Evidence(sign_flip_p(contributions), _detectable(error, size, alpha, span))


def sign_flip_p(contributions: Floats) -> float:
    """The chance that random signs give at least this sum: counted for a few terms, and normal for many."""
    from scipy.special import ndtr

    sizes = np.abs(contributions)
    sizes = sizes[sizes > 1e-9 * sizes.max(initial=0)]
    total = float(contributions.sum())
    if len(sizes) > _MOST_TO_ENUMERATE:
        # Right-or-wrong answers make the sum move in steps, so half a step is taken off.
        return float(ndtr((sizes.min() - total) / math.sqrt(np.square(sizes).sum())))
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate([sums - size, sums + size])
    return float(np.mean(sums >= total - 1e-9 * sizes.sum()))


def _residuals(values: Floats) -> Floats:
    n = len(values)
    return (values - values.mean()) * math.sqrt(n / (n - 1)) if n > 1 else values


def _detectable(error: float, size: float, alpha: float, span: float | None) -> float:
    """Solves drop = z_alpha * sqrt(error² + drop² / size) + z_power * error, since a drop adds to the spread."""
    from scipy.special import ndtri

    z_alpha, z_power = float(-ndtri(alpha)), float(ndtri(POWER))
    room = 1 - z_alpha**2 / size
    if room <= 0:
        return math.inf
    shift = error * (z_power + math.sqrt(z_power**2 + room * (z_alpha**2 - z_power**2))) / room
    if span is None:
        return shift
    # However quiet the runs are, it takes this many answers going wholly wrong to rule out chance.
    drop = max(shift, math.ceil(-math.log2(alpha)) * span / size)
    return drop if drop <= span else math.inf
