"""`model.call()`: holds a call whose turns and tools' results come from a user's test, one request at a time."""

import asyncio
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.core.errors import CallerTooSlow, InputError, Unscored
from pytest_spokenbench.core.responses import Ending, ToolCall, Utterance
from pytest_spokenbench.core.samples import WRITTEN, Input, Sample, Turn
from pytest_spokenbench.engine.calls.line import Line
from pytest_spokenbench.engine.manifest import Refused
from pytest_spokenbench.engine.resume import StoredTurns
from pytest_spokenbench.engine.rpc.messages import (
    CallEvent,
    FinishCall,
    OpenCall,
    RecordUpdate,
    RunStep,
    Say,
    Step,
    ToolResult,
)
from pytest_spokenbench.engine.scheduler import Scheduler
from pytest_spokenbench.engine.steps import Job, Steps
from pytest_spokenbench.models.pool.dialogue import Attempt, AudioPath, Dialogue


class OwnCalls:
    """Serves the requests of tests about their calls."""

    def __init__(self, scheduler: Scheduler, steps: Steps) -> None:
        self._scheduler = scheduler
        self._steps = steps
        self._calls: dict[str, _OwnCall] = {}

    def __bool__(self) -> bool:
        return bool(self._calls)

    async def open(self, request: OpenCall, connection: ExitStack) -> CallEvent:
        """A call is hung up when its test's connection closes, so that a worker's crash frees the model."""
        if self._steps.conductors.settings.unload:
            raise Refused("model.call needs the model and the transcriber at once. Leave out --unload-model.")
        sample = request.respond.sample
        assert isinstance(sample, Sample)
        voice = sample.variant.voice
        if voice and voice not in (await asyncio.to_thread(self._steps.scorer.questions.voices, sample.dataset))[1:]:
            return CallEvent(left_out="this is no further voice of the call's language")
        call = self._calls[sample.id] = _OwnCall(request, sample, self._scheduler, self._steps)
        connection.callback(call.hang_up)
        return await call.next_event()

    async def go_on(self, request: Say | ToolResult) -> CallEvent:
        return await self._calls[request.record_id].go_on(request)

    async def step(self, request: RunStep) -> RecordUpdate:
        return await self._calls[request.record_id].step(request)

    async def finish(self, request: FinishCall) -> RecordUpdate:
        return await self._calls[request.record_id].finish(in_call=request.in_call)


class _OwnCall:
    """The Conductor of one such call. Each reply has a job of its own, whose record the test reads and nobody keeps."""

    alone = False

    def __init__(self, request: OpenCall, sample: Sample, scheduler: Scheduler, steps: Steps) -> None:
        self._functions = request.functions
        self._sample = sample
        self._scheduler = scheduler
        self._steps = steps
        self._requests: asyncio.Queue[Say | ToolResult | None] = asyncio.Queue()
        self._events: asyncio.Queue[CallEvent] = asyncio.Queue()
        self._turns: list[Job] = []
        self._expected: dict[int, Sample] = {}
        """For each reply that the test scored, a sample with its question, references and mode."""
        self._wanted: dict[Step, None] = {"transcribe": None}
        self._has_begun = False
        self._job = scheduler.job_for(request.respond)
        self._job.conductor = self
        self._held = asyncio.ensure_future(scheduler.take(self._job, ["respond"]))
        self._held.add_done_callback(lambda _: self._events.put_nowait(CallEvent(is_over=True)))

    async def hold(self, talk: Dialogue, audio_path: AudioPath, as_written: Attempt) -> list[Utterance]:
        if self._has_begun:
            raise Unscored(
                "the model hung, ended or lost its connection while it may have held other calls too, and a test's own "
                "call cannot be begun again. With --concurrency=1, a call answers for itself alone"
            )
        self._has_begun = True
        line = Line(talk, audio_path, self._sample, self._steps.scorer)
        our_turn = self._steps.conductors.contention.our_turn
        talk.functions = dict.fromkeys(self._functions, self._run_in_test)
        greeting = await talk.greet()
        async with our_turn():
            self._events.put_nowait(CallEvent(greeting=await line.hear(greeting) if greeting else None))
        while isinstance(request := await self._requests.get(), Say):
            async with our_turn():
                question = await line.prepare(request.turn)
            try:
                await line.say(question)
            except CallerTooSlow as error:
                raise Unscored(f"{error}. With --concurrency=1, it waits for no other call") from None
            self._turns.append(self._steps.so_far(self._job, self._sample, line.replies))
            self._events.put_nowait(CallEvent(reply=self._turns[-1].record))
        if not line.replies:
            raise Unscored("the test said nothing in its call")
        return line.ended(Ending("agent" if talk.hung_up else "test"))

    def hang_up(self) -> None:
        self._requests.put_nowait(None)

    async def next_event(self) -> CallEvent:
        return await self._events.get()

    async def go_on(self, request: Say | ToolResult) -> CallEvent:
        if isinstance(request, Say):
            request = replace(request, turn=await asyncio.to_thread(self._ready, request.turn))
        self._requests.put_nowait(request)
        return await self.next_event()

    async def step(self, request: RunStep) -> RecordUpdate:
        """Takes a step on the call as it stood after one reply."""
        assert request.turn is not None
        job = self._turns[request.turn]
        if request.sample:
            self._expected[request.turn] = request.sample
            _expect(job, self._sample, {request.turn: request.sample})
        self._wanted[request.step] = None
        return await self._scheduler.take(job, [request.step], in_call=request.in_call)

    async def finish(self, *, in_call: bool) -> RecordUpdate:
        """Hangs up, and takes those steps on the whole call that the test took on any reply."""
        self.hang_up()
        await asyncio.shield(self._held)
        if self._expected:
            _expect(self._job, self._sample, self._expected)
        return await self._scheduler.take(self._job, [*self._wanted, *self._job.planned], in_call=in_call)

    async def _run_in_test(self, call: ToolCall) -> Any:
        self._events.put_nowait(CallEvent(tool=call, tool_limit_s=self._steps.conductors.settings.timeout_s))
        if not isinstance(answer := await self._requests.get(), ToolResult):
            raise Unscored(f"the tool {call.name} gave no result, since it hung or ended the test")
        return answer.value

    def _ready(self, turn: Turn) -> Turn:
        """The turn with a copy of its recording, which the test may rewrite. Raises Refused if it cannot be said."""
        (part,) = turn.inputs
        try:
            if part.kind == "speech":
                self._steps.manifest.select(
                    self._job.record, self._steps.scorer.questions.voice_signature(self._sample)
                )
            if part.kind in WRITTEN:
                return turn
            copy = Path(tempfile.mkdtemp(dir=self._steps.conductors.scratch), Path(part.value).name)
            return replace(turn, inputs=(Input(part.kind, str(shutil.copyfile(part.value, copy))),))
        except (InputError, OSError) as error:
            raise Refused(str(error)) from None


def _expect(job: Job, sample: Sample, expected: dict[int, Sample]) -> None:
    """Gives the job's replies their references and modes, so that its score is made anew."""
    if job.reply is None:
        return
    replies = list(job.reply.turns)
    for place, each in expected.items():
        asked = replace(replies[place].asked or Turn(()), question=each.question, references=each.references)
        replies[place] = replace(replies[place], asked=asked)
        job.sample = replace(sample, dataset=each.dataset)
    modes = {place: each.dataset.mode for place, each in sorted(expected.items())}
    replies[-1] = replace(replies[-1], ending=replace(replies[-1].ending or Ending("test"), scored=modes))
    job.reply = StoredTurns(tuple(replies), job.reply.spoken)
    job.started.pop("correctness", None)
