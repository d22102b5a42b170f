"""One run, from its settings to its verdict. pytest and `evaluate` each take a session through the same steps."""

from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.core.errors import InputError, SpokenbenchError, StopRun
from pytest_spokenbench.core.formatting import listed
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import benchmark_of
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.engine.plan import Plan
from pytest_spokenbench.engine.questions import Questions
from pytest_spokenbench.engine.rescoring import Rescored
from pytest_spokenbench.engine.rpc.client import EngineClient, EngineProcess
from pytest_spokenbench.engine.rpc.messages import (
    Admit,
    CaseResult,
    Finish,
    RecordUpdate,
    Respond,
    SettleCase,
    SettleFalls,
    Start,
)
from pytest_spokenbench.gate.cases import suites_of
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.pairing import is_known, loss_of
from pytest_spokenbench.gate.result import Check, GateResult, GateVerdict
from pytest_spokenbench.models.lookup import REPLAY, find_adapter
from pytest_spokenbench.providers.masking import keep_model_secrets
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.runs.corrections import Corrections
from pytest_spokenbench.runs.folder import (
    SAMPLES,
    SUMMARY,
    Run,
    asking_again_reopened,
    journal_for,
    open_run,
    write_stored,
)
from pytest_spokenbench.runs.journal import Journal
from pytest_spokenbench.runs.lock import RunFolderLock
from pytest_spokenbench.runs.summary import Summary
from pytest_spokenbench.session.data import load_samples
from pytest_spokenbench.session.monitor import Monitor
from pytest_spokenbench.session.plan import collect_all, write_plan
from pytest_spokenbench.session.verdict import RunName, StoredGate, decide, shows_failure

_FINISH_S = 120


class Ending(Struct, frozen=True):
    """How a session ended."""

    folder: str
    has_run: bool
    """False if no sample was selected."""
    why_stopped: str


class Session:
    """Its steps are `plan`, `start`, `store` for each record, `finish` and `close`. `run` takes them without pytest."""

    def __init__(self, settings: Settings, reports: Iterable[Path] = ()) -> None:
        """Raises InputError for what can be checked at once. `reports` are other files that may go into its folder."""
        keep_model_secrets(settings.model)
        if not settings.model.spec.startswith(REPLAY):
            try:
                find_adapter(settings.model)
            except InputError as error:
                raise InputError(redact(str(error))) from None
        self.settings = settings
        self._lock = RunFolderLock(settings, Path(settings.runs), list(reports))
        self._corrections = Corrections.read(settings.corrections)
        self._gate = Gate.open(settings.thresholds, settings.baseline, self._corrections)
        if settings.baseline and Path(settings.baseline).resolve() == self.folder.resolve():
            raise InputError("--baseline is this run's own folder, so nothing could differ. Give another --out.")
        self._engine = EngineProcess()
        self.address = self._engine.address
        self.scratch = Path(self.address.scratch)
        self.client = EngineClient(self.address)
        self.monitor = Monitor(self.address, settings.stall_s, self._end_stalled)
        self.on_stall: Callable[[], None] = lambda: None
        """Called on a stall, before the engine is ended, for a caller that may be stuck itself."""
        self.has_started = False
        self.why_stopped = ""
        """Empty unless the run had to stop midway."""
        self.finished: tuple[Run, Summary] | None = None
        """Set by `finish`, unless the model was asked nothing."""
        self.verdict = StoredGate(thresholds=settings.thresholds)
        self._other_failures: set[str] = set()
        self.loaded: list[str] = []
        """The measuring models that the run had to load."""
        self._journals: dict[str, Journal] = {}
        self._lost: set[str] = set()

    @property
    def folder(self) -> Path:
        return self._lock.folder

    @property
    def ending(self) -> Ending:
        return Ending(str(self.folder), self.finished is not None, self.why_stopped)

    @property
    def benchmarks_of_baseline(self) -> set[str]:
        return set(map(benchmark_of, self._gate.baseline.manifest.selected)) if self._gate.baseline else set()

    def plan(self, *, launch: bool = True) -> None:
        """Loads the data and writes the plan. With `launch`, the engine starts meanwhile. Raises InputError."""
        if launch:
            self._engine.launch(self.settings)
        try:
            variants = Questions(self.settings.questions).variants
            write_plan(self.scratch, load_samples(self.settings.data), self.settings, variants)
        except (SpokenbenchError, OSError) as error:
            raise InputError(str(error)) from error
        if launch:
            self.monitor.start()

    def start(self, narrowed_by: str = "", *, retries: bool = False) -> list[str]:
        """Starts the work on the collected tests, and returns the warnings to show. Raises InputError.

        It blocks until the model has loaded, so that one that cannot is a single error and not one for each test.
        """
        self._lock.acquire()
        try:
            self._corrections.keep_in(self.scratch)
            with asking_again_reopened(self.folder) if self.settings.baseline else nullcontext():
                warnings = self.client.ask(Start(str(self.folder), narrowed_by, retries), list[str])
            self.has_started = True
            self._corrections.keep_in(self.folder)
            (self.folder / SUMMARY).unlink(missing_ok=True)
            baseline = RunName.of(self._gate.baseline.manifest) if self._gate.baseline else None
            replace(self.verdict, baseline=baseline).write(self.folder)
        except (SpokenbenchError, OSError) as error:
            raise InputError(self.why_stopped or f"{error}\n{self._engine.log_tail()}".strip()) from error
        return warnings

    def store(self, update: RecordUpdate) -> None:
        """Adds the record to its journal. If that cannot be done, the run is stopped."""
        if update.stored:
            return
        try:
            if (name := journal_for(update.record)) not in self._journals:
                self._journals[name] = Journal(self.folder / name)
            self._journals[name].append(update.record)
        except (StopRun, OSError) as error:
            self.stop(str(error))

    def excuse(self, record: Record) -> str:
        """Why the gate allows what went wrong with this sample, or "" if it does not."""
        before = self._gate.baseline.records.get(record.id) if self._gate.baseline else None
        what = "unmeasured" if record.metric_errors else record.status
        if is_known(before, record):
            return f"{what} in the baseline too"
        if not loss_of(before, record):
            return ""
        self._lost.add(record.id)
        allowed = self.settings.thresholds.allow_lost
        return f"{what}, within --allow-lost={allowed}" if len(self._lost) <= allowed else ""

    def stop(self, reason: str) -> None:
        """Says that the run cannot go on. Only the first reason is kept."""
        self.why_stopped = self.why_stopped or f"{reason}\n{self._engine.log_tail()}".strip()

    def note_failure(self, test: str, updates: Iterable[RecordUpdate]) -> None:
        """Keeps the id of a failed test for a later gate, unless its records show that failure."""
        if not any(shows_failure(update.record) for update in updates):
            self._other_failures.add(redact(test))

    def abort(self, reason: str) -> None:
        """Stops the run, and ends the engine so that nothing waits for it any longer. Any thread may call it."""
        self.stop(reason)
        self._engine.stop()

    def finish(self, *, interrupted: bool = False, failed_tests: int = 0) -> None:
        """Ends the engine, and writes the summary and the verdict."""
        if not self.has_started:
            return
        rescored = Rescored()
        try:
            if self.settings.baseline and not (interrupted or self.why_stopped):
                rescored = self.client.ask(SettleFalls(), Rescored)
        except (StopRun, KeyboardInterrupt) as error:
            self.stop(str(error) or "It was interrupted.")
        try:
            with closing(EngineClient(self.address, _FINISH_S)) as client:
                self.loaded = client.ask(Finish(), list[str])
        except StopRun as error:
            self.stop(str(error))
        self.monitor.show = None
        self._engine.stop()
        try:
            self._conclude(rescored, failed_tests)
        except (SpokenbenchError, OSError) as error:
            self.stop(f"The summary cannot be written: {error}")

    def require_verdict(self) -> GateResult:
        """The gate's result. A run in which the model was asked nothing gets one too, and never a pass."""
        if (result := self.verdict.result) is None:
            verdict: GateVerdict = "failed" if self.settings.gate_is_typed else "inconclusive"
            result = GateResult((Check("samples", verdict, "No sample was run, so the gate has nothing to check."),))
            self.verdict = replace(self.verdict, result=result)
        return result

    def close(self) -> None:
        """Ends what is still running, and frees the run's folder."""
        self.client.close()
        self._engine.close()
        for journal in self._journals.values():
            journal.close()
        self._lock.release()
        self.monitor.stop()

    def run(self) -> None:
        """Scores every chosen sample as `bench/` would, and finishes. Raises InputError if the run cannot start."""
        self.plan()
        with closing(Plan(self.scratch)) as plan:
            collection = collect_all(plan)
        if not (collection.tests or self.settings.selection.shard):
            return
        collection.write(self.scratch)
        self.start()
        try:
            for test in collection.tests:
                if self.why_stopped or (
                    self.settings.may_end_early and not self.client.ask(Admit(test.record.id), bool)
                ):
                    break
                self.store(update := self.client.update(Respond(test.record, test.sample_id)))
                if update.record.broken:
                    self.client.ask(SettleCase(test.record.id), CaseResult)
        except StopRun as error:
            self.stop(str(error))
        self.finish()

    def _conclude(self, rescored: Rescored, failed_tests: int) -> None:
        stored = open_run(self.folder)
        run = self._corrections.for_run(stored)
        # The records from before a `--resume` were stored under the corrections of that time.
        for record in run.records.values():
            if (record.score, record.corrected) != ((was := stored.records[record.id]).score, was.corrected):
                self.store(RecordUpdate(record))
        (self.folder / SAMPLES).touch()
        summary = summary_of(run)
        stop, has_cases = run.manifest.stopped_early, bool(suites_of(run))
        is_stuck = bool(stop and stop.stuck)
        self.finished = (run, summary) if run.records or is_stuck or self.settings.selection.shard else None
        if self.finished and (self.settings.is_gated or has_cases or is_stuck or run.is_all_skipped):
            self._gate.baseline = self._gate.baseline and rescored.applied_to(self._gate.baseline)
            self.verdict = decide(self._gate, run, summary, rescored.notes)
        self.verdict = replace(
            self.verdict, failed_tests=failed_tests, other_failures=tuple(sorted(self._other_failures))
        )
        write_stored(self.folder / SUMMARY, summary)
        self.verdict.write(self.folder)
        if stop and not (run.records or is_stuck):
            self.stop(f"{stop.reason} No sample was scored by then.")

    def _end_stalled(self, under_way: tuple[str, ...]) -> None:
        if not self.why_stopped:
            waits = f" The engine waits for: {listed(under_way)}." if any(under_way) else ""
            self.why_stopped = (
                f"The run made no progress for {self.monitor.limit_s:g} s (--stall-timeout).{waits}\n"
                f"The engine's threads:\n{self._engine.stacks()}"
            )
        self.on_stall()
        self._engine.stop()
