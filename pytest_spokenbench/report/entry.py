"""A run as a report holds it, with what each of its figures rests on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from pytest_spokenbench.benchmarks import aggregates_over
from pytest_spokenbench.core.metrics import METRICS
from pytest_spokenbench.gate.pairing import MOS
from pytest_spokenbench.gate.thresholds import split_key
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Statistic, Summary, by_dataset, scored_datasets


@dataclass(frozen=True)
class Entry:
    name: str
    """Unique in the report."""
    run: Run
    summary: Summary

    def figure(self, key: str) -> Statistic | None:
        """The aggregate or dataset of that key, if it has a score."""
        found = self.summary.aggregates.get(key) or self.summary.datasets.get(key)
        return found if found and found.score is not None else None

    def weights(self, key: str) -> Mapping[str, float]:
        """Each dataset's part in a figure. Empty for one that is not a weighted sum of them."""
        return {key: 1.0} if key in self._samples else self._aggregates.get(key, {})

    def datasets_behind(self, key: str) -> list[str]:
        """Those that a figure is computed from. A benchmark's own figure may draw on any of its datasets."""
        if not self.figure(key):
            return []
        prefix = f"{key.partition('/')[0]}/"
        return list(self.weights(split_key(key)[0])) or [each for each in self._samples if each.startswith(prefix)]

    def measured_unlike(self, other: "Entry", key: str) -> list[str]:
        """How this run's figure was measured differently from the other's, part by part."""
        metric = split_key(key)[1]
        differences: dict[str, str] = {}
        for dataset in other.datasets_behind(key):
            if dataset in self._samples:
                ours, theirs = self._method(dataset, metric), other._method(dataset, metric)
                for part in ours | theirs:
                    if (found := ours.get(part, "none")) != (wanted := theirs.get(part, "none")):
                        differences.setdefault(part, f"{part} {found}, not {wanted}")
        return list(differences.values())

    def same_samples(self, other: "Entry", key: str) -> bool:
        """Whether a figure counts the very same samples in both runs."""
        ours, theirs = self.datasets_behind(key), other.datasets_behind(key)
        return set(ours) == set(theirs) and all(self._samples[each] == other._samples[each] for each in ours)

    def _method(self, dataset: str, metric: str) -> dict[str, str]:
        """The signature. The MOS model bears only on MOS, and the load on the model only on latency."""
        method = {part: value for part, value in self.summary.datasets[dataset].signature.items() if part != MOS}
        if metric == MOS:
            method[MOS] = self.summary.datasets[dataset].signature.get(MOS, "none")
        elif metric and METRICS[metric].centre == "median":
            method["concurrency"] = str(self.run.manifest.concurrency)
        return method

    @cached_property
    def _aggregates(self) -> dict[str, Mapping[str, float]]:
        present = [self.run.manifest.datasets[key].dataset for key in scored_datasets(self.run)]
        return {aggregate.key: aggregate.weights for aggregate in aggregates_over(present)}

    @cached_property
    def _samples(self) -> dict[str, dict[str, str]]:
        """The hash of every sample that has a score, by dataset and id."""
        counted = by_dataset(record for record in self.run.records.values() if record.score is not None)
        return {key: {record.id: record.hash for record in records} for key, records in counted.items()}
