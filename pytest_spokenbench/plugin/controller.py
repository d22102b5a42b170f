"""The one process that decides: it starts the engine, stores the records, and writes the summary."""

import contextlib
import os
import shlex
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec
import pytest
from msgspec.structs import replace

from pytest_spokenbench.benchmarks import benchmarks, summary_of
from pytest_spokenbench.core.errors import SpokenbenchError, StopRun
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.evaluation.client import Client, EngineProcess
from pytest_spokenbench.evaluation.data import load_samples
from pytest_spokenbench.evaluation.plan import Collection, write_plan
from pytest_spokenbench.models.lookup import REPLAY, find_adapter
from pytest_spokenbench.plugin.crashes import Crashes
from pytest_spokenbench.plugin.progress import Progress
from pytest_spokenbench.runs.folder import MANIFEST, OWN_TESTS, SAMPLES, SUMMARY, Run, open_run, write_stored
from pytest_spokenbench.runs.journal import Journal
from pytest_spokenbench.runs.lock import RunFolderLock
from pytest_spokenbench.runs.summary import Summary

_UNSEEN = "The model was not loaded, since no test has `model` among its arguments. Name it there."


class Controller:
    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        if not settings.model.spec.startswith(REPLAY):
            find_adapter(settings.model)
        self.settings = settings
        self._config = config
        self._claim = RunFolderLock(settings, config.invocation_params.dir / "runs", _reports(config))
        self._engine = EngineProcess()
        self.address = self._engine.address
        self._client = Client(self.address)
        self._runs_tests = not (config.option.collectonly or config.option.setuponly or config.option.showfixtures)
        self._journals: dict[str, Journal] = {}
        self._asked_to_start = self._started = self._concluded = False
        self._stopped = ""
        self._loaded: list[str] = []
        self._finished: tuple[Run, Summary] | None = None
        self._progress = Progress(config, Client(self.address))
        config.pluginmanager.register(self._progress, "spokenbench-progress")
        config.add_cleanup(self._close)

    @property
    def folder(self) -> Path:
        return self._claim.folder

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self._session = session
        if self._runs_tests:
            self._engine.launch(self.settings)
        markers = {name: each.markers for name, each in benchmarks().items()}
        try:
            write_plan(Path(self.address.scratch), load_samples(self.settings.data), self.settings.selection, markers)
        except (SpokenbenchError, OSError) as error:
            raise pytest.UsageError(str(error)) from error

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["spokenbench"] = msgspec.to_builtins(self.address)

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
        # The terminal keeps every report to the end, so the record must not stay on it.
        extra = vars(report)
        record, use = extra.pop("spokenbench", None), extra.pop("spokenbench_use", None)
        if "worker_id" in extra:
            _share_strings(report)
        if reason := extra.pop("spokenbench_stop", None):
            self._stop(reason)
        if record is None or use == "stored" or not self._started:
            return
        name = OWN_TESTS if use == "own" else SAMPLES
        try:
            if name not in self._journals:
                self._journals[name] = Journal(self.folder / name)
            self._journals[name].append({**record, "test": report.nodeid} if use == "own" else record)
        except (StopRun, OSError) as error:
            self._stop(str(error))

    def finish(self) -> tuple[Run, Summary] | None:
        """Ends the engine and writes the summary, once. None if no benchmark sample was selected."""
        if self._concluded or not self._started:
            return self._finished
        self._concluded = True
        self._progress.stop()
        try:
            costs = self._client.ask("costs")
        except StopRun:
            costs = {"usage": {}, "loaded": []}
        self._loaded = costs["loaded"]
        self._engine.stop()
        try:
            run = _with_usage(open_run(self.folder), costs["usage"])
            (self.folder / SAMPLES).touch()
            summary = summary_of(run)
            self._finished = (run, summary) if run.records or self.settings.selection.shard else None
            write_stored(self.folder / SUMMARY, summary)
        except (SpokenbenchError, OSError) as error:
            self._stopped = self._stopped or f"The summary cannot be written: {error}"
        return self._finished

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.finish()
        if self._stopped:
            session.exitstatus = pytest.ExitCode.INTERRUPTED
        elif self._finished and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            # A shard may be empty, and still has to be there for the merge.
            session.exitstatus = pytest.ExitCode.OK

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        from pytest_spokenbench.report.terminal import render

        if self._finished:
            terminalreporter.write_sep("=", "spokenbench")
            terminalreporter.write(render(*self._finished, colour=terminalreporter.hasmarkup))
            terminalreporter.line(f"Measuring models loaded: {', '.join(self._loaded) or 'none'}")
            terminalreporter.line(f"Run folder: {self._shown_folder}")
        if self._stopped:
            terminalreporter.write_sep("!", "the run stopped early", red=True)
            terminalreporter.line(self._stopped)
        if self._started and (self._stopped or self._has_unscored):
            terminalreporter.line(f"To score what is left, add: --out={shlex.quote(str(self._shown_folder))} --resume")

    @property
    def _has_unscored(self) -> bool:
        return self._finished is not None and any(figure.unscored for figure in self._finished[1].datasets.values())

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
        if not self._runs_tests:
            return
        if not (collection.uses_model or self.settings.selection.shard):
            # A test may still ask for the model at run time, and must not wait for ever.
            with contextlib.suppress(StopRun):
                self._client.ask("decline", reason=_UNSEEN)
            return
        try:
            self._claim.take()
            self._progress.start()
            self._client.ask("start", folder=str(self.folder))
        except SpokenbenchError as error:
            self._progress.stop()
            raise pytest.UsageError(f"{error}\n{self._engine.log_tail()}".strip()) from error
        self._started = True
        (self.folder / SUMMARY).unlink(missing_ok=True)
        if self._distributed:
            self._config.pluginmanager.register(
                Crashes(self._config, collection, Path(self.address.scratch)), "spokenbench-crashes"
            )

    def _stop(self, reason: str) -> None:
        if not self._stopped:
            self._stopped = f"{reason}\n{self._engine.log_tail()}".strip()
            self._session.shouldstop = "spokenbench stopped the run"
            if self._distributed:
                self._config.pluginmanager.getplugin("dsession").shouldstop = self._session.shouldstop

    def _close(self) -> None:
        self._progress.stop()
        self._client.close()
        self._engine.close()
        for journal in self._journals.values():
            journal.close()
        self._claim.release()


def _share_strings(report: pytest.TestReport) -> None:
    """A worker's report arrives with its own copy of every name, which over 60,000 tests is hundreds of megabytes."""

    def shared(value: Any) -> Any:
        return sys.intern(value) if type(value) is str else value

    for name, value in vars(report).items():
        vars(report)[name] = shared(value)
    report.keywords = {shared(name): value for name, value in report.keywords.items()}
    report.location = tuple(map(shared, report.location))


def _reports(config: pytest.Config) -> list[Path]:
    named = (getattr(config.option, name, None) for name in ("htmlpath", "xmlpath", "log_file"))
    paths = [Path(os.path.normpath(config.invocation_params.dir / Path(name).expanduser())) for name in named if name]
    return [*paths, *(path.with_name("assets") for path in paths)]


def _with_usage(run: Run, usage: dict[str, dict[str, int]]) -> Run:
    """Adds what the judges cost now to what they cost before a resume."""
    if not usage:
        return run
    total = {name: Counter(counts) for name, counts in run.manifest.usage.items()}
    for name, counts in usage.items():
        total.setdefault(name, Counter()).update(counts)
    manifest = replace(run.manifest, usage={name: dict(counts) for name, counts in total.items()})
    write_stored(run.folder / MANIFEST, manifest)
    return Run(run.folder, manifest, run.records)
