"""`spokenbench doctor` and `spokenbench download models`: what a run will need, checked or fetched ahead of it."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from pytest_spokenbench.audio.synthesis import voices_for
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.core.errors import InputError, SpokenbenchError
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.gpu import driver_summary, gpu_is_visible
from pytest_spokenbench.core.plugins import resolve
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.selection import wants
from pytest_spokenbench.core.settings import GateSettings, ModelSettings, Settings, cache_dir
from pytest_spokenbench.engine.measuring import open_measuring
from pytest_spokenbench.engine.plan import Plan, write_plan
from pytest_spokenbench.engine.provenance import library_versions
from pytest_spokenbench.engine.questions import Questions
from pytest_spokenbench.engine.readiness import DOWNLOAD_ADVICE, Readiness
from pytest_spokenbench.engine.redaction import describe
from pytest_spokenbench.engine.replay import open_replay
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.gate.thresholds import parse_thresholds
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.measure.service.supervisor import MeasuringModelId
from pytest_spokenbench.measure.weights import hub_errors
from pytest_spokenbench.metrics import Metric
from pytest_spokenbench.metrics.builtin import built_in_metrics
from pytest_spokenbench.models.lookup import REPLAY, SERVED, find_adapter
from pytest_spokenbench.models.pool.replicas import Replica
from pytest_spokenbench.placement.local import ThisMachine
from pytest_spokenbench.providers.masking import keep_model_secrets
from pytest_spokenbench.runs.baseline import open_baseline
from pytest_spokenbench.runs.folder import is_run, require_unused
from pytest_spokenbench.session.data import load_samples

_BYTES_PER_TURN = 1_500_000
"""Half a minute of 16-bit speech at 24 kHz."""
_SPARE_BYTES = 1 << 30


class Finding(NamedTuple):
    """What one check found. For a problem, the text has the fix."""

    subject: str
    ok: bool
    text: str


class _Needs(NamedTuple):
    context: ScoringContext
    queue: MeasurementQueue
    readiness: Readiness
    machine: ThisMachine
    models: list[MeasuringModelId]
    samples: list[Sample]
    """Those of the selected datasets."""
    plan: Plan


async def download(settings: Settings) -> AsyncIterator[Finding]:
    """Fetches and converts the weights of every measuring model, those of a built-in model, and the voices."""
    async with _needs(settings) as needs:
        if _has_weights(settings.model):
            yield await _finding(settings.model.spec, asyncio.to_thread(_fetch_model, settings.model), "ready")
        async for finding in _voices(needs.samples, settings):
            yield finding
        for model in needs.models:
            yield await _finding(model.spec, needs.queue.prepare(model, "download"), "ready")


async def examine(settings: Settings) -> AsyncIterator[Finding]:
    """Checks all that the run will need. HF_HUB_OFFLINE must be set, so that nothing is downloaded."""
    yield Finding("Libraries", True, _versions())
    yield _gpu(settings)
    async with _needs(settings) as needs:
        chosen = {entry.id for listing in needs.plan.listings for entry in listing.entries if entry.chosen}
        yield Finding("Data", True, counted(len(chosen), "sample"))
        yield _run_folder(settings, sum(len(sample.turns) for sample in needs.samples if sample.id in chosen))
        yield _disk("Cache", cache_dir(), _SPARE_BYTES, "SPOKENBENCH_CACHE")
        if settings.gate != GateSettings():
            yield await _finding("The gate", asyncio.to_thread(_check_gate, settings.gate), "its settings can be read")
        if (model := settings.model).spec.startswith(REPLAY):
            replies = asyncio.to_thread(open_replay, model, needs.plan, list(chosen))
            yield await _finding(model.spec, replies, "it has replies to these samples")
        elif model.spec:
            yield await _finding(
                model.spec, _check_adapter(model, needs.machine), "its adapter and options are in order"
            )
        if _has_weights(model):
            cached = asyncio.to_thread(_fetch_model, model)
            yield await _finding(f"{model.spec}'s weights", cached, "in the cache")
        async for finding in _voices(needs.samples, settings):
            yield finding
        for judge in needs.context.judges.all:
            yield await _finding(f"The judge {judge.name}", judge.check(), "ready")
        for each in needs.models:
            yield await _finding(each.spec, _check_measuring_model(needs, each), "ready")


@asynccontextmanager
async def _needs(settings: Settings) -> AsyncIterator[_Needs]:
    keep_model_secrets(settings.model)
    loaded = list(load_samples(settings.data))
    samples = [sample for sample in loaded if wants(settings.selection, sample.dataset)]
    metrics = [
        *built_in_metrics(settings.measure),
        *(resolve("metric", spec, Metric) for spec in settings.measure.metrics),
    ]
    with tempfile.TemporaryDirectory(prefix="spokenbench-") as scratch:
        write_plan(Path(scratch), loaded, replace(settings.selection, repeats=1), {})
        machine = ThisMachine(Path(scratch))
        async with open_measuring(settings.measure, machine) as (context, queue):
            datasets = {sample.dataset.key: sample.dataset for sample in samples}.values()
            readiness = Readiness(queue, Scorer(context, metrics, Questions(settings.questions)), list(datasets))
            with closing(Plan(Path(scratch))) as plan:
                yield _Needs(context, queue, readiness, machine, await readiness.needed(spoken=True), samples, plan)


async def _finding(subject: str, check: Awaitable[object], success: str) -> Finding:
    try:
        remark = await check
    except (SpokenbenchError, OSError) as error:
        problem = describe(error)
        return Finding(
            subject, False, f"{problem} {DOWNLOAD_ADVICE}" if "not in the Hugging Face cache" in problem else problem
        )
    return Finding(subject, True, remark if isinstance(remark, str) else success)


async def _voices(samples: list[Sample], settings: Settings) -> AsyncIterator[Finding]:
    """Fetches the voices that will speak the written questions, unless HF_HUB_OFFLINE is set."""
    for language in dict.fromkeys(sample.dataset.language for sample in samples if sample.is_written):
        voices = asyncio.to_thread(voices_for, language, settings.questions.voices)
        yield await _finding(f"The voices for {language or 'en'}", voices, "ready")


async def _check_measuring_model(needs: _Needs, model: MeasuringModelId) -> str | None:
    answer = await needs.queue.prepare(model, "fetch")
    if warning := await needs.readiness.try_on_gpu(model):
        raise InputError(f"{warning} To accept that, pass --measure-device=cpu.")
    if model.kind == "mos" and not answer["downloads_on_load"]:
        # It is small, and loading it shows on any machine whether the builds of torch and torchaudio match.
        await needs.queue.prepare(model, "load_weights")
    unchecked = answer["downloads_on_load"] and not answer["needs_trial"]
    return "its weights are not checked, since only loading it fetches them" if unchecked else None


async def _check_adapter(settings: ModelSettings, machine: ThisMachine) -> None:
    """A served model is loaded too, which asks the service nothing and finds a missing key."""
    replica = Replica(settings, find_adapter(settings), partial(machine.start_model_host, settings, 0))
    try:
        await (replica.running() if settings.spec.startswith(tuple(SERVED)) else replica.check_import())
    finally:
        await replica.close()


def _has_weights(model: ModelSettings) -> bool:
    return model.spec == "cascade" or model.spec.startswith("hf:")


def _fetch_model(model: ModelSettings) -> None:
    from huggingface_hub import snapshot_download

    from pytest_spokenbench.models.builtin import cascade

    if model.spec == "cascade":
        cascade.fetch(model.checkpoint, **model.options)
        return
    for source in filter(None, (model.spec.removeprefix("hf:"), model.checkpoint)):
        if not Path(source).is_dir():
            with hub_errors(source):
                snapshot_download(source)


def _versions() -> str:
    found = library_versions()
    return ", ".join(
        f"{name} {found[name]}" for name in ("python", "torch", "ctranslate2", "transformers") if name in found
    )


def _gpu(settings: Settings) -> Finding:
    if gpu_is_visible():
        return Finding("GPU", True, driver_summary())
    if set(settings.model.devices).union([settings.measure.device]) - {"cpu", None} and not settings.ray:
        return Finding("GPU", False, "The options name a GPU, but the driver reports none. Check `nvidia-smi`.")
    return Finding("GPU", True, "none, so everything runs on the CPU")


def _check_gate(settings: GateSettings) -> None:
    parse_thresholds(settings)
    if settings.baseline:
        open_baseline(Path(settings.baseline))


def _run_folder(settings: Settings, turns: int) -> Finding:
    """Whether the folder is free for this run, and has room for a reply to each turn under each condition and seed."""
    folder = Path(settings.out or "runs")
    if settings.out and not (settings.resume and is_run(folder)):
        try:
            require_unused(folder, ())
        except InputError as error:
            return Finding("Run folder", False, str(error))
    replies = turns * max(1, len(settings.questions.conditions)) * settings.selection.repeats
    return _disk("Run folder", folder, _BYTES_PER_TURN * replies, "--out")


def _disk(subject: str, folder: Path, needed_bytes: int, option: str) -> Finding:
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        return Finding(subject, False, f"{nearest} cannot be written to ({error.strerror}). Change {option}.")
    free = f"{shutil.disk_usage(nearest).free / 1e9:,.1f} GB free in {nearest}"
    if shutil.disk_usage(nearest).free < needed_bytes:
        return Finding(
            subject, False, f"{free}, of about {needed_bytes / 1e9:,.1f} needed. Free some, or change {option}."
        )
    return Finding(subject, True, free)
