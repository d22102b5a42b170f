"""Accounts for the sample of an xdist worker that died."""

from collections.abc import Generator

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.engine.plan import Collection
from pytest_spokenbench.engine.rpc.client import EngineClient
from pytest_spokenbench.engine.rpc.messages import EndTest, RecordUpdate
from pytest_spokenbench.plugin.recording import ReportPayload, is_rerun


class Crashes:
    """Lives on the controller, and only under xdist."""

    def __init__(self, config: pytest.Config, collection: Collection, client: EngineClient) -> None:
        self._config = config
        self._client = client
        self._unrecorded = {test.nodeid: test.record.id for test in collection.tests}

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        if (record_id := self._unrecorded.get(crashitem)) is None:
            return
        reason = "its pytest worker died"
        report.longrepr = f"{record_id} unscored, through no fault of the model: {reason}. {report.longrepr}"
        # pytest-html leaves out a test that has no call and no teardown.
        report.when = "call"
        vars(report)["spokenbench_crash"] = True
        try:
            ReportPayload([self._client.ask(EndTest(record_id, "unscored", reason), RecordUpdate)]).put_on(report)
        except StopRun as error:
            ReportPayload(stop=str(error)).put_on(report)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        if report.when == "call" and not is_rerun(report):
            self._unrecorded.pop(report.nodeid, None)
        yield
        if vars(report).pop("spokenbench_crash", False):
            teardown = pytest.TestReport(
                report.nodeid, report.location, {}, "passed", None, "teardown", node=report.node
            )
            self._config.hook.pytest_runtest_logreport(report=teardown)
