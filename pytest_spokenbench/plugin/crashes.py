"""Accounts for the sample of an xdist worker that died."""

from collections.abc import Generator
from pathlib import Path

import pytest

from pytest_spokenbench.evaluation.plan import Collection, Plan


class Crashes:
    def __init__(self, config: pytest.Config, collection: Collection, scratch: Path) -> None:
        self._config = config
        self._scratch = scratch
        self._samples = {test.nodeid: test.sample_id for test in collection.tests if test.counts}
        self._recorded: set[str] = set()

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: pytest.TestReport) -> None:
        if (sample_id := self._samples.get(crashitem)) is None or crashitem in self._recorded:
            return
        plan = Plan(self._scratch)
        dataset = plan.sample(sample_id).dataset.key
        plan.close()
        reason = "its pytest worker died"
        report.longrepr = f"{sample_id} unscored, through no fault of the model: {reason}. {report.longrepr}"
        # pytest-html leaves out a test that has no call and no teardown.
        report.when = "call"
        record = {"id": sample_id, "dataset": dataset, "status": "unscored", "score": None, "transcript": None}
        vars(report).update(spokenbench=record | {"reason": reason}, spokenbench_use="new", spokenbench_crash=True)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None]:
        if report.when == "call":
            self._recorded.add(report.nodeid)
        yield
        if vars(report).pop("spokenbench_crash", False):
            teardown = pytest.TestReport(
                report.nodeid, report.location, {}, "passed", None, "teardown", node=report.node
            )
            self._config.hook.pytest_runtest_logreport(report=teardown)
