"""The one process that decides: it starts the engine, stores the records, and writes the summary."""

import contextlib
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import pytest

from pytest_spokenbench.benchmarks import benchmarks, summary_of
from pytest_spokenbench.core.errors import InputError, SpokenbenchError, StopRun
from pytest_spokenbench.core.settings import GateSettings, Settings, StopSettings
from pytest_spokenbench.engine.plan import Collection, Plan, write_plan
from pytest_spokenbench.engine.questions import Questions
from pytest_spokenbench.engine.rpc.client import EngineClient, EngineProcess
from pytest_spokenbench.engine.rpc.messages import Decline, Finish, Start
from pytest_spokenbench.gate.result import GateResult
from pytest_spokenbench.models.lookup import REPLAY, find_adapter
from pytest_spokenbench.plugin.crashes import Crashes
from pytest_spokenbench.plugin.encoding import use_utf8_names
from pytest_spokenbench.plugin.interrupts import Interrupts
from pytest_spokenbench.plugin.last_failed import narrowing_option
from pytest_spokenbench.plugin.options import runs_tests
from pytest_spokenbench.plugin.progress import Progress
from pytest_spokenbench.plugin.recording import ReportPayload
from pytest_spokenbench.providers.masking import keep_model_secrets
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.runs.folder import SAMPLES, SUMMARY, Run, journal_for, open_run, write_stored
from pytest_spokenbench.runs.journal import Journal
from pytest_spokenbench.runs.lock import RunFolderLock
from pytest_spokenbench.runs.summary import Summary
from pytest_spokenbench.session.data import load_samples

_UNSEEN = "The model was not loaded, since no test has `model` among its arguments. Name it there."
_IN_EVERY_BENCH = {"uro", "mtalk", "xmod"}
"""`init` has always written a test for these, so a `bench/` lacks one only if the user removed it."""


class Controller:
    """Lives in the pytest process that the user started, with or without xdist."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        use_utf8_names(config, settings)
        config.pluginmanager.register(Interrupts(config), "spokenbench-interrupts")
        keep_model_secrets(settings.model)
        if not settings.model.spec.startswith(REPLAY):
            try:
                find_adapter(settings.model)
            except InputError as error:
                raise InputError(redact(str(error))) from None
        self.settings = settings
        self._config = config
        self._lock = RunFolderLock(settings, config.invocation_params.dir / "runs", _reports(config))
        self._engine = EngineProcess()
        self.address = self._engine.address
        self.client = EngineClient(self.address)
        self._runs_tests = runs_tests(config)
        self.checks_before_start: list[Callable[[Collection], None]] = []
        """Called once the tests are known. Each may raise InputError."""
        self.before_engine_ends: list[Callable[[], None]] = []
        """Called once the tests are over, unless the run was stopped. Each may raise StopRun."""
        self._advice = ""
        self._journals: dict[str, Journal] = {}
        self._asked_to_start = self._started = self._concluded = False
        self._stopped = ""
        self._loaded: list[str] = []
        self.gate_result: GateResult | None = None
        """Set by the gate's plugin, for the HTML report."""
        self._finished: tuple[Run, Summary] | None = None
        self._progress = Progress(config, EngineClient(self.address))
        config.add_cleanup(self._close)

    @property
    def folder(self) -> Path:
        return self._lock.folder

    @property
    def why_stopped(self) -> str:
        """Empty unless the run had to stop midway."""
        return self._stopped

    @property
    def is_paced(self) -> bool:
        """Whether the run may end early."""
        return self.settings.stop != StopSettings()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        if self._runs_tests:
            self._engine.launch(self.settings)
        markers = {name: each.markers for name, each in benchmarks().items()}
        try:
            seed = self.settings.model.seed if self.is_paced else None
            samples, variants = load_samples(self.settings.data), Questions(self.settings.questions).variants
            write_plan(Path(self.address.scratch), samples, self.settings.selection, markers, variants, seed)
        except (SpokenbenchError, OSError) as error:
            raise pytest.UsageError(str(error)) from error

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["spokenbench"] = msgspec.to_builtins(self.address)
        node.workerinput["spokenbench_paced"] = self.is_paced

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._start()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        collected_here = Collection.path(Path(self.address.scratch)).exists() and not self._distributed
        if collected_here and (not session.testsfailed or self._config.option.continue_on_collection_errors):
            self._start()

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # The terminal keeps every report to the end, so the records must not stay on it.
        payload = ReportPayload.on(report, remove=True)
        if "worker_id" in vars(report):
            _share_strings(report)
        if payload.stop:
            self._stop(payload.stop)
        try:
            for record in (update.record for update in payload.updates if not update.stored):
                if (name := journal_for(record)) not in self._journals:
                    self._journals[name] = Journal(self.folder / name)
                self._journals[name].append(record)
        except (StopRun, OSError) as error:
            self._stop(str(error))

    def finish(self) -> tuple[Run, Summary] | None:
        """Ends the engine and writes the summary, once. None if the model was asked nothing."""
        if self._concluded or not self._started:
            return self._finished
        self._concluded = True
        try:
            interrupted = self._stopped or self._session.exitstatus == pytest.ExitCode.INTERRUPTED
            for work in () if interrupted else self.before_engine_ends:
                work()
        except (StopRun, KeyboardInterrupt) as error:
            self._stopped = str(error) or "It was interrupted."
        try:
            self._loaded = self.client.ask(Finish(), list[str])
        except StopRun as error:
            self._stopped = self._stopped or str(error)
        self._progress.stop()
        self._engine.stop()
        try:
            run = open_run(self.folder)
            (self.folder / SAMPLES).touch()
            summary = summary_of(run)
            self._finished = (run, summary) if run.records or self.settings.selection.shard else None
            write_stored(self.folder / SUMMARY, summary)
            if stop := run.manifest.stopped_early:
                self._count_as_deselected(run)
                if not run.records:
                    self._stopped = self._stopped or f"{stop.reason} No sample was scored by then."
        except (SpokenbenchError, OSError) as error:
            self._stopped = self._stopped or f"The summary cannot be written: {error}"
        return self._finished

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if finished := self.finish():
            _add_to_junit(self._config, finished[1])
        if self._stopped:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        elif self._finished and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            # A shard may be empty, and still has to be there for the merge.
            session.exitstatus = pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        from pytest_spokenbench.report.terminal.console import paragraph
        from pytest_spokenbench.report.terminal.summary import render

        if self._finished:
            terminalreporter.write_sep("=", "spokenbench")
            colour, full = terminalreporter.hasmarkup, self._config.get_verbosity() > 0
            terminalreporter.write(render(*self._finished, colour=colour, full=full))
            terminalreporter.line(paragraph(f"Measuring models loaded: {', '.join(self._loaded) or 'none'}").plain)
            terminalreporter.line(f"Run folder: {self._shown_folder}")
        if self._advice:
            terminalreporter.line(self._advice, yellow=True)
        if self._stopped:
            terminalreporter.write_sep("!", "the run stopped early", red=True)
            terminalreporter.line(self._stopped)
        if self._started and (self._stopped or self._has_unscored):
            terminalreporter.line(f"To score what is left, add: --out={shlex.quote(str(self._shown_folder))} --resume")

    @property
    def _has_unscored(self) -> bool:
        if self._finished is None:
            return False
        summary = self._finished[1]
        return summary.stopped_early or any(each.unscored or each.unmeasured for each in summary.datasets.values())

    @property
    def _distributed(self) -> bool:
        return self._config.pluginmanager.has_plugin("dsession")

    @property
    def _shown_folder(self) -> Path:
        here = self._config.invocation_params.dir
        return self.folder.relative_to(here) if self.folder.is_relative_to(here) else self.folder

    def _start(self) -> None:
        """Blocks until the model has loaded, so that one that cannot is a single error and not one for each test."""
        if self._asked_to_start:
            return
        self._asked_to_start = True
        collection = Collection.read(Path(self.address.scratch))
        if collection.problem:
            raise pytest.UsageError(collection.problem)
        self._check_for_untested_data(collection)
        if not self._runs_tests:
            return
        if not (collection.tests or self.settings.selection.shard):
            # A test may still ask for the model at run time, and must not wait for ever.
            with contextlib.suppress(StopRun):
                self.client.ask(Decline(_UNSEEN))
            return
        try:
            for check in self.checks_before_start:
                check(collection)
            self._lock.acquire()
            self._progress.start()
            narrowed_by = narrowing_option(self._config, collection, Path(self.address.scratch))
            retries = bool(getattr(self._config.option, "reruns", None))
            warnings = self.client.ask(Start(str(self.folder), narrowed_by, retries), list[str])
        except SpokenbenchError as error:
            self._progress.stop()
            raise pytest.UsageError(f"{error}\n{self._engine.log_tail()}".strip()) from error
        self._started = True
        self._paced_tests = collection.tests if self.is_paced else []
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            for warning in warnings:
                terminal.write_line(f"spokenbench: {warning}", yellow=True)
        (self.folder / SUMMARY).unlink(missing_ok=True)
        if self._distributed:
            self._config.pluginmanager.register(Crashes(self._config, collection, self.client), "spokenbench-crashes")

    def _count_as_deselected(self, run: Run) -> None:
        """For pytest's last line. Under xdist this process has no items to give to `pytest_deselected`."""
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            left = (test for test in self._paced_tests if test.record.id not in run.records)
            terminal.stats.setdefault("deselected", []).extend(left)

    def _check_for_untested_data(self, collection: Collection) -> None:
        """Data that the user asked for must not go unnoticed because `bench/` has no test for its benchmark."""
        asked = bool(self.settings.data or self.settings.selection.datasets)
        if not collection.benchmarks or (collection.tests and not asked):
            return
        with contextlib.closing(Plan(Path(self.address.scratch))) as plan:
            chosen = {each.dataset.benchmark for each in plan.listings if any(entry.chosen for entry in each.entries)}
        if untested := sorted(chosen - collection.benchmarks):
            self._advice = (
                f"The data has samples of {' and '.join(untested)}, and no test for them was collected. "
                "Run `spokenbench init` again to add one to bench/."
            )
            # Someone who names test files leaves the other benchmarks out on purpose.
            gates_all = self.settings.gate != GateSettings() and all(Path(each).is_dir() for each in self._config.args)
            if asked and (chosen.isdisjoint(collection.benchmarks) or (gates_all and set(untested) - _IN_EVERY_BENCH)):
                raise pytest.UsageError(self._advice)

    def _stop(self, reason: str) -> None:
        if not self._stopped:
            self._stopped = f"{reason}\n{self._engine.log_tail()}".strip()
            self._session.shouldstop = "spokenbench stopped the run"
            if self._distributed:
                self._config.pluginmanager.getplugin("dsession").shouldstop = self._session.shouldstop

    def _close(self) -> None:
        self._progress.stop()
        self.client.close()
        self._engine.close()
        for journal in self._journals.values():
            journal.close()
        self._lock.release()


def _share_strings(report: pytest.TestReport) -> None:
    """Interns the strings of a worker's report, whose own copies come to hundreds of megabytes over 60,000 tests."""

    def shared(value: Any) -> Any:
        return sys.intern(value) if type(value) is str else value

    for name, value in vars(report).items():
        vars(report)[name] = shared(value)
    report.keywords = {shared(name): value for name, value in report.keywords.items()}
    report.location = tuple(map(shared, report.location))


def _reports(config: pytest.Config) -> list[Path]:
    """The files that pytest itself is about to write."""
    named = (getattr(config.option, name, None) for name in ("htmlpath", "xmlpath", "log_file"))
    paths = [Path(os.path.normpath(config.invocation_params.dir / Path(name).expanduser())) for name in named if name]
    return [*paths, *(path.with_name("assets") for path in paths)]


def _add_to_junit(config: pytest.Config, summary: Summary) -> None:
    """Makes each score and metric a property of the test suite. pytest's own fixture for that is lost under xdist."""
    for plugin in config.pluginmanager.get_plugins():
        if hasattr(plugin, "add_global_property"):
            for key, value in summary.flat().items():
                plugin.add_global_property(key, value)
