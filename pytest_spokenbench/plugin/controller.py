"""Takes the session through its steps from pytest's hooks."""

import contextlib
import os
import sys
from pathlib import Path
from typing import Any

import msgspec
import pytest

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.engine.plan import CollectedTest, Collection, Plan
from pytest_spokenbench.engine.rpc.messages import Decline
from pytest_spokenbench.files.paths import require_writable
from pytest_spokenbench.plugin.crashes import Crashes
from pytest_spokenbench.plugin.interrupts import Interrupts
from pytest_spokenbench.plugin.last_failed import narrowing_option
from pytest_spokenbench.plugin.options import runs_tests
from pytest_spokenbench.plugin.progress import show_progress
from pytest_spokenbench.plugin.recording import ReportPayload
from pytest_spokenbench.plugin.stalls import Stalls
from pytest_spokenbench.runs.summary import Summary
from pytest_spokenbench.session.session import Session

_UNSEEN = "The model was not loaded, since no test has `model` among its arguments. Name it there."


class Controller:
    """Lives in the pytest process that the user started, with or without xdist."""

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        config.pluginmanager.register(Interrupts(config), "spokenbench-interrupts")
        self.session = Session(settings, _reports(config))
        config.pluginmanager.register(Stalls(config, self.session), "spokenbench-stalls")
        show_progress(config, self.session.monitor)
        config.add_cleanup(self.session.close)
        self._config = config
        self.advice = ""
        """What to do about data that has no test."""
        self.warnings: list[str] = []
        """Shown as the run begins."""
        self._tests: list[CollectedTest] = []
        self._asked_to_start = self._asked_to_finish = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._pytest = session
        try:
            self.session.plan(launch=runs_tests(self._config))
        except InputError as error:
            raise pytest.UsageError(str(error)) from error

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["spokenbench"] = msgspec.to_builtins(self.session.address)
        node.workerinput["spokenbench_paced"] = self.session.settings.may_end_early

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self) -> None:
        self._start()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        collected_here = Collection.path(self.session.scratch).exists() and not self._distributed
        if collected_here and (not session.testsfailed or self._config.option.continue_on_collection_errors):
            self._start()

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        # The terminal keeps every report to the end, so the records must not stay on it.
        payload = ReportPayload.on(report, remove=True)
        if "worker_id" in vars(report):
            _share_strings(report)
        if payload.stop:
            self.session.stop(payload.stop)
        for update in payload.updates:
            self.session.store(update)
        if report.failed:
            self.session.note_failure(report.nodeid, payload.updates)
        if self.session.why_stopped:
            self._pytest.shouldstop = "spokenbench stopped the run"
            if self._distributed:
                self._config.pluginmanager.getplugin("dsession").shouldstop = self._pytest.shouldstop

    def finish(self) -> Session:
        """Finishes the session, once, for whichever of pytest's hooks first needs its results."""
        if not self._asked_to_finish:
            self._asked_to_finish = True
            interrupted = self._pytest.exitstatus == pytest.ExitCode.INTERRUPTED
            self.session.finish(interrupted=interrupted, failed_tests=self._pytest.testsfailed)
        return self.session

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if finished := self.finish().finished:
            _add_to_junit(self._config, finished[1])
            if finished[1].stopped_early:
                self._count_as_deselected([test for test in self._tests if test.record.id not in finished[0].records])
        if self.session.why_stopped:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        elif finished and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            # A shard may be empty, and still has to be there for the merge.
            session.exitstatus = pytest.ExitCode.OK

    @property
    def _distributed(self) -> bool:
        return self._config.pluginmanager.has_plugin("dsession")

    def _start(self) -> None:
        if self._asked_to_start:
            return
        self._asked_to_start = True
        session, config = self.session, self._config
        collection = Collection.read(session.scratch)
        if collection.problem:
            raise pytest.UsageError(collection.problem)
        self._check_for_untested_data(collection)
        if not runs_tests(config):
            return
        if not (collection.tests or session.settings.selection.shard):
            # A test may still ask for the model at run time, and must not wait for ever.
            with contextlib.suppress(StopRun):
                session.client.ask(Decline(_UNSEEN))
            return
        try:
            narrowed_by = narrowing_option(config, collection, session.scratch)
            self.warnings = session.start(narrowed_by, retries=bool(getattr(config.option, "reruns", None)))
        except InputError as error:
            session.monitor.show = None
            raise pytest.UsageError(str(error)) from error
        self._tests = collection.tests if session.settings.may_end_early else []
        if terminal := config.pluginmanager.get_plugin("terminalreporter"):
            for warning in self.warnings:
                terminal.write_line(f"spokenbench: {warning}", yellow=True)
        if self._distributed:
            config.pluginmanager.register(Crashes(config, collection, session.client), "spokenbench-crashes")

    def _count_as_deselected(self, tests: list[CollectedTest]) -> None:
        """For pytest's last line. Under xdist this process has no items, and other plugins expect reports there."""
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            terminal.stats.setdefault("deselected", []).extend(
                pytest.TestReport(test.nodeid, (test.nodeid, None, ""), {}, "skipped", None, "setup") for test in tests
            )

    def _check_for_untested_data(self, collection: Collection) -> None:
        """Data that the user asked for must not go unnoticed because `bench/` has no test for its benchmark."""
        settings = self.session.settings
        asked = bool(settings.data or settings.selection.datasets)
        if not collection.benchmarks or (collection.tests and not asked):
            return
        with contextlib.closing(Plan(self.session.scratch)) as plan:
            chosen = {dataset.benchmark for dataset in plan.datasets_of(plan.chosen())}
        if untested := sorted(chosen - collection.benchmarks):
            self.advice = (
                f"The data has samples of {' and '.join(untested)}, and no test for them was collected. "
                "Run `spokenbench init` again to add one to bench/."
            )
            # Someone who names test files leaves the other benchmarks out on purpose. The gate counts as missing
            # those that the baseline has.
            gates_all = settings.is_gated and all(Path(each).is_dir() for each in self._config.args)
            if asked and (
                (gates_all and set(untested) - self.session.benchmarks_of_baseline)
                or chosen.isdisjoint(collection.benchmarks)
            ):
                raise pytest.UsageError(self.advice)


def _share_strings(report: pytest.TestReport) -> None:
    """Interns the strings of a worker's report, whose own copies come to hundreds of megabytes over 60,000 tests."""

    def shared(value: Any) -> Any:
        return sys.intern(value) if type(value) is str else value

    for name, value in vars(report).items():
        vars(report)[name] = shared(value)
    report.keywords = {shared(name): value for name, value in report.keywords.items()}
    report.location = tuple(map(shared, report.location))


def _reports(config: pytest.Config) -> list[Path]:
    """The files that pytest itself is about to write. Raises InputError for one that it could not."""
    named = (getattr(config.option, name, None) for name in ("htmlpath", "xmlpath", "log_file"))
    paths = [Path(os.path.normpath(config.invocation_params.dir / Path(name).expanduser())) for name in named if name]
    for path in paths:
        require_writable(path, "A report of pytest's")
    return [*paths, *(path.with_name("assets") for path in paths)]


def _add_to_junit(config: pytest.Config, summary: Summary) -> None:
    """Makes each score and metric a property of the test suite. pytest's own fixture for that is lost under xdist."""
    for plugin in config.pluginmanager.get_plugins():
        if hasattr(plugin, "add_global_property"):
            for key, value in summary.flat().items():
                plugin.add_global_property(key, value)
