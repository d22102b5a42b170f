"""A run as a report holds it, with what each of its figures rests on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pytest_spokenbench.benchmarks import aggregates_over
from pytest_spokenbench.core.metrics import split_key
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.core.signatures import differences
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.pairing import questions
from pytest_spokenbench.runs.summary import Summary


@dataclass(frozen=True)
class SummarisedRun:
    """A run with its summary."""

    name: str
    """Unique in the report."""
    run: Run
    summary: Summary

    def weights(self, key: str) -> Mapping[str, float]:
        """Each dataset's part in a figure. Empty for one that is not a weighted sum of them."""
        return {key: 1.0} if key in self._samples else self._aggregates.get(key, {})

    def datasets_behind(self, key: str) -> list[str]:
        """The datasets that a figure is computed from. An extra statistic may draw on any of its benchmark's."""
        if not self.summary.statistic(key):
            return []
        prefix = f"{benchmark_of(key)}/"
        return list(self.weights(split_key(key, self.summary.metrics)[0])) or [
            each for each in self._samples if each.startswith(prefix)
        ]

    def measured_unlike(self, other: "SummarisedRun", key: str) -> list[str]:
        """How this run's figure was measured differently from the other's, part by part."""
        metric = split_key(key, other.summary.metrics)[1]
        found = {
            part: f"{part} {ours}, not {theirs}"
            for dataset in reversed(other.datasets_behind(key))
            if dataset in self._samples
            for part, ours, theirs in differences(self.run.manifest, other.run.manifest, dataset, metric)
        }
        return list(found.values())

    def same_samples(self, other: "SummarisedRun", key: str) -> bool:
        """Whether a figure counts the very same samples in both runs."""
        ours, theirs = self.datasets_behind(key), other.datasets_behind(key)
        return set(ours) == set(theirs) and all(self._samples[each] == other._samples[each] for each in ours)

    @cached_property
    def _aggregates(self) -> dict[str, Mapping[str, float]]:
        return {each.key: each.weights for each in aggregates_over(self.run.manifest, self._samples)}

    @cached_property
    def _samples(self) -> dict[str, dict[str, str]]:
        return questions(self.run)
