"""Writes `run.json`: what a run sets out to do, and what its tests add to that as they run."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench import __version__
from pytest_spokenbench.benchmarks import possible_keys
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import TEXT_SCORE, TEXT_SCORE_DEFINITION, MetricDefinition
from pytest_spokenbench.core.plugins import resolve
from pytest_spokenbench.core.records import (
    DatasetInfo,
    EarlyStop,
    Manifest,
    ModelInfo,
    Record,
    Signature,
    made_by_tests,
    total_usage,
)
from pytest_spokenbench.core.samples import Dataset, benchmark_of
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings, Settings
from pytest_spokenbench.core.signatures import combined
from pytest_spokenbench.engine.interactions import metrics_of
from pytest_spokenbench.engine.plan import Collection, Plan
from pytest_spokenbench.metrics import Metric
from pytest_spokenbench.metrics.builtin import built_in_metrics
from pytest_spokenbench.models.fingerprint import fingerprint
from pytest_spokenbench.providers.masking import given_model, keep_model_secrets, masked_model
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.runs.folder import MANIFEST, remove_old_keys, write_stored

_COLUMNS = (
    "run",
    "id",
    "dataset",
    "status",
    "score",
    "flags",
    "question",
    "reference",
    "transcript",
    "text",
    "reason",
    "cause",
)
"""Of the exported samples, in which each metric is a column too."""


class Refused(InputError):
    """A test asked for something that cannot be. Only that test fails."""


class ManifestFile:
    """The manifest of the run in progress. The engine is the only process that writes it."""

    def __init__(self, folder: Path, manifest: Manifest, configured: Sequence[Metric]) -> None:
        self.folder = folder
        self.manifest = manifest
        self._configured = list(definitions(configured))
        self._attached: dict[str, MetricDefinition] = {}
        self._selected = {key: dict.fromkeys(ids) for key, ids in manifest.selected.items()}
        remove_old_keys(folder)

    def add_metric(self, name: str, definition: MetricDefinition) -> None:
        """Stores an attached metric's definition, at once, so that a run which is killed can still show its values."""
        if name in self._attached:
            if self._attached[name] != definition:
                raise Refused(
                    f"{name} was attached elsewhere with another unit, higher_is_better or max_drop. "
                    "Give it the same ones everywhere."
                )
            return
        _require_free_names([name], self._configured, self.manifest)
        self._attached[name] = self.manifest.metrics[name] = definition
        self.save()

    def select(self, record: Record, signature: Signature) -> None:
        """Makes the reply that a test has made part of the run, and notes what measured it."""
        self._selected.setdefault(record.dataset, {})[record.id] = None
        info = self.manifest.datasets.get(record.dataset) or _dataset_of_tests(record.dataset)
        self.manifest.datasets[record.dataset] = replace(info, signature=combined(info.signature, signature))

    def withdraw(self, record_id: str) -> None:
        for ids in self._selected.values():
            ids.pop(record_id, None)

    def end_early(self, stop: EarlyStop | None, left_out: Iterable[Record]) -> None:
        """Says why the run ended early, if it did, and deselects the samples that never ran."""
        for record in left_out:
            self._selected[record.dataset].pop(record.id, None)
            self.manifest.deselected.setdefault(record.dataset, []).append(record.id)
        self.manifest = replace(self.manifest, stopped_early=stop or self.manifest.stopped_early)

    def add_usage(self, usage: dict[str, dict[str, int]]) -> None:
        """Adds what the judges cost now to what they cost before a resume."""
        self.manifest = replace(self.manifest, usage=total_usage([self.manifest.usage, usage]))

    def save(self) -> None:
        """Write `run.json`. What tests added is sorted, so that the file is the same for any number of workers."""
        manifest = self.manifest
        selected = {key: list(ids) for key, ids in self._selected.items() if ids and not made_by_tests(key)}
        datasets = {key: info for key, info in manifest.datasets.items() if not made_by_tests(key)}
        for key in sorted(key for key, ids in self._selected.items() if ids and key not in selected):
            info, selected[key] = manifest.datasets[key], sorted(self._selected[key])
            datasets[key] = replace(info, size=len(selected[key]), signature=dict(sorted(info.signature.items())))
        deselected = {key: ids for key, ids in manifest.deselected.items() if key in datasets}
        metrics = {name: manifest.metrics[name] for name in (*self._configured, *sorted(manifest.metrics))}
        self.manifest = replace(manifest, selected=selected)
        stored = replace(self.manifest, datasets=datasets, deselected=deselected, metrics=metrics)
        write_stored(self.folder / MANIFEST, stored)


def new_manifest(
    settings: Settings, folder: Path, plan: Plan, collection: Collection, metrics: Sequence[Metric]
) -> Manifest:
    """The manifest as far as it is known before the model loads."""
    tests = collection.tests
    datasets = {each.dataset.key: DatasetInfo(each.dataset, size=each.size) for each in plan.listings}
    ids = {each.dataset.key: [entry.id for entry in each.entries] for each in plan.listings}
    for record in (test.record for test in tests if not test.counts):
        datasets.setdefault(record.dataset, _dataset_of_tests(record.dataset))
        ids.setdefault(record.dataset, []).append(record.id)
    files = defaultdict(set)
    for test in tests:
        files[test.record.dataset].add(test.nodeid.partition("::")[0])
    datasets |= {key: replace(datasets[key], test_files=tuple(sorted(found - {""}))) for key, found in files.items()}
    chosen = {test.record.id for test in tests}
    manifest = Manifest(
        name=settings.name or folder.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        version=__version__,
        model=ModelInfo(""),
        selection=settings.selection,
        scope=collection.scope,
        datasets=datasets,
        selected={key: found for key in ids if (found := [each for each in ids[key] if each in chosen])},
        deselected={key: found for key in ids if (found := [each for each in ids[key] if each not in chosen])},
        metrics=definitions(metrics),
        notes=tuple(map(redact, settings.measure.notes)),
    )
    ours = definitions([metric for metric in metrics if metric.step != "metrics"])
    _require_free_names([metric.name for metric in metrics if metric.step == "metrics"], ours, manifest)
    return manifest


def run_metrics(measure: MeasureSettings, datasets: Iterable[Dataset]) -> list[Metric]:
    """The built-in metrics, those of these datasets, and those of `--metric`. One that is named twice is there once."""
    own = dict.fromkeys(resolve("metric", spec, Metric) for spec in measure.metrics)
    return [*built_in_metrics(measure), *metrics_of(datasets), *own]


def definitions(metrics: Iterable[Metric]) -> dict[str, MetricDefinition]:
    """The definitions of these metrics and of the text score, by name."""
    return {TEXT_SCORE: TEXT_SCORE_DEFINITION} | {metric.name: metric.definition for metric in metrics}


def with_signatures(manifest: Manifest, signatures: Mapping[str, Signature]) -> Manifest:
    datasets = {key: replace(info, signature=signatures.get(key, {})) for key, info in manifest.datasets.items()}
    return replace(manifest, datasets=datasets)


def model_info(
    settings: ModelSettings, adapter_hash: str | None, weights: str | None, files: dict[str, dict[str, str]]
) -> ModelInfo:
    """What is evaluated. `weights` is the checkpoint, or the ID of a built-in model, which may be a folder too."""
    model = ModelInfo(
        spec=settings.spec,
        options=settings.options,
        checkpoint=settings.checkpoint,
        checkpoint_hash=fingerprint(weights),
        adapter_hash=adapter_hash,
        seed=settings.seed,
        env=settings.portable_env,
        python=settings.python,
        cwd=settings.cwd,
        files=files,
    )
    return masked_model(model)


def with_plain_options(model: ModelInfo, settings: ModelSettings, plain: Sequence[str]) -> ModelInfo:
    """The model, with those options readable that its adapter declared as plain when it was loaded."""
    keep_model_secrets(settings, plain)
    return replace(model, options=masked_model(given_model(settings), plain).options)


def _dataset_of_tests(key: str) -> DatasetInfo:
    return DatasetInfo(Dataset(key, source="custom", condition=key.partition("@")[2]))


def _require_free_names(names: Iterable[str], metrics: Iterable[str], manifest: Manifest) -> None:
    """Refuse a metric named like a dataset or a group, which would give a key such as `uro/basic` two meanings."""
    present = {benchmark_of(key) for key in manifest.selected}
    taken = dict.fromkeys(_COLUMNS, "a column of the exported samples") | {"overall": "an aggregate"}
    for name in names:
        keys = possible_keys([info.dataset for key, info in manifest.datasets.items() if benchmark_of(key) in present])
        taken = {key.rpartition("/")[2]: key for key in keys} | taken | dict.fromkeys(metrics, "another metric")
        if name in taken:
            raise Refused(f"A metric cannot be named {name}, which is the name of {taken[name]}. Rename it.")
        taken[name] = "another metric"
