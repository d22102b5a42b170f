"""Fetches each test's records from the engine, and sends them to the controller on the test's report."""

from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import NoReturn, TypeVar

import msgspec
import pytest
from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.formatting import printable
from pytest_spokenbench.core.records import Record, Status
from pytest_spokenbench.engine.rpc.client import EngineAddress, EngineClient
from pytest_spokenbench.engine.rpc.messages import (
    Attach,
    CaseResult,
    EndTest,
    EngineRequest,
    FinishCall,
    GetFolder,
    RecordUpdate,
    Respond,
    RunStep,
    SettleCase,
    Withdraw,
)
from pytest_spokenbench.plugin.collection import Collector, reaches_model
from pytest_spokenbench.plugin.options import runs_tests
from pytest_spokenbench.report.terminal.dialogue import as_dialogue

T = TypeVar("T")

RECORDER = pytest.StashKey["Recorder"]()
_UPDATES = pytest.StashKey[dict[str, RecordUpdate]]()
"""The latest state of each of a test's records, by id."""
_UNSENT = pytest.StashKey[set[str]]()
_FURTHER = pytest.StashKey[list[str]]()
"""The ids of the replies after the first, in the test's last try."""
_MENDED = pytest.StashKey[str]()
_ATTRIBUTE = "spokenbench"
_WHOSE_FAULT = {"failed": "failed, and counts as 0", "unscored": "unscored, through no fault of the model"}


class ReportPayload(Struct, frozen=True, omit_defaults=True):
    """What a test's report carries to the controller. It travels as JSON text, which xdist can carry."""

    updates: list[RecordUpdate] = []
    stop: str = ""
    """Why the run cannot go on."""

    def put_on(self, report: pytest.TestReport) -> None:
        setattr(report, _ATTRIBUTE, msgspec.json.encode(self).decode())

    @staticmethod
    def on(report: pytest.TestReport, *, remove: bool = False) -> "ReportPayload":
        text = vars(report).pop(_ATTRIBUTE, None) if remove else vars(report).get(_ATTRIBUTE)
        return msgspec.json.decode(text, type=ReportPayload) if text else ReportPayload()


class Recorder:
    """Runs in every process that runs tests. The records are built in the engine, and only pass through here."""

    def __init__(self, config: pytest.Config, address: EngineAddress, collector: Collector) -> None:
        self.collector = collector
        self.in_call = False
        """Whether the running test has a call open."""
        self._client = EngineClient(address)
        self._stopped = ""
        self._superseded: set[str] = set()
        """The tests that are to be tried again, until the next try begins."""
        self._runs_tests = runs_tests(config)
        self._writes_junit = bool(getattr(config.option, "xmlpath", None))
        config.stash[RECORDER] = self
        config.add_cleanup(self._client.close)

    @cached_property
    def folder(self) -> Path:
        return Path(self._client.ask(GetFolder(), str))

    def ask(self, item: pytest.Item, request: Respond | RunStep | Attach | FinishCall) -> RecordUpdate:
        """The record after this request. Ends the test if the sample has no score to give."""
        __tracebackhide__ = True
        if isinstance(request, RunStep):
            request = replace(request, in_call=self.in_call)
        try:
            update = self._client.update(request)
        except StopRun as error:
            self._stop(item, str(error))
        record = update.record
        if record.id not in item.stash.get(_UPDATES, ()):
            if record.log:
                item.add_report_section("call", "model output", printable(record.log))
            if record.ending:
                item.add_report_section("call", "conversation", as_dialogue(record))
        _keep(item, update)
        self.require_score(record)
        return update

    def send(self, item: pytest.Item, request: EngineRequest, answer_type: type[T]) -> T:
        """The answer to a request, of which the test's report keeps nothing."""
        __tracebackhide__ = True
        try:
            return self._client.ask(request, answer_type)
        except StopRun as error:
            self._stop(item, str(error))

    def require_score(self, record: Record) -> None:
        __tracebackhide__ = True
        if record.status == "skipped":
            pytest.skip(printable(record.reason))
        if record.status != "scored":
            pytest.fail(printable(f"{record.id} {_WHOSE_FAULT[record.status]}: {record.reason}"), pytrace=False)

    def require_no_open_call(self) -> None:
        __tracebackhide__ = True
        if self.in_call:
            raise RuntimeError("the model is in a call, and would be waited for in vain. Leave the `with` block first")

    def withdraw(self, item: pytest.Item, record_id: str) -> None:
        """Takes a reply that the test did not use out of the run."""
        __tracebackhide__ = True
        self.send(item, Withdraw(record_id), type(None))

    def leave_out(self, item: pytest.Item, reason: str) -> NoReturn:
        """Skips a variant of a test that has no meaning. The run has no record of it, so it is no lost sample."""
        __tracebackhide__ = True
        item.stash.setdefault(_UPDATES, {})
        item.stash.setdefault(_UNSENT, set())
        pytest.skip(reason)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Withdraws the further replies of an earlier try, which this one may not ask for."""
        for record_id in item.stash.get(_FURTHER, ()):
            self.withdraw(item, record_id)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        """Takes the records off a try that is to be repeated, so that only the last try counts anywhere."""
        if report.when == "setup":
            self._superseded.discard(report.nodeid)
        if is_rerun(report):
            self._superseded.add(report.nodeid)
        if report.nodeid in self._superseded:
            payload = ReportPayload.on(report, remove=True)
            if payload.stop:
                ReportPayload(stop=payload.stop).put_on(report)
            report.user_properties = []
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None]:
        """Fails a test for a broken check or an unmeasured metric, at its end so that its other results are kept."""
        __tracebackhide__ = True
        yield
        for update in item.stash.get(_UPDATES, {}).values():
            if update.record.broken is not None and not update.record.made_by_tests:
                self._settle(item, update.record)
            fail_on_metric_error(update.record)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "setup" and report.passed:
            return report
        if report.when == "call" and report.passed and (mended := item.stash.get(_MENDED, "")):
            report.wasxfail = mended
        if report.when != "teardown" and self._runs_tests and not self._stopped and reaches_model(item):
            self._account_for(item, report)
        if self._stopped:
            ReportPayload(stop=self._stopped).put_on(report)
        elif unsent := item.stash.get(_UNSENT, None):
            # A fixture may attach a value as it is torn down, after the record has gone once.
            ReportPayload([update for key, update in item.stash[_UPDATES].items() if key in unsent]).put_on(report)
            unsent.clear()
        if report.when == "teardown" and _UPDATES in item.stash:
            for record in (update.record for update in item.stash[_UPDATES].values()):
                report.user_properties += [] if record.score is None else [("score", record.score)]
                report.user_properties += record.metrics.items() if self._writes_junit else ()
            if further := item.stash[_UPDATES].keys() - {self.collector.first_record(item).id}:
                item.stash[_FURTHER] = sorted(further)
            del item.stash[_UPDATES], item.stash[_UNSENT]
        return report

    def _settle(self, item: pytest.Item, case: Record) -> None:
        __tracebackhide__ = True
        result = self.send(item, SettleCase(case.id), CaseResult)
        if result.outcome == "failed":
            pytest.fail(printable(result.reason), pytrace=False)
        if result.outcome == "xfailed":
            fail_on_metric_error(case)
            pytest.xfail(printable(result.reason))
        item.stash[_MENDED] = printable(result.reason)

    def _account_for(self, item: pytest.Item, report: pytest.TestReport) -> None:
        """Gives a record to a test that something else ended, such as a project's own fixture or time limit."""
        first = self.collector.first_record(item)
        update = item.stash.get(_UPDATES, {}).get(first.id)
        # What a test asserts about a reply is no part of that reply's record. Only a benchmark's needs a score.
        if update and (first.made_by_tests or update.record.status != "scored" or update.record.score is not None):
            return
        cause = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext.strip()[-500:]
        reason = f"the test ended early: {cause}" if cause else "the test gave no score"
        status: Status = "skipped" if report.skipped else "unscored"
        unused = first.made_by_tests and (report.passed or _UPDATES in item.stash)
        request = EndTest(first.id, status, reason.encode(errors="replace").decode(), asked=update is not None)
        try:
            if unused:
                self._client.ask(Withdraw(first.id))
            else:
                _keep(item, self._client.ask(request, RecordUpdate))
        except StopRun as error:
            self._stopped = str(error)

    def _stop(self, item: pytest.Item, reason: str) -> NoReturn:
        """The controller says why, once. The sample gets no record, so `--resume` takes it up."""
        __tracebackhide__ = True
        self._stopped = reason
        item.session.shouldstop = "spokenbench stopped the run"
        pytest.skip("the run was stopped")


def attempt_of(item: pytest.Item) -> int:
    """Which try of the test this is. pytest-rerunfailures counts them."""
    return int(getattr(item, "execution_count", 1))


def is_rerun(report: pytest.TestReport) -> bool:
    """Whether pytest-rerunfailures will try this test again."""
    return str(report.outcome) == "rerun"


def fail_on_metric_error(record: Record, *names: str) -> None:
    """Fails the test if one of these metrics gave out, or with no names, any."""
    __tracebackhide__ = True
    for name, error in record.metric_errors.items():
        if name in names or not names:
            pytest.fail(printable(f"{record.id} has no {name}, through no fault of the model: {error}"), pytrace=False)


def _keep(item: pytest.Item, update: RecordUpdate) -> None:
    item.stash.setdefault(_UPDATES, {})[update.record.id] = update
    item.stash.setdefault(_UNSENT, set()).add(update.record.id)
