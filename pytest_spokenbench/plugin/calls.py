"""A call that a user's own test makes, turn by turn."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean
from types import TracebackType
from typing import Self

import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import KEYS, Input, Sample, Turn
from pytest_spokenbench.engine.rpc.messages import (
    Attach,
    CallEvent,
    FinishCall,
    OpenCall,
    RecordUpdate,
    Respond,
    RunStep,
    Say,
    ToolResult,
)
from pytest_spokenbench.plugin.recording import RECORDER, attempt_of
from pytest_spokenbench.plugin.replies import ResponseHandle
from pytest_spokenbench.plugin.tools import Toolbox

_RECORDING = re.compile(r".*\.(?:wav|flac|mp3|ogg|opus|m4a|webm)|[\w.~-]*/\S*\.\w{2,4}", re.IGNORECASE)
_MAX_CHARS = 2_000


class Call:
    """What `model.call` returns. The `with` block is the call, and leaving it hangs up."""

    def __init__(
        self, item: pytest.Item, record: Record, sample: Sample, toolbox: Toolbox, find: Callable[[Path], Path]
    ) -> None:
        self.greeting: str | None = None
        """The transcript of what the model said before the first turn, if it speaks first."""
        self.hung_up = False
        """Whether the model has ended the call."""
        self._item = item
        self._recorder = item.config.stash[RECORDER]
        self._record = record
        self._sample = sample
        self._toolbox = toolbox
        self._find = find
        self._turns = 0
        self._attached: dict[str, dict[int, float | None]] = {}
        """The values that the test attached, by name and reply. The call has their mean."""
        self._was_opened = self._is_open = self._has_record = False

    def __enter__(self) -> Self:
        __tracebackhide__ = True
        if self._was_opened:
            raise RuntimeError("a call is made once. Use model.call() again for another")
        self._recorder.require_no_open_call()
        request = OpenCall(Respond(self._record, self._sample, attempt_of(self._item)), tuple(self._toolbox.functions))
        event = self._recorder.send(self._item, request, CallEvent)
        if event.left_out:
            self._recorder.leave_out(self._item, event.left_out)
        self._was_opened = self._is_open = self._recorder.in_call = True
        self._item.addfinalizer(self._hang_up_quietly)
        self.greeting = self._after_tools(event).greeting
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        __tracebackhide__ = True
        if kind is None:
            self._hang_up()
        elif not issubclass(kind, KeyboardInterrupt):
            self._hang_up_quietly()

    def say(self, said: "str | os.PathLike[str]") -> ResponseHandle:
        """Says a text, which Piper speaks, or plays a recording. Returns the model's reply."""
        __tracebackhide__ = True
        if isinstance(said, os.PathLike) or (isinstance(said, str) and _RECORDING.fullmatch(said)):
            return self._take(Turn((Input("audio", str(self._find(Path(said)))),)))
        if not isinstance(said, str):
            raise TypeError("call.say takes a text, or the path of a recording")
        words = " ".join(said.split())
        if not any(map(str.isalnum, words)) or len(words) > _MAX_CHARS:
            raise ValueError(f"call.say needs words to pronounce, of up to {_MAX_CHARS:,} characters")
        return self._take(Turn((Input("speech", words),), words))

    def press(self, keys: str) -> ResponseHandle:
        """Presses keys on the telephone, such as "12#". Returns the model's reply."""
        __tracebackhide__ = True
        if not (isinstance(keys, str) and KEYS.fullmatch(keys)):
            raise ValueError('call.press takes a text with up to 40 of 0 to 9, * and #, such as "12#"')
        return self._take(Turn.pressing(keys))

    def _take(self, turn: Turn) -> ResponseHandle:
        __tracebackhide__ = True
        if not self._is_open:
            raise RuntimeError("the call is not open. Say things inside `with model.call() as call:`")
        record = self._after_tools(self._recorder.send(self._item, Say(self._record.id, turn), CallEvent)).reply
        assert record is not None
        self.hung_up = record.turns[-1].hung_up
        ask = partial(self._about_reply, self._turns)
        self._turns += 1
        sample = replace(self._sample, turns=(turn,))
        return ResponseHandle(sample, RecordUpdate(record), ask, self._recorder, own_recordings=True)

    def _after_tools(self, event: CallEvent) -> CallEvent:
        """The next event that is no tool call. Ends the test if the call broke off."""
        __tracebackhide__ = True
        try:
            while event.tool:
                self._has_record = True
                result = ToolResult(self._record.id, self._toolbox.run(event.tool, event.tool_limit_s))
                event = self._recorder.send(self._item, result, CallEvent)
        except BaseException as error:
            if not isinstance(error, KeyboardInterrupt):
                self._hang_up_quietly()
            raise
        self._has_record |= event.is_over or event.reply is not None
        if event.is_over:
            self._hang_up()
        return event

    def _about_reply(self, place: int, request: RunStep | Attach) -> RecordUpdate | None:
        """Sends a request about one reply. Once the call is over, its own record must follow at once."""
        __tracebackhide__ = True
        if isinstance(request, RunStep):
            request = replace(request, turn=place, in_call=self._recorder.in_call)
        else:
            self._attached.setdefault(request.name, {})[place] = request.value
            values = [each for each in self._attached[request.name].values() if each is not None]
            request = replace(request, value=fmean(values) if values else None)
        update = self._recorder.send(self._item, request, RecordUpdate)
        if not self._is_open:
            self._recorder.ask(self._item, FinishCall(self._record.id, self._recorder.in_call))
        if isinstance(request, Attach):
            return None
        self._recorder.require_score(update.record)
        return update

    def _hang_up(self) -> None:
        __tracebackhide__ = True
        if not self._is_open:
            return
        self._is_open = self._recorder.in_call = False
        self._toolbox.close()
        if self._has_record:
            self._recorder.ask(self._item, FinishCall(self._record.id))
        else:
            self._recorder.send(self._item, FinishCall(self._record.id), RecordUpdate)
            self._recorder.withdraw(self._item, self._record.id)

    def _hang_up_quietly(self) -> None:
        """For a test that is already ending, whose own error is the one to show."""
        with suppress(pytest.fail.Exception, pytest.skip.Exception):
            self._hang_up()
