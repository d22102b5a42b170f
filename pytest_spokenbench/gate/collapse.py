"""Checks the conditions and voices that the baseline lacks, against its scores of the same samples."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from statistics import fmean

import numpy as np

from pytest_spokenbench.benchmarks import aggregates_over, checked_alone
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.samples import benchmark_of, under
from pytest_spokenbench.gate.pairing import Pairing
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.repeats import item_of
from pytest_spokenbench.runs.summary import counted_datasets
from pytest_spokenbench.stats.paired import sign_flip_p_value

_LEAST_KEPT = 0.5
"""A condition is expected to cost points, but not this share of them."""
_FALSE_ALARM = 0.05


def check_collapse(pairing: Pairing, baseline: Run, run: Run, floors: Collection[str]) -> Iterator[Check]:
    """A failed check for each benchmark, or dataset of the user's own, that loses most of its score in a new variant.

    A suite's cases are left out, since each fails by itself. So is a dataset under one of the `floors`, which says
    how much it may lose.
    """
    earlier: dict[tuple[str, str], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for record in baseline.records.values():
        dataset = baseline.manifest.datasets[record.dataset].dataset
        if record.score is not None and not dataset.is_silenced:
            earlier[dataset.clean.key, item_of(record)][dataset.condition].append(record.score)
    own = checked_alone(run.manifest, run.manifest.datasets)
    means = aggregates_over(run.manifest, counted_datasets(run))
    floored = {*floors, *(member for each in means if each.key in floors for member in each.members)}
    groups: dict[str, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for record in (each for each in pairing.unmatched if each.dataset not in floored):
        dataset = run.manifest.datasets[record.dataset].dataset
        variants = earlier.get((dataset.clean.key, item_of(record)))
        if variants and dataset.condition not in variants and record.score is not None and record.broken is None:
            before = fmean(variants.get("") or [score for scores in variants.values() for score in scores])
            key = dataset.key if dataset.clean.key in own else under(benchmark_of(dataset.key), dataset.condition)
            groups[key][item_of(record)].append((before, record.score))
    for key, items in groups.items():
        old, new = np.array([np.mean(pairs, axis=0) for pairs in items.values()]).T
        # Fewer than five samples can never be significant, so there each one must have collapsed.
        is_real = sign_flip_p_value(old - new) <= _FALSE_ALARM or (new < _LEAST_KEPT * old)[old > 0].all()
        if new.mean() < _LEAST_KEPT * old.mean() and is_real:
            message = (
                f"It scores {new.mean():.1f} on {counted(len(items), 'sample')} that scored {old.mean():.1f} in the "
                "baseline, which did not ask them in this way. To accept that, give it a floor or write a new baseline."
            )
            yield Check(f"{key}:collapse", "failed", message)
