"""Turns the gate's checks into tests, and the losses that it allows into expected failures."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import pytest

from pytest_spokenbench.benchmarks import possible_keys
from pytest_spokenbench.core.errors import InputError, SpokenbenchError
from pytest_spokenbench.core.metrics import MetricDefinition, split_key
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import OWN, Dataset, benchmark_of
from pytest_spokenbench.engine.plan import Collection, Plan
from pytest_spokenbench.engine.rescoring import Rescored
from pytest_spokenbench.engine.rpc.messages import ListMetrics, RescoreBaseline
from pytest_spokenbench.gate.gate import Gate
from pytest_spokenbench.gate.pairing import is_known, loss_of
from pytest_spokenbench.gate.result import Check, GateResult
from pytest_spokenbench.gate.thresholds import parse_thresholds, require_sensible_floors, suggestion
from pytest_spokenbench.plugin.controller import Controller
from pytest_spokenbench.plugin.options import from_command_line, runs_tests
from pytest_spokenbench.plugin.recording import ReportPayload
from pytest_spokenbench.report.terminal.console import render
from pytest_spokenbench.report.terminal.gate import blocks, explain
from pytest_spokenbench.runs.baseline import open_baseline
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Summary

_FILE = "spokenbench"
_DEMANDS = ("baseline", "max-drop", "min-score", "strict-gate")
_NOTHING = "No sample was run, so the gate has nothing to check."


class GatePlugin:
    """Lives on the controller. What can be wrong before the run is a usage error at once."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._settings = settings = controller.settings.gate
        try:
            thresholds = parse_thresholds(settings)
            path = None if settings.baseline is None else Path(settings.baseline)
            self._gate = Gate(thresholds, open_baseline(path) if path else None, path)
        except SpokenbenchError as error:
            raise pytest.UsageError(str(error)) from error
        self._lost: set[str] = set()
        controller.checks_before_start.append(self._check_floor_keys)
        if path and path.is_dir():
            if controller.folder.resolve() == path.resolve():
                raise pytest.UsageError(
                    "--baseline is this run's own folder, so nothing could differ. Give another --out."
                )
            controller.before_engine_ends.append(self._rescore_baseline)
        self._notes: tuple[str, ...] = ()
        self._typed = False
        self._result: GateResult | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        """Thresholds in a settings file wait for a baseline. Typed ones are meant for this run."""
        typed = [name for name in _DEMANDS if from_command_line(config, name)]
        self._typed = bool(typed)
        for name in ("max-drop", "strict-gate"):
            if name in typed and not self._gate.baseline:
                raise pytest.UsageError(f"--{name} needs something to compare with. Add --baseline.")

    def _check_floor_keys(self, collection: Collection) -> None:
        """Refuses a floor on a key that the run cannot have, before the model is asked anything."""
        if not (floors := self._gate.thresholds.floors):
            return
        metrics = self._controller.client.ask(ListMetrics(), dict[str, MetricDefinition])
        require_sensible_floors(floors, metrics)
        own = list(
            {test.record.dataset: Dataset(test.record.dataset) for test in collection.tests if not test.counts}.values()
        )
        with closing(Plan(Path(self._controller.address.scratch))) as plan:
            known = possible_keys([*(listing.dataset for listing in plan.listings), *own])
        for key in floors:
            parent = key.rpartition("/")[0]
            # What a test will attach is not known yet, so such a key is checked after the run.
            attachable = parent in known and (collection.customised or benchmark_of(key) == OWN)
            if split_key(key, metrics)[0] not in known and f"{parent}/*" not in known and not attachable:
                raise InputError(f"--min-score: the data has nothing for {key}. {suggestion(key, known, metrics)}")

    def _rescore_baseline(self) -> None:
        """After an upgrade, has the baseline's replies scored as this run's were."""
        rescored = self._controller.client.ask(RescoreBaseline(), Rescored)
        self._gate.baseline = self._gate.baseline and rescored.applied_to(self._gate.baseline)
        self._notes = rescored.notes

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["spokenbench_gated"] = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """A wrapper, so that the exit code and every report see the changed outcome."""
        # A user's own test may fail for reasons that its record does not show, so it is never excused.
        for record in (update.record for update in ReportPayload.on(report).updates if not update.record.test):
            if (excuse := self._excuse(record)) and not report.passed and report.when != "teardown":
                report.outcome = "skipped"
                report.wasxfail = excuse
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not runs_tests(session.config):
            return
        ended_well = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if finished := self._controller.finish():
            self._result = self._judge(*finished)
        elif ended_well or session.exitstatus == pytest.ExitCode.TESTS_FAILED:
            self._result = GateResult((Check("samples", "failed" if self._typed else "inconclusive", _NOTHING),))
        else:
            return
        self._controller.gate_result = self._result
        session.testscollected += len(self._result.checks)
        for check in self._result.checks:
            _report(session.config, check)
        if self._result.verdict == "failed" and ended_well:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._result:
            terminalreporter.section("spokenbench gate")
            terminalreporter.write(render(blocks(self._result), colour=terminalreporter.hasmarkup))

    def _judge(self, run: Run, summary: Summary) -> GateResult:
        result = self._gate.check(run, summary)
        if not self._gate.baseline and (self._settings.max_drop or self._settings.strict):
            return replace(result, notes=(*result.notes, "No drop was checked, since there is no --baseline."))
        return replace(result, notes=(*self._notes, *result.notes))

    def _excuse(self, record: Record) -> str:
        """Why the gate allows what went wrong with this sample, or "" if it does not."""
        baseline = self._gate.baseline
        before = baseline.records.get(record.id) if baseline else None
        what = "unmeasured" if record.metric_errors else record.status
        if is_known(before, record):
            return f"{what} in the baseline too"
        if not loss_of(before, record):
            return ""
        self._lost.add(record.id)
        allowed = self._settings.allow_lost
        return f"{what}, within --allow-lost={allowed}" if len(self._lost) <= allowed else ""


def _report(config: pytest.Config, check: Check) -> None:
    """Reports a check as a test. An inconclusive one is skipped: it did not pass, and it does not fail the run."""
    name = f"gate[{check.name.encode('unicode_escape').decode()}]"
    nodeid, location, text = f"{_FILE}::{name}", (_FILE, None, name), explain(check)

    def send(
        when: Literal["setup", "call", "teardown"],
        outcome: Literal["passed", "failed", "skipped"] = "passed",
        longrepr: str | tuple[str, int, str] | None = None,
    ) -> None:
        sections = [("Captured gate call", text)] if when == "call" and outcome != "failed" else []
        now = time.time()
        report = pytest.TestReport(nodeid, location, {}, outcome, longrepr, when, sections, start=now, stop=now)
        config.hook.pytest_runtest_logreport(report=report)

    config.hook.pytest_runtest_logstart(nodeid=nodeid, location=location)
    send("setup")
    if check.verdict == "inconclusive":
        send("call", "skipped", (_FILE, 0, f"Skipped: inconclusive: {text.splitlines()[0]}"))
    else:
        send("call", check.verdict, text if check.verdict == "failed" else None)
    send("teardown")
    config.hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
