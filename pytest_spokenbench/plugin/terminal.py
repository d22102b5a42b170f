"""Ends pytest's output with the run's summary. Without `-v`, that takes the place of pytest's own for our failures."""

import re
import shlex
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from pytest_spokenbench.core.formatting import inert, printable
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.plugin.controller import Controller
from pytest_spokenbench.plugin.gate import FILE
from pytest_spokenbench.plugin.recording import ReportPayload
from pytest_spokenbench.report.terminal import brief, console, gate, summary


class Terminal:
    """Lives on the controller."""

    def __init__(self, config: pytest.Config, controller: Controller) -> None:
        self._config = config
        self._controller = controller
        self._is_brief = config.get_verbosity() <= 0
        self._failures: dict[str, str] = {}
        self._ours: set[int] = set()
        """The identities of the failed reports that the summary stands for."""
        self._logging: pytest.TestReport | None = None
        self._editing = ExitStack()

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """A failure is ours if it begins with the id of a benchmark's sample. Any other has a traceback to show."""
        updates = ReportPayload.on(report).updates if report.failed else ()
        self._logging = report
        yield
        self._logging = None
        if report.failed and _is_check(report.nodeid):
            self._ours.add(id(report))
        for record in (each.record for each in updates if report.failed and not each.record.made_by_tests):
            crash = getattr(report.longrepr, "reprcrash", None)
            if (message := (crash.message if crash else str(report.longrepr)).removeprefix("Failed: ")).startswith(
                record.id
            ):
                self._failures[record.id] = message + _where_it_crashed(record)
                self._ours.add(id(report))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if (
            self._is_brief
            and _is_check(nodeid)
            and (terminal := self._config.pluginmanager.get_plugin("terminalreporter"))
        ):
            terminal.showfspath = False

    @pytest.hookimpl(wrapper=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> Generator[None, tuple[str, ...], tuple[str, ...]]:
        """The gate's checks are counted, and get no line of letters."""
        status = yield
        return (
            (status[0], "", "") if self._is_brief and report is self._logging and _is_check(report.nodeid) else status
        )

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter, exitstatus: int) -> Generator[None]:
        """Around pytest's own sections, so that ours is the last."""
        with self._editing:
            self._editing.enter_context(self._edited(terminalreporter, hide=self._is_brief))
            yield
        self._write(terminalreporter, is_interrupted=exitstatus == pytest.ExitCode.INTERRUPTED)

    @pytest.hookimpl(wrapper=True, trylast=True, specname="pytest_terminal_summary")
    def pytest_summaries_of_other_plugins(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        """Other plugins see every failure. So does pytest's short summary, if `-r` was given to ask for it."""
        self._editing.close()
        yield
        hide = self._is_brief and self._config.option.reportchars == "fE"
        self._editing.enter_context(self._edited(terminalreporter, hide=hide))

    @contextmanager
    def _edited(self, terminal: pytest.TerminalReporter, *, hide: bool) -> Iterator[None]:
        """Makes what pytest writes inert, since a test may print or assert a model's text, and hides our failures."""
        writer = self._config.get_terminal_writer()
        write = writer.write
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(writer, "write", lambda text, **markup: write(inert(text), **markup))
            if hide and self._ours:
                patch.setitem(terminal.stats, "failed", self._others(terminal, "failed"))
            yield

    def _others(self, terminal: pytest.TerminalReporter, kind: str) -> list[pytest.TestReport]:
        return [report for report in terminal.stats.get(kind, ()) if id(report) not in self._ours]

    def _write(self, terminal: pytest.TerminalReporter, *, is_interrupted: bool) -> None:
        session, advice = self._controller.session, self._controller.advice
        finished, result = session.finished, session.verdict.result
        if finished or result:
            terminal.write_sep("=", "spokenbench")
        if advice:
            terminal.line(advice, yellow=True)
        if not self._is_brief:
            self._write_everything(terminal)
        elif finished or result:
            others = len(self._others(terminal, "failed") + self._others(terminal, "error"))
            outcome = brief.Outcome(
                result, self._failures, others, is_interrupted or bool(session.why_stopped), self._controller.warnings
            )
            terminal.write(brief.render(finished, outcome, colour=terminal.hasmarkup))
        if session.why_stopped:
            terminal.write_sep("!", "the run stopped early", red=True)
            terminal.line(printable(session.why_stopped))
        folder = self._quoted(session.folder)
        if session.has_started and (session.why_stopped or self._has_unscored):
            terminal.line(f"To score what is left, add: --out={folder} --resume")
        if finished:
            baseline = f"{self._quoted(Path(session.settings.baseline))} " if session.settings.baseline else ""
            terminal.line(f"To read and listen: spokenbench report {baseline}{folder}")

    def _write_everything(self, terminal: pytest.TerminalReporter) -> None:
        session, colour = self._controller.session, terminal.hasmarkup
        if session.finished:
            terminal.write(summary.render(*session.finished, colour=colour))
            terminal.line(console.paragraph(f"Measuring models loaded: {', '.join(session.loaded) or 'none'}").plain)
        if result := session.verdict.result:
            terminal.section("spokenbench gate")
            terminal.write(console.render(gate.blocks(result), colour=colour))

    @property
    def _has_unscored(self) -> bool:
        if not (finished := self._controller.session.finished):
            return False
        return finished[1].stopped_early or any(d.unscored or d.unmeasured for d in finished[1].datasets.values())

    def _quoted(self, path: Path) -> str:
        here = self._config.invocation_params.dir
        return shlex.quote(str(path.relative_to(here) if path.is_relative_to(here) else path))


def _where_it_crashed(record: Record) -> str:
    """The last place in the traceback that a failed model left in its log, if it did."""
    places = re.findall(r'(?m)^ *File ".*?([^/"]+)", line (\d+)', record.log) if record.status == "failed" else []
    return f" ({':'.join(places[-1])})" if places else ""


def _is_check(nodeid: str) -> bool:
    return nodeid.startswith(f"{FILE}::gate[")
