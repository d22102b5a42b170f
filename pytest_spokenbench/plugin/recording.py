"""Builds each test's record from the engine's answers, and sends it to the controller on the test's report."""

from collections.abc import Generator
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import pytest

from pytest_spokenbench.core.errors import StopRun
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.evaluation.client import Address, Client
from pytest_spokenbench.plugin.collection import Collector, counts, sample_id_of
from pytest_spokenbench.runs.folder import ENDED_EARLY

RECORDER = pytest.StashKey["Recorder"]()
_DRAFT = pytest.StashKey["Draft"]()

_WHOSE_FAULT = {"failed": "failed, and counts as 0", "unscored": "unscored, through no fault of the model"}


class Draft:
    """The record of one sample in one test, as JSON values. Those are all that xdist can carry."""

    def __init__(self, recorder: "Recorder", item: pytest.Item, sample: Sample, *, own: bool) -> None:
        self.sample = sample
        self.own = own
        self.fields: dict[str, Any] = _blank(sample.id, sample.dataset.key)
        self.stored = False
        """The record comes whole from before a `--resume`."""
        self._recorder = recorder
        self._item = item
        self._ready: dict[str, dict[str, Any]] = {}
        item.stash[_DRAFT] = self

    def take(self, step: str) -> None:
        """Wait for a step and add what it found. Ends the test if the sample has no score to give."""
        __tracebackhide__ = True
        if not self.stored:
            if step not in self._ready:
                self._ready = self._recorder.ask(self._item, step, self.sample, own=self.own)
            if "stop" in (answer := self._ready.pop(step)):
                self._recorder.stop(self._item, answer["stop"])
            self._merge(answer)
        if step == "respond" and self.fields.get("log"):
            self._item.add_report_section("call", "model output", self.fields["log"])
        status, reason = self.fields["status"], self.fields["reason"]
        if status == "skipped":
            pytest.skip(reason)
        if status != "scored":
            pytest.fail(f"{self.sample.id} {_WHOSE_FAULT[status]}: {reason}", pytrace=False)

    def media(self, relative: str | None) -> Path | None:
        return self._recorder.folder / relative if relative else None

    def _merge(self, answer: dict[str, Any]) -> None:
        self.stored = answer.pop("stored", False)
        if (said := answer.pop("said", None)) is not None:
            self.fields["transcript"] = "\n".join(said)
            for turn, words in zip(self.fields["turns"], said, strict=True):
                turn["transcript"] = words
        if metrics := answer.pop("metrics", None):
            self.fields.setdefault("metrics", {}).update(metrics)
        self.fields.update(answer)


class Recorder:
    def __init__(self, config: pytest.Config, address: Address, collector: Collector) -> None:
        self.collector = collector
        self._client = Client(address)
        self._stopped = ""
        config.stash[RECORDER] = self
        config.add_cleanup(self._client.close)

    @cached_property
    def folder(self) -> Path:
        return Path(self._client.ask("folder")["folder"])

    def ask(self, item: pytest.Item, step: str, sample: Sample, *, own: bool) -> dict[str, Any]:
        __tracebackhide__ = True
        try:
            return self._client.ask(step, id=sample.id, **({"own": sample} if own else {}))
        except StopRun as error:
            self.stop(item, str(error))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.when == "teardown" or (report.when == "setup" and report.passed):
            return report
        extra = vars(report)
        if self._stopped:
            extra["spokenbench_stop"] = self._stopped
            return report
        draft = item.stash.get(_DRAFT, None)
        if draft is not None:
            del item.stash[_DRAFT]
        if counts(item) and (sample_id := sample_id_of(item)):
            fields = draft.fields if draft else _blank(sample_id, self.collector.plan.sample(sample_id).dataset.key)
            extra["spokenbench"] = _concluded(fields, report)
            extra["spokenbench_use"] = "stored" if draft and draft.stored else "new"
        elif draft is not None:
            extra["spokenbench"], extra["spokenbench_use"] = draft.fields, "own"
        if draft is not None and draft.fields["score"] is not None:
            item.user_properties.append(("score", draft.fields["score"]))
        return report

    def stop(self, item: pytest.Item, reason: str) -> NoReturn:
        """The controller says why, once. The sample gets no record, so `--resume` takes it up."""
        __tracebackhide__ = True
        self._stopped = reason
        item.session.shouldstop = "spokenbench stopped the run"
        pytest.skip("the run was stopped")


def _blank(sample_id: str, dataset: str) -> dict[str, Any]:
    return {"id": sample_id, "dataset": dataset, "status": "scored", "score": None, "transcript": None, "reason": ""}


def _concluded(fields: dict[str, Any], report: pytest.TestReport) -> dict[str, Any]:
    """Accounts for a benchmark test that something else ended, such as a project's own fixture or time limit."""
    if fields["status"] != "scored" or (report.passed and fields["score"] is not None):
        return fields
    cause = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext.strip()[-500:]
    reason = f"{ENDED_EARLY}: {cause}" if cause else "the test gave no score"
    status = "skipped" if report.skipped else "unscored"
    return fields | {"status": status, "score": None, "reason": reason.encode(errors="replace").decode()}
