"""`spokenbench doctor` and `spokenbench download models`: what a run will need, checked or fetched ahead of it."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Awaitable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pytest_spokenbench.audio.synthesis import voices_for
from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.benchmarks.suite import Suites
from pytest_spokenbench.benchmarks.suite.rules import understood
from pytest_spokenbench.core.errors import InputError, SpokenbenchError
from pytest_spokenbench.core.formatting import counted, one_line
from pytest_spokenbench.core.gpu import driver_summary, gpu_is_visible
from pytest_spokenbench.core.records import made_by_tests
from pytest_spokenbench.core.samples import Dataset, Variant, benchmark_of
from pytest_spokenbench.core.settings import ModelSettings, Settings, Thresholds, cache_dir
from pytest_spokenbench.engine.manifest import new_manifest, run_metrics, with_signatures
from pytest_spokenbench.engine.measuring import open_measuring
from pytest_spokenbench.engine.plan import Plan
from pytest_spokenbench.engine.provenance import library_versions
from pytest_spokenbench.engine.questions import Questions
from pytest_spokenbench.engine.readiness import DOWNLOAD_ADVICE, Readiness
from pytest_spokenbench.engine.redaction import describe, safe_text
from pytest_spokenbench.engine.replay import open_replay
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.preflight import require_known_limits, require_usable_baseline
from pytest_spokenbench.gate.thresholds import metric_in
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.measure.service.supervisor import MeasuringModelId
from pytest_spokenbench.measure.weights import hub_errors
from pytest_spokenbench.models.lookup import DIALLED, REPLAY, SERVED, find_adapter
from pytest_spokenbench.models.pool.replicas import Replica
from pytest_spokenbench.placement.local import ThisMachine
from pytest_spokenbench.providers.masking import keep_model_secrets
from pytest_spokenbench.runs.corrections import Corrections
from pytest_spokenbench.runs.folder import is_run, require_unused
from pytest_spokenbench.session.data import load_samples
from pytest_spokenbench.session.plan import collect_all, write_plan
from pytest_spokenbench.session.settings import read_settings
from pytest_spokenbench.session.sources import from_arguments, require_known

_BYTES_PER_TURN = 1_500_000
"""Half a minute of 16-bit speech at 24 kHz."""
_SPARE_BYTES = 1 << 30


class Finding(NamedTuple):
    """What one check found. For a problem, the text has the fix."""

    subject: str
    ok: bool
    text: str


class _Needs(NamedTuple):
    scorer: Scorer
    queue: MeasurementQueue
    readiness: Readiness
    machine: ThisMachine
    models: list[MeasuringModelId]
    plan: Plan


async def findings(job: Literal["examine", "download"], arguments: Sequence[str]) -> AsyncIterator[Finding]:
    """Does the job for the run that these arguments of pytest's would make."""
    try:
        require_known(arguments)
        options = from_arguments(arguments)
        if job == "examine":
            os.environ["HF_HUB_OFFLINE"] = "1"
        settings = read_settings(options, needs_judge=job == "examine")
        async with _needs(settings) as needs:
            async for each in (_examine if job == "examine" else _download)(settings, needs):
                yield each
    except (SpokenbenchError, OSError) as error:
        yield Finding("The options and the data", False, describe(error))


async def _download(settings: Settings, needs: _Needs) -> AsyncIterator[Finding]:
    """Fetches and converts the weights of every measuring model, and those of a built-in model."""
    if _has_weights(settings.model):
        yield await _finding(settings.model.spec, asyncio.to_thread(_fetch_model, settings.model), "ready")
    async for finding in _voices(needs.plan, settings):
        yield finding
    for model in needs.models:
        yield await _finding(model.spec, needs.queue.prepare(model, "download"), "ready")
    for finding in await _optional(needs, settings):
        yield finding


async def _examine(settings: Settings, needs: _Needs) -> AsyncIterator[Finding]:
    """Checks all that the run will need, and downloads nothing."""
    model, chosen = settings.model, needs.plan.chosen()
    yield Finding("Libraries", True, _versions())
    yield _gpu(settings)
    yield Finding("Data", True, counted(len(chosen), "sample"))
    cases = (each for each in map(needs.plan.sample, chosen) if benchmark_of(each.id) == Suites.name)
    for value, reading in {value: text for case in cases for value, text in understood(case).items()}.items():
        yield Finding(f'"{one_line(value)}"', True, f"read as {one_line(reading)}")
    yield _run_folder(settings, sum(len(needs.plan.sample(each).turns) for each in chosen))
    yield _disk("Cache", cache_dir(), _SPARE_BYTES, "SPOKENBENCH_CACHE")
    if settings.is_gated:
        yield await _finding("The gate", _check_gate(settings, needs), "its thresholds and baseline fit this run")
    if model.spec.startswith(REPLAY):
        replies = asyncio.to_thread(open_replay, model, needs.plan, chosen)
        yield await _finding(model.spec, replies, "it has replies to these samples")
    elif model.spec:
        yield await _finding(model.spec, _check_adapter(model, needs.machine), "its adapter and options are in order")
    if _has_weights(model):
        yield await _finding(f"{model.spec}'s weights", asyncio.to_thread(_fetch_model, model), "in the cache")
    async for finding in _voices(needs.plan, settings):
        yield finding
    for judge in needs.scorer.context.judges.all:
        yield await _finding(f"The judge {judge.name}", judge.check(), "ready")
    for each in needs.models:
        yield await _finding(each.spec, _check_measuring_model(needs, each), "ready")
    for finding in await _optional(needs, settings):
        yield finding


@asynccontextmanager
async def _needs(settings: Settings) -> AsyncIterator[_Needs]:
    questions = Questions(settings.questions)

    def variants(dataset: Dataset, written: bool) -> dict[str, Variant]:
        with suppress(InputError):  # A missing voice is a finding of its own, and hides no other.
            return questions.variants(dataset, written)
        return questions.variants(dataset, False)

    keep_model_secrets(settings.model)
    with tempfile.TemporaryDirectory(prefix="spokenbench-") as scratch:
        write_plan(Path(scratch), load_samples(settings.data), settings, variants)
        machine = ThisMachine(Path(scratch))
        async with open_measuring(settings.measure, machine) as (context, queue):
            with closing(Plan(Path(scratch))) as plan:
                datasets = plan.datasets_of(plan.chosen())
                scorer = Scorer(context, run_metrics(settings.measure, datasets), questions, settings.model.timed_by)
                readiness = Readiness(queue, scorer, datasets)
                yield _Needs(scorer, queue, readiness, machine, await readiness.needed(spoken=True), plan)


async def _finding(subject: str, check: Awaitable[object], success: str) -> Finding:
    # A model's name may be an address with a key in it.
    subject = safe_text(subject)
    try:
        remark = await check
    except (SpokenbenchError, OSError) as error:
        problem = describe(error)
        return Finding(
            subject, False, f"{problem} {DOWNLOAD_ADVICE}" if "not in the Hugging Face cache" in problem else problem
        )
    return Finding(subject, True, remark if isinstance(remark, str) else success)


async def _voices(plan: Plan, settings: Settings) -> AsyncIterator[Finding]:
    """Fetches the voices that will speak the written questions, unless HF_HUB_OFFLINE is set."""
    for language in dict.fromkeys(
        sample.dataset.language for sample in map(plan.sample, plan.chosen()) if sample.is_written
    ):
        voices = asyncio.to_thread(voices_for, language, settings.questions.voices)
        yield await _finding(f"The voices for {language or 'en'}", voices, "ready")


async def _optional(needs: _Needs, settings: Settings) -> list[Finding]:
    """What only some samples need. Its lack is no problem, since a run skips those and says why."""
    skipped = "A run that cannot download it skips the samples that need it."
    found = [
        Finding(f"The {model.kind} model", True, f"{why} {skipped}")
        for model, why in needs.queue.optional.items()
        if why
    ]
    datasets = (each.clean for each in needs.plan.datasets_of(needs.plan.chosen()))
    for language in {each.language: None for each in datasets if benchmark(each.benchmark).text_may_be_spoken(each)}:
        voices = asyncio.to_thread(voices_for, language, settings.questions.voices)
        voice = await _finding(f"The {language} voice for a model that takes no text", voices, "ready")
        found.append(voice if voice.ok else Finding(voice.subject, True, f"{voice.text} {skipped}"))
    return found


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
        await (replica.running() if settings.spec.startswith((*SERVED, *DIALLED)) else replica.check_import())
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


async def _check_gate(settings: Settings, needs: _Needs) -> None:
    """Only pytest can collect a user's own tests, so floors on those are left to the run.

    What a benchmark's test attaches is known here only from the baseline.
    """
    plan, scorer, folder = needs.plan, needs.scorer, Path(settings.out or Path(settings.runs, "new"))
    gate = Gate.open(settings.thresholds, settings.baseline, Corrections.read(settings.corrections))
    metrics = [metric for each in scorer.metrics.values() for metric in each]
    manifest = new_manifest(settings, folder, plan, collect_all(plan), metrics)
    floors, ceilings = (
        {key: limit for key, limit in limits.items() if not made_by_tests(key)}
        for limits in (settings.thresholds.floors, settings.thresholds.ceilings)
    )
    attached = gate.baseline.manifest.metrics if gate.baseline else {}
    require_known_limits(Thresholds(floors=floors, ceilings=ceilings), manifest, lambda key: metric_in(key) in attached)
    if gate.baseline:
        signatures, _ = await scorer.signatures(plan.datasets_of(plan.chosen()), spoken=gate.baseline.manifest.spoken)
        require_usable_baseline(gate, with_signatures(manifest, signatures), folder, plan.chosen(), plan.sample)


def _run_folder(settings: Settings, turns: int) -> Finding:
    """Whether the folder is free for this run, and has room for a reply to each turn."""
    folder = Path(settings.out or settings.runs)
    if settings.out and not (settings.resume and is_run(folder)):
        try:
            require_unused(folder, ())
        except InputError as error:
            return Finding("Run folder", False, str(error))
    return _disk("Run folder", folder, _BYTES_PER_TURN * turns, "--out")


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
