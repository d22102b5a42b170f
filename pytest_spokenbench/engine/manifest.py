"""Writes `run.json`: what a run sets out to do, and what its tests add to that as they run."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench import __version__
from pytest_spokenbench.benchmarks import possible_keys
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import TEXT_SCORE, TEXT_SCORE_DEFINITION, MetricDefinition
from pytest_spokenbench.core.records import DatasetInfo, EarlyStop, Manifest, ModelInfo, Record, Signature, total_usage
from pytest_spokenbench.core.samples import OWN, Dataset, benchmark_of
from pytest_spokenbench.core.settings import ModelSettings, Settings
from pytest_spokenbench.core.signatures import combined
from pytest_spokenbench.engine.plan import CollectedTest, Plan
from pytest_spokenbench.metrics import Metric
from pytest_spokenbench.models.fingerprint import fingerprint
from pytest_spokenbench.providers.masking import masked_model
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
        self._own = {key: dict.fromkeys(ids) for key, ids in manifest.selected.items() if benchmark_of(key) == OWN}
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

    def add_own_reply(self, record: Record, signature: Signature) -> None:
        """Makes the reply of a user's own test part of the run, and notes what measured it."""
        self._own.setdefault(record.dataset, {})[record.id] = None
        info = self.manifest.datasets.get(record.dataset) or _own_dataset(record.dataset)
        self.manifest.datasets[record.dataset] = replace(info, signature=combined(info.signature, signature))

    def remove_own_reply(self, record_id: str) -> None:
        self._own.get("/".join(record_id.split("/")[:2]), {}).pop(record_id, None)

    def end_early(self, stop: EarlyStop | None, left_out: Iterable[str]) -> None:
        """Says why the run ended early, if it did, and deselects the samples that never ran."""
        if stop is None:
            return
        manifest, gone = self.manifest, set(left_out)
        for record_id in gone:
            self.remove_own_reply(record_id)
        selected, deselected = {}, dict(manifest.deselected)
        for key, ids in manifest.selected.items():
            if kept := [each for each in ids if each not in gone]:
                selected[key] = kept
            if len(kept) < len(ids) and (kept or key not in self._own):
                deselected[key] = [*deselected.get(key, ()), *(each for each in ids if each in gone)]
        if earlier := manifest.stopped_early:
            stop = replace(stop, left=stop.left + earlier.left)
        self.manifest = replace(manifest, selected=selected, deselected=deselected, stopped_early=stop)

    def add_usage(self, usage: dict[str, dict[str, int]]) -> None:
        """Adds what the judges cost now to what they cost before a resume."""
        self.manifest = replace(self.manifest, usage=total_usage([self.manifest.usage, usage]))

    def save(self) -> None:
        """Write `run.json`. What tests added is sorted, so that the file is the same for any number of workers."""
        manifest = self.manifest
        own = {key: sorted(ids) for key, ids in sorted(self._own.items()) if ids}
        datasets = {key: info for key, info in manifest.datasets.items() if key not in self._own}
        for key, ids in own.items():
            info = manifest.datasets[key]
            datasets[key] = replace(info, size=len(ids), signature=dict(sorted(info.signature.items())))
        selected = {key: ids for key, ids in manifest.selected.items() if key not in self._own} | own
        metrics = {name: manifest.metrics[name] for name in (*self._configured, *sorted(manifest.metrics))}
        write_stored(self.folder / MANIFEST, replace(manifest, datasets=datasets, selected=selected, metrics=metrics))


def new_manifest(
    settings: Settings, folder: Path, plan: Plan, tests: Sequence[CollectedTest], metrics: Sequence[Metric]
) -> Manifest:
    """The manifest as far as it is known before the model loads."""
    datasets = {each.dataset.key: DatasetInfo(each.dataset, size=each.size) for each in plan.listings}
    ids = {each.dataset.key: [entry.id for entry in each.entries] for each in plan.listings}
    for record in (test.record for test in tests if not test.counts):
        datasets.setdefault(record.dataset, _own_dataset(record.dataset))
        ids.setdefault(record.dataset, []).append(record.id)
    chosen = {test.record.id for test in tests}
    manifest = Manifest(
        name=settings.name or folder.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        version=__version__,
        model=ModelInfo(""),
        selection=settings.selection,
        datasets=datasets,
        selected={key: found for key in ids if (found := [each for each in ids[key] if each in chosen])},
        deselected={key: found for key in ids if (found := [each for each in ids[key] if each not in chosen])},
        metrics=definitions(metrics),
        notes=tuple(map(redact, settings.measure.notes)),
    )
    ours = definitions([metric for metric in metrics if metric.step != "metrics"])
    _require_free_names([metric.name for metric in metrics if metric.step == "metrics"], ours, manifest)
    return manifest


def definitions(metrics: Iterable[Metric]) -> dict[str, MetricDefinition]:
    """The definitions of these metrics and of the text score, by name."""
    return {TEXT_SCORE: TEXT_SCORE_DEFINITION} | {metric.name: metric.definition for metric in metrics}


def with_signatures(manifest: Manifest, signatures: Mapping[str, Signature]) -> Manifest:
    datasets = {key: replace(info, signature=signatures.get(key, {})) for key, info in manifest.datasets.items()}
    return replace(manifest, datasets=datasets)


def model_info(settings: ModelSettings, adapter_hash: str | None, weights: str | None) -> ModelInfo:
    """What is evaluated. `weights` is the checkpoint, or the ID of a built-in model, which may be a folder too."""
    env = {name: value for name, value in settings.env.items() if name != "CUDA_VISIBLE_DEVICES"}
    model = ModelInfo(
        spec=settings.spec,
        options=settings.options,
        checkpoint=settings.checkpoint,
        checkpoint_hash=fingerprint(weights),
        adapter_hash=adapter_hash,
        seed=settings.seed,
        env=env,
        python=settings.python,
        cwd=settings.cwd,
    )
    return masked_model(model)[0]


def _own_dataset(key: str) -> DatasetInfo:
    return DatasetInfo(Dataset(key, source="custom"))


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
