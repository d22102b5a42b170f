"""Turns the gate's checks into tests, and the losses that it allows into expected failures."""

import time
from collections.abc import Generator
from typing import Any, Literal

import pytest

from pytest_spokenbench.gate.cases import CASES
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.plugin.controller import Controller
from pytest_spokenbench.plugin.options import runs_tests
from pytest_spokenbench.plugin.recording import ReportPayload
from pytest_spokenbench.report.terminal.gate import explain

FILE = "spokenbench"
"""Stands for the file in the id of a check's test."""


class GatePlugin:
    """Lives on the controller."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput["spokenbench_gated"] = self._controller.session.settings.is_gated

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """A wrapper, so that the exit code and every report see the changed outcome."""
        # A user's own test may fail for reasons that its record does not show, so it is never excused.
        for record in (update.record for update in ReportPayload.on(report).updates if not update.record.made_by_tests):
            if (excuse := self._controller.session.excuse(record)) and not report.passed and report.when != "teardown":
                report.outcome = "skipped"
                report.wasxfail = excuse
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not runs_tests(session.config):
            return
        ended_well = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        ours = self._controller.finish()
        if ours.settings.is_gated and (ended_well or session.exitstatus == pytest.ExitCode.TESTS_FAILED):
            ours.require_verdict()
        if not (result := ours.verdict.result):
            return
        # The cases are tests themselves, and so are the samples that a run with no thresholds has lost.
        said = ((CASES,) if ours.settings.is_gated else (CASES, "samples")) if session.testsfailed else ()
        for check in result.checks:
            if check.name not in said and (ours.settings.is_gated or check.verdict == "failed"):
                session.testscollected += 1
                _report(session.config, check)
        if result.verdict == "failed" and ended_well:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED


def _report(config: pytest.Config, check: Check) -> None:
    """Reports a check as a test. An inconclusive one is skipped: it did not pass, and it does not fail the run."""
    name = f"gate[{check.name.encode('unicode_escape').decode()}]"
    nodeid, location, text = f"{FILE}::{name}", (FILE, None, name), explain(check)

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
        send("call", "skipped", (FILE, 0, f"Skipped: inconclusive: {text.splitlines()[0]}"))
    else:
        send("call", check.verdict, text if check.verdict == "failed" else None)
    send("teardown")
    config.hook.pytest_runtest_logfinish(nodeid=nodeid, location=location)
