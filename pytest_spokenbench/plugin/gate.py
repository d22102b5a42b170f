"""Turns the gate's checks into tests, and the losses that it allows into expected failures."""

import time
from collections.abc import Generator
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

import msgspec
import pytest

from pytest_spokenbench.benchmarks import aggregates_over, keys_over
from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.evaluation.plan import Plan
from pytest_spokenbench.gate.checks import Gate
from pytest_spokenbench.gate.pairing import is_known, loss_of
from pytest_spokenbench.gate.result import Check, GateResult
from pytest_spokenbench.gate.thresholds import parse_thresholds, split_key, suggestion
from pytest_spokenbench.plugin.controller import Controller
from pytest_spokenbench.plugin.options import from_command_line
from pytest_spokenbench.report.gate import COLOURS, explain, terminal_lines
from pytest_spokenbench.runs.baseline import open_baseline
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.summary import Summary

_FILE = "spokenbench"
_DEMANDS = ("baseline", "max-drop", "min-score", "strict-gate")
_NOTHING = "No benchmark sample was run, so the gate has nothing to check."


class GatePlugin:
    """Lives on the controller. What can be wrong before the run is a usage error at once."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._settings = settings = controller.settings.gate
        try:
            thresholds = parse_thresholds(settings)
            baseline = None if settings.baseline is None else open_baseline(Path(settings.baseline))
            self._rules = Gate(thresholds, baseline, aggregates_over)
        except SpokenbenchError as error:
            raise pytest.UsageError(str(error)) from error
        self._lost: set[str] = set()
        self._typed = False
        self._result: GateResult | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        """Thresholds in a settings file wait for a baseline. Typed ones are meant for this run."""
        typed = [name for name in _DEMANDS if from_command_line(config, name)]
        self._typed = bool(typed)
        for name in ("max-drop", "strict-gate"):
            if name in typed and not self._rules.baseline:
                raise pytest.UsageError(f"--{name} needs something to compare with. Add --baseline.")

    def pytest_sessionstart(self) -> None:
        """The data is listed by now, and the model not yet asked anything."""
        if floors := self._rules.thresholds.floors:
            with closing(Plan(Path(self._controller.address.scratch))) as plan:
                known = keys_over([listing.dataset for listing in plan.listings])
            for key in floors:
                if split_key(key)[0] not in known and f"{key.rpartition('/')[0]}/*" not in known:
                    raise pytest.UsageError(f"--min-score: the data has nothing for {key}. {suggestion(key, known)}")

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["spokenbench_gated"] = True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """A wrapper, so that the exit code and every report see the changed outcome."""
        stored = getattr(report, "spokenbench", None)
        if stored and getattr(report, "spokenbench_use", None) != "own":
            excuse = self._excuse(msgspec.convert(stored, Record))
            if excuse and not report.passed:
                report.outcome = "skipped"
                report.wasxfail = excuse
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        option = session.config.option
        if option.collectonly or option.setuponly or option.showfixtures:
            return
        ended_well = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if finished := self._controller.finish():
            self._result = self._judge(*finished)
        elif ended_well or session.exitstatus == pytest.ExitCode.TESTS_FAILED:
            self._result = GateResult((Check("samples", "failed" if self._typed else "inconclusive", _NOTHING),))
        else:
            return
        session.testscollected += len(self._result.checks)
        for check in self._result.checks:
            _report(session.config, check)
        if self._result.verdict == "failed" and ended_well:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(trylast=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if self._result:
            terminalreporter.section("spokenbench gate")
            for line, verdict in terminal_lines(self._result):
                terminalreporter.write_line(line, **({COLOURS[verdict]: True} if verdict else {}))

    def _judge(self, run: Run, summary: Summary) -> GateResult:
        result = self._rules.judge(run, lambda: summary)
        if not self._rules.baseline and (self._settings.max_drop or self._settings.strict):
            return GateResult(result.checks, (*result.notes, "No drop was checked, since there is no --baseline."))
        return result

    def _excuse(self, record: Record) -> str:
        baseline = self._rules.baseline
        before = baseline.records.get(record.id) if baseline else None
        if is_known(before, record):
            return f"{record.status} in the baseline too"
        if not loss_of(before, record):
            return ""
        self._lost.add(record.id)
        allowed = self._settings.allow_lost
        return f"{record.status}, within --allow-lost={allowed}" if len(self._lost) <= allowed else ""


def _report(config: pytest.Config, check: Check) -> None:
    """An inconclusive check is a skipped test: it did not pass, and it does not fail the run."""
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
