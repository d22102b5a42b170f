"""A reply as a test sees it."""

from collections.abc import Callable
from pathlib import Path
from typing import SupportsFloat

from pytest_spokenbench.core.metrics import define_metric, metric_value
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.engine.rpc.messages import Attach, RecordUpdate, RunStep, Step
from pytest_spokenbench.plugin.recording import Recorder

Ask = Callable[[RunStep | Attach], RecordUpdate | None]
"""Sends a request about the reply, and gives its record if that may have changed."""


class ResponseHandle:
    """What `model.respond` and `call.say` return: a test's view of a `Response` that lives in the engine.

    For a dialogue, the attributes are those of its last reply.
    """

    def __init__(
        self, sample: Sample, update: RecordUpdate, ask: Ask, recorder: Recorder, *, own_recordings: bool
    ) -> None:
        self.sample = sample
        self._ask = ask
        self._recorder = recorder
        self._own_recordings = own_recordings
        self._update = update
        last = self._update.record.turns[-1]
        self.text = last.text
        self.duration_s = last.duration_s
        self.first_audio_s = last.first_audio_s
        self.total_s = last.total_s
        self.tool_calls = last.tool_calls

    @property
    def audio(self) -> Path | None:
        """The reply's WAV file."""
        relative = self._update.record.turns[-1].audio
        return self._recorder.folder / relative if relative else None

    @property
    def transcript(self) -> str:
        """What the model was heard to say."""
        __tracebackhide__ = True
        return self._after("transcribe").turns[-1].transcript or ""

    def attach(
        self,
        name: str,
        value: SupportsFloat | None,
        *,
        unit: str = "",
        higher_is_better: bool | None = None,
        max_drop: float | None = None,
    ) -> None:
        """Adds a number of your own to this reply, as a metric. None says that it could not be measured.

        With `higher_is_better=None`, a change in either direction is a regression. `max_drop` is the worsening that the
        gate allows; without it the metric is shown but not gated.
        """
        __tracebackhide__ = True
        definition = define_metric(name, unit, higher_is_better, max_drop)
        request = Attach(self._update.record.id, name, definition, metric_value(name, value))
        self._update = self._ask(request) or self._update

    def __repr__(self) -> str:
        return f"<reply text={self.text!r} transcript={self._update.record.transcript!r}>"

    def _after(self, step: Step, sample: Sample | None = None) -> Record:
        """The record once that step is done. With `sample`, the step is taken again on it."""
        __tracebackhide__ = True
        if sample or not (self._update.stored or step in self._update.done):
            self._update = self._ask(RunStep(self._update.record.id, step, sample)) or self._update
        return self._update.record
