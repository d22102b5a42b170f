"""The engine's side of a run: it checks what can be checked, loads the model, starts the work and serves requests."""

import asyncio
import math
import time
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack
from functools import partial
from pathlib import Path
from typing import assert_never

from msgspec.structs import asdict, replace

from pytest_spokenbench.benchmarks import benchmarks_in, with_benchmark_info
from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.records import ModelInfo, made_by_tests, total_usage
from pytest_spokenbench.core.samples import OWN, Dataset
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.engine import manifest as manifests
from pytest_spokenbench.engine import resume
from pytest_spokenbench.engine.calls.conductors import Conductors
from pytest_spokenbench.engine.calls.own import OwnCalls
from pytest_spokenbench.engine.causes import Diagnoser
from pytest_spokenbench.engine.contention import CallContention, Contention, hardware_of, shares_hardware
from pytest_spokenbench.engine.interactions import interaction_of
from pytest_spokenbench.engine.measuring import open_measuring
from pytest_spokenbench.engine.plan import Collection, Plan
from pytest_spokenbench.engine.provenance import library_versions, storable_command
from pytest_spokenbench.engine.questions import Questions
from pytest_spokenbench.engine.readiness import Readiness, require_something_to_ask
from pytest_spokenbench.engine.redaction import describe, safe_text
from pytest_spokenbench.engine.replay import ReplayedModel, open_replay, replay_hash
from pytest_spokenbench.engine.responder import Responder
from pytest_spokenbench.engine.rpc import messages
from pytest_spokenbench.engine.scheduler import Scheduler
from pytest_spokenbench.engine.scoring import Scorer
from pytest_spokenbench.engine.settling import Settler
from pytest_spokenbench.engine.steps import Steps
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.preflight import require_known_limits, require_usable_baseline
from pytest_spokenbench.gate.sequential import Watch
from pytest_spokenbench.measure.service.queue import MeasurementQueue
from pytest_spokenbench.measure.weights import is_offline
from pytest_spokenbench.models.fingerprint import fingerprint, model_files
from pytest_spokenbench.models.lookup import REPLAY, find_adapter
from pytest_spokenbench.models.pool.running_model import RunningModel
from pytest_spokenbench.placement.caller import WithCaller
from pytest_spokenbench.placement.local import Placement, ThisMachine
from pytest_spokenbench.placement.ray.cluster import Cluster
from pytest_spokenbench.runs.corrections import Corrections
from pytest_spokenbench.runs.folder import is_run, read_manifest

_STAGED_AHEAD = 4
"""Samples made ready beyond those that the model is working on, so that it never waits for a file."""
_SCORED_AT_ONCE = 128
_OWN_DATASET = Dataset(f"{OWN}/test", "qa")
"""Stands for a user's own tests, whose needs are known only when they run."""


class Engine:
    """Owns the model, the measuring models and the judges of one run."""

    def __init__(self, settings: Settings, scratch: Path, stack: AsyncExitStack) -> None:
        self._settings = settings
        self._scratch = scratch
        self._stack = stack
        self._stage = ""
        self._busy: list[Responder | MeasurementQueue] = []
        self._decided = asyncio.Event()
        """Set once the run has started, or is known not to."""
        self._why_not = ""
        self._is_selection_final = False
        self._warnings: list[str] = []
        self._scheduler: Scheduler | None = None

    async def handle(self, request: messages.EngineRequest, connection: ExitStack) -> object:
        """The answer to one request. Those of tests wait until the run has started.

        `connection` is unwound when the client that asks is gone.
        """
        match request:
            case messages.GetProgress():
                return self._progress()
            case messages.Decline(reason):
                self._why_not = reason
                self._decided.set()
                return None
            case messages.Start():
                try:
                    await self._start(Path(request.folder), request.narrowed_by, retries=request.retries)
                except Exception as error:
                    self._why_not = describe(error)
                self._decided.set()
        await self._decided.wait()
        if self._scheduler is None:
            raise StopRun(self._why_not)
        match request:
            case messages.Start():
                return self._warnings
            case messages.GetFolder():
                return str(self._manifest.folder)
            case messages.Withdraw(record_id):
                self._manifest.withdraw(record_id)
                return None
            case messages.Admit(record_id):
                return await self._scheduler.ahead.admits(record_id)
            case messages.SettleCase(record_id):
                return await self._settler.case(record_id)
            case messages.SettleFalls():
                await self._end_selection(self._scheduler)
                self._stage = "comparing with the baseline"
                return await self._settler.falls(has_time=time.time() < (self._settings.stop.deadline or math.inf))
            case messages.Finish():
                return await self._finish(self._scheduler)
            case messages.OpenCall():
                return await self._own_calls.open(request, connection)
            case messages.Say() | messages.ToolResult():
                return await self._own_calls.go_on(request)
            case messages.FinishCall():
                return await self._own_calls.finish(request)
            case messages.RunStep(turn=int()):
                return await self._own_calls.step(request)
            case messages.Respond() | messages.RunStep() | messages.Attach() | messages.EndTest():
                return await self._scheduler.handle(request)
        assert_never(request)

    def stop(self) -> None:
        """Starts no further work."""
        if self._scheduler:
            self._scheduler.stop("the run has ended")

    async def _start(self, folder: Path, narrowed_by: str, *, retries: bool) -> None:
        """Check the set-up, load the model, write `run.json` and start the work.

        What is cheap to check goes first, so that a mistake costs seconds rather than the loading of a model.
        """
        settings, plan, collection = self._settings, Plan(self._scratch), Collection.read(self._scratch)
        tests = collection.tests
        sample_ids = [test.sample_id for test in tests if test.sample_id]
        datasets = plan.datasets_of(sample_ids)
        self._has_caller = any(each.has_caller for each in datasets)
        if self._has_caller and settings.model.unload:
            raise InputError(
                "A suite's `caller` needs the model and the transcriber at once. Leave out --unload-model."
            )
        metrics = manifests.run_metrics(settings.measure, datasets)
        manifest = manifests.new_manifest(settings, folder, plan, collection, metrics)
        require_known_limits(settings.thresholds, manifest, lambda key: collection.customised or made_by_tests(key))
        placement = await self._placement()
        self._context, self._queue = await self._stack.enter_async_context(open_measuring(settings.measure, placement))
        self._stage = "reading the model's files"
        responder, model = await asyncio.to_thread(self._responder, plan, sample_ids, placement)
        self._stack.push_async_callback(responder.close)
        self._busy = [responder, self._queue]

        before = read_manifest(folder) if is_run(folder) else None
        if before:
            if isinstance(placement, Cluster) and (on_nodes := resume.hash_to_check_on_nodes(before.model, model)):
                placement.require_weights(on_nodes)
                model = replace(model, checkpoint_hash=on_nodes)
            resume.require_same_model(before, model, settings, folder)
        store = await asyncio.to_thread(resume.ResumeStore, folder)
        if before:
            self._stage = "checking the data against the stored samples"
            await asyncio.to_thread(resume.require_same_data, before, store.hashes(), plan, folder)
        self._stage = "checking the judges and measuring models"
        scorer = Scorer(self._context, metrics, Questions(settings.questions), responder.timed_by)
        if earlier := responder.manifest if isinstance(responder, ReplayedModel) else before:
            scorer.questions.follow(earlier)
            if isinstance(responder, ReplayedModel):
                scorer.follow_callers(earlier)
        own = [_OWN_DATASET] if any(test.steps and not test.sample_id for test in tests) else []
        readiness = Readiness(self._queue, scorer, [*datasets, *own])
        generates = not before or not all(store.covers(test.sample_id or test.record.id) for test in tests)
        spoken = before.spoken if before else True
        try:
            await self._context.check()
            if before:
                signatures, _ = await scorer.signatures(datasets, spoken=spoken)
                resume.require_same_signatures(before, manifests.with_signatures(manifest, signatures), folder)
            if isinstance(responder, RunningModel):
                responder.free_our_memory = self._free_our_memory
                if generates:
                    # A test that has no sample runs whatever the time is.
                    deadline = settings.stop.deadline if len(sample_ids) == len(tests) else None
                    async with asyncio.timeout(deadline and deadline - time.time()):
                        await readiness.start(responder, settings.model)
        except TimeoutError:
            raise StopRun("The --time-budget ran out while the model was loading. Allow more time.") from None
        except StopRun as error:
            if is_offline():
                await readiness.require_all(str(error), spoken=spoken)
            raise
        if isinstance(placement, Cluster) and not (before or model.checkpoint_hash):
            model = replace(model, checkpoint_hash=placement.weights_hash)
        plain = responder.capabilities.plain_options or ()
        if before and not generates:  # The model was not loaded, so it declared nothing.
            plain = tuple(name.lower() for name, _ in before.model.options.items() & settings.model.options.items())
        model = manifests.with_plain_options(model, settings.model, plain)
        spoken = before.spoken if before else responder.spoken
        if generates and isinstance(responder, RunningModel):
            scorer.questions.suit(responder.capabilities)
        await readiness.require_all(spoken=spoken)
        if self._has_caller and generates and isinstance(responder, RunningModel):
            self._stage = "preparing the caller"
            await self._context.caller.check()
        self._warnings = readiness.warnings
        diagnoser = Diagnoser(responder, scorer, self._scratch) if settings.measure.diagnose else None
        if diagnoser and generates and not diagnoser.can_ask:
            self._warnings.append('--diagnose asks nothing, since the model does not declare "text" in `inputs`.')

        signatures, unmeasurable = await scorer.signatures(datasets, spoken=spoken)
        if isinstance(responder, ReplayedModel):
            responder.require_same_conditions(signatures)
        if generates:
            await require_something_to_ask(plan, sample_ids, responder, unmeasurable)
        manifest = manifests.with_signatures(manifest, signatures)
        selected = benchmarks_in(manifest, manifest.selected)
        notes = [note for each in selected for note in each.model_notes(selected[each], responder.capabilities)]
        concurrency = responder.concurrency if isinstance(responder, ReplayedModel) else responder.capacity
        manifest = replace(
            manifest,
            model=model,
            spoken=spoken,
            concurrency=concurrency,
            shared_hardware=responder.shared_hardware if isinstance(responder, ReplayedModel) else False,
            hardware=responder.hardware if isinstance(responder, ReplayedModel) else hardware_of(settings),
            narrowed_by=narrowed_by,
            scoring_arguments=tuple(map(safe_text, settings.scoring_arguments)),
            command=storable_command(settings.arguments, model),
            libraries=library_versions(),
            devices=(before.devices if before else {})
            | ({"model": device} if (device := responder.capabilities.device) else {}),
            notes=(*manifest.notes, *notes, *self._warnings),
        )
        if before:
            manifest = replace(
                resume.continued(before, manifest, settings.name),
                shared_hardware=before.shared_hardware,
                hardware=before.hardware if before.hardware == manifest.hardware or not generates else "",
                narrowed_by=before.narrowed_by and narrowed_by,
            )
        # A run that the gate has stopped would only stop there again.
        watches = settings.stop.early and not (before and before.stopped_early and before.stopped_early.by == "gate")
        manifest = replace(manifest, watched=watches or bool(before and before.watched))
        self._stage = "checking the baseline"
        corrections = await asyncio.to_thread(Corrections.kept_in, self._scratch)
        gate = await asyncio.to_thread(Gate.open, settings.thresholds, settings.baseline, corrections)
        listed = [test.sample_id for test in tests if test.counts]
        await asyncio.to_thread(require_usable_baseline, gate, manifest, folder, listed, plan.sample)
        records = [test.record for test in tests]
        watch = Watch(gate, manifest, records, manifests.definitions(metrics), retries=retries) if watches else None
        self._manifest = manifests.ManifestFile(folder, with_benchmark_info(manifest), metrics)
        self._manifest.save()

        in_real_time = any(
            interaction_of(each).in_real_time(responder.capabilities, settings.model) for each in datasets
        )
        is_shared = shares_hardware(settings) and not (isinstance(placement, Cluster) and placement.measures_apart)
        # With --unload-model, each of the two has the machine to itself anyway.
        keeps_apart = (in_real_time or is_shared) and not settings.model.unload
        contention = Contention(self._queue, keeps_apart=keeps_apart)
        # A deployed agent may be on this machine whatever its address, as in a container or behind a tunnel.
        open_lines = responder.capabilities.real_time
        is_remote = responder.capabilities.served and not (is_shared or open_lines)
        in_calls = CallContention(keeps_apart=keeps_apart and not is_remote, open_lines=open_lines)
        if isinstance(responder, RunningModel):
            responder.while_asking = in_calls.models_turn
        get_ready = partial(readiness.load_for_call, responder)
        conductors = Conductors(scorer, settings.model, self._scratch, in_calls, get_ready)
        steps = Steps(responder, scorer, store, self._manifest, unmeasurable, conductors, corrections, diagnoser)
        self._scheduler = Scheduler(plan, steps, tests, contention, unload=settings.model.unload)
        self._own_calls = OwnCalls(self._scheduler, steps)
        can_ask = isinstance(responder, RunningModel)
        self._settler = Settler(gate, manifest, folder, self._scheduler, scorer, corrections, can_ask=can_ask)
        if watch or settings.stop.deadline:
            self._scheduler.ahead.pace(watch, settings.stop.deadline, store.settled)
        self._scheduler.ahead.start(
            generating=responder.capacity + (1 if settings.stop.deadline else _STAGED_AHEAD),
            scoring=max(_SCORED_AT_ONCE, 2 * settings.measure.judge_concurrency),
        )
        self._stage = ""

    def _free_our_memory(self) -> AbstractAsyncContextManager[None] | None:
        """A context in which the measuring models are off the model's GPU, or None if they never used it.

        Scoring then waits until the planned replies are made.
        """
        on_gpu = any("cuda" in device for device in self._queue.devices.values())
        if not self._scheduler or not shares_hardware(self._settings) or not on_gpu or self._settings.model.unload:
            return None
        if self._has_caller or self._own_calls:
            return None  # A call would wait for the transcriber, while it holds the model for which the retry waits.
        self._scheduler.ahead.hold_scoring()
        return self._queue.unloaded()

    def _progress(self) -> messages.EngineProgress:
        activity = safe_text(next((doing for each in self._busy if (doing := each.activity())), self._stage))
        return self._scheduler.progress(activity) if self._scheduler else messages.EngineProgress(activity)

    async def _end_selection(self, scheduler: Scheduler) -> None:
        """Writes down which samples the run has had, once its tests are over."""
        if not self._is_selection_final:
            self._is_selection_final = True
            self._manifest.end_early(*await scheduler.ahead.early_stop())
            self._manifest.save()

    async def _finish(self, scheduler: Scheduler) -> list[str]:
        await self._end_selection(scheduler)
        used = [
            {name: counts} for name, usage in await self._context.usage() if any((counts := asdict(usage)).values())
        ]
        self._manifest.add_usage(total_usage(used))
        self._manifest.manifest.devices.update(self._queue.devices)
        self._manifest.save()
        return self._queue.loaded

    async def _placement(self) -> Placement:
        if self._settings.ray is None:
            caller = self._settings.caller
            return WithCaller(self._scratch, caller) if caller else ThisMachine(self._scratch)
        cluster, self._stage = Cluster(self._settings.ray, self._scratch), "joining the Ray cluster"
        self._stack.push_async_callback(cluster.close)
        await cluster.connect(self._settings.model, self._settings.measure)
        return cluster

    def _responder(self, plan: Plan, sample_ids: list[str], placement: Placement) -> tuple[Responder, ModelInfo]:
        settings = self._settings.model
        if settings.spec.startswith(REPLAY):
            replay = open_replay(settings, plan, sample_ids)
            return ReplayedModel(replay, settings), manifests.model_info(settings, replay_hash(replay), None, {})
        adapter = find_adapter(settings)
        model = manifests.model_info(
            settings,
            fingerprint(adapter.source, "*.py"),
            settings.checkpoint or adapter.target,
            model_files(settings, adapter),
        )
        return RunningModel(settings, placement.replica_pool(settings, adapter), self._scratch, interaction_of), model
