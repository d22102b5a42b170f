"""A baseline: a finished run's folder, or the small file that stands for it in a repository."""

import math
from pathlib import Path

import msgspec
from msgspec import Struct, field
from msgspec.json import encode

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, DECIMALS, MetricDefinition
from pytest_spokenbench.core.records import (
    FORMAT,
    BenchmarkInfo,
    CheckKind,
    DatasetInfo,
    Manifest,
    ModelInfo,
    Record,
    Status,
)
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.runs.corrections import uncorrected
from pytest_spokenbench.runs.folder import (
    MANIFEST,
    SAMPLES,
    SUMMARY,
    Run,
    has_valid_score,
    masked_manifest,
    open_run,
    read_stored,
)
from pytest_spokenbench.runs.reply_keys import UNKNOWN, reply_key


class _Sample(Struct, frozen=True, omit_defaults=True):
    dataset: str
    hash: str
    score: float | None
    status: Status = "scored"
    item: str = ""
    metrics: dict[str, float] = {}
    unmeasured: tuple[str, ...] = ()
    """The metrics that could not be measured on this sample."""
    repeat: int = 1
    silent: bool = False
    broken: dict[str, CheckKind] | None = None
    pairing_hash: str = ""
    reply: str = ""
    """The key by which a correction knows the reply. Empty if none can hold for it."""


class _File(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str
    created: str
    version: str = ""
    model: ModelInfo
    spoken: bool
    concurrency: int
    shared_hardware: bool | None = None
    hardware: str = ""
    has_reply_keys: bool = False
    metrics: dict[str, MetricDefinition] = field(default_factory=BUILT_IN_METRICS.copy)
    benchmarks: dict[str, BenchmarkInfo] = {}
    datasets: dict[str, DatasetInfo]
    samples: dict[str, _Sample]


PERHAPS_SILENT = "perhaps_silent"
ONLY_ZEROS = "every score in it is 0, so no model could fall below it. Choose a run of a model that works."
_FROM_MANIFEST = [name for name in _File.__struct_fields__ if name not in ("format", "samples", "has_reply_keys")]


def open_baseline(path: Path) -> Run:
    """The finished run at `path`. From a baseline file, its records have scores and metrics, but no text or audio."""
    if not path.exists():
        raise InputError(
            f"{path}: there is no baseline here. Check the path, or write one: spokenbench baseline RUN --out={path}"
        )
    if path.name in (MANIFEST, SAMPLES, SUMMARY) and path.is_file():
        raise InputError(f"{path}: is only one part of a run. Give its folder, {path.parent}, as the baseline.")
    run = open_run(path) if path.is_dir() else _read_file(path)
    require_finished(run)
    if run.manifest.stopped_early:
        raise InputError(
            f"{path}: the run stopped early, so it cannot be a baseline. Finish it with --resume --out={path}."
        )
    # Failures count as 0, and a model that fails on everything would pass against them.
    if all(record.status != "scored" for record in run.records.values()):
        raise InputError(f"{path}: no sample in it was scored, so it cannot be a baseline. Choose another run.")
    return run


def has_only_zeros(run: Run) -> bool:
    return {record.score for record in run.records.values()} - {None} == {0}


def require_finished(run: Run) -> None:
    """Raises InputError if a selected sample never ran."""
    if left := [record.id for record in run.records.values() if record.pending]:
        raise InputError(
            f"{run.folder}: the run is not finished: {len(left):,} of {len(run.records):,} samples never ran, "
            f"such as {left[0]}. Finish it with --resume --out={run.folder}."
        )


def write_baseline(run: Run, path: Path, *, allow_lost: int = 0) -> None:
    """Writes the baseline file, with a line for each dataset and each sample, so that a diff shows what changed.

    It has the judge's own scores, since corrections are applied as it is read.
    """
    _require_complete(run, allow_lost)
    manifest = run.manifest
    if path.exists():
        _require_replaceable(path)
    header = {name: getattr(manifest, name) for name in _FROM_MANIFEST}
    header["datasets"] = {key: info for key, info in manifest.datasets.items() if key in manifest.selected}
    samples = {record.id: _stored(uncorrected(record), manifest) for record in run.records.values()}
    stored = _File(**header, has_reply_keys=True, samples=samples)
    fields = [
        encode(name) + b": " + (_block(value) if isinstance(value, dict) else encode(value))
        for name, value in msgspec.structs.asdict(stored).items()
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, b"{\n" + b",\n".join(fields) + b"\n}\n")


def _require_complete(run: Run, allow_lost: int) -> None:
    if (shard := run.manifest.selection.shard) and shard[1] > 1:
        raise InputError(f"{run.folder}: is shard {shard[0]} of {shard[1]}. Join them first with spokenbench merge.")
    if option := run.manifest.narrowed_by:
        raise InputError(f"{run.folder}: {option} chose its samples by earlier results. Run it again without {option}.")
    if has_only_zeros(run):
        raise InputError(f"{run.folder}: cannot be a baseline, since {ONLY_ZEROS}")
    lost = [
        record for record in run.records.values() if record.status in ("failed", "unscored") or record.metric_errors
    ]
    if len(lost) > allow_lost:
        raise InputError(
            f"{run.folder}: {len(lost):,} of its samples failed, are unscored or lack a metric, such as "
            f"{lost[0].id}, and the gate would excuse them from then on. Retry unscored ones with --resume, or "
            f"accept them with --allow-lost={len(lost)}."
        )


def _require_replaceable(path: Path) -> None:
    if path.is_file() and not path.stat().st_size:
        return
    try:
        read_stored(path, _File)
    except InputError as error:
        raise InputError(
            f"{path}: exists and is not a baseline file that this version reads. Delete it, or give --out another name."
        ) from error


def _stored(record: Record, manifest: Manifest) -> _Sample:
    score = None if record.score is None else round(record.score, DECIMALS)
    metrics = {
        name: value if (decimals := manifest.metrics[name].decimals) is None else round(value, decimals)
        for name, value in sorted(record.metrics.items())
        if name in manifest.metrics
    }
    unmeasured = tuple(record.metric_errors)
    return _Sample(
        record.dataset,
        record.hash,
        score,
        record.status,
        record.item,
        metrics,
        unmeasured,
        record.repeat,
        record.is_silent,
        record.broken,
        record.pairing_hash,
        reply_key(record, manifest.datasets[record.dataset].signature),
    )


def _block(entries: dict[str, object]) -> bytes:
    return b"{\n" + b",\n".join(b" " + encode(key) + b": " + encode(value) for key, value in entries.items()) + b"\n}"


def _read_file(path: Path) -> Run:
    stored = read_stored(path, _File)
    records = []
    for sample_id, sample in stored.samples.items():
        record = Record(
            sample_id,
            sample.dataset,
            sample.status,
            sample.score,
            transcript=None,
            reason="",
            hash=sample.hash,
            item=sample.item,
            metrics=sample.metrics,
            metric_errors=dict.fromkeys(sample.unmeasured, ""),
            repeat=sample.repeat,
            # A file of version 0.2 does not say which replies were silent, so any that scored 0 may have been.
            flags=("silent",) if sample.silent else (PERHAPS_SILENT,) if not (stored.version or sample.score) else (),
            broken=sample.broken,
            pairing_hash=sample.pairing_hash,
            reply_key=sample.reply if stored.has_reply_keys or sample.status != "scored" or sample.silent else UNKNOWN,
        )
        if problem := _problem(record, stored):
            raise InputError(f"{path}: {sample_id} {problem}. Write the file again with spokenbench baseline.")
        records.append(record)
    selection = Selection(repeats=max((record.repeat for record in records), default=1))
    manifest = Manifest(**{name: getattr(stored, name) for name in _FROM_MANIFEST}, selection=selection)
    return Run(path.parent, masked_manifest(manifest), {}).only(records)


def _problem(record: Record, stored: _File) -> str:
    if record.dataset not in stored.datasets:
        return f"is in {record.dataset}, which `datasets` does not list"
    if not has_valid_score(record):
        return f"is {record.status} with a score of {record.score}"
    for name, value in record.metrics.items():
        if name not in stored.metrics:
            return f"has the metric {name}, which `metrics` does not list"
        if not math.isfinite(value) or ((least := stored.metrics[name].minimum) is not None and value < least):
            return f"has a metric that is not a possible number: {name} is {value}"
    return ""
