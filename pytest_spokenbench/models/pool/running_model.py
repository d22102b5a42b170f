"""Puts samples to a running model, and decides whose fault it is when no reply comes."""

import asyncio
import weakref
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.core.errors import (
    CallerTooSlow,
    LeftInSilence,
    ModelFailed,
    SessionLost,
    Skipped,
    SpokenbenchError,
    StopRun,
    Unscored,
)
from pytest_spokenbench.core.gpu import is_out_of_memory, set_up_fault
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.host.messages import EndRequest, HostError, ReplyFields, RespondRequest
from pytest_spokenbench.models.interaction import Interaction
from pytest_spokenbench.models.pool.dialogue import AudioPath, Conductor, Dialogue
from pytest_spokenbench.models.pool.redacting import without_keys
from pytest_spokenbench.models.pool.replicas import ModelHost, ReplicaPool
from pytest_spokenbench.models.pool.staging import Conversions, Stager
from pytest_spokenbench.processes.child import ProcessDied, on_notice
from pytest_spokenbench.providers.secrets import redact_output

_GRACE_S = 0.1
_SESSION_TRIES = 3
_HANG_UP_S = 10
_NOT_THE_MODEL: dict[str, type[SpokenbenchError]] = {
    error.__name__: error for error in (Unscored, CallerTooSlow, LeftInSilence, SessionLost, Skipped, StopRun)
}


class _ReplyTimedOut(ModelFailed):
    """No reply came within `--timeout-per-reply`."""


class _OutOfMemory(ModelFailed):
    """The model found no memory, which may be our doing."""


class _HostReplaced(Exception):
    """We killed the host because of another sample, while this one was in progress on it."""


class RunningModel:
    """The Responder that gets its replies from a running model. Its attributes are known after `start`."""

    def __init__(
        self, settings: ModelSettings, pool: ReplicaPool, scratch: Path, interaction_of: Callable[[Sample], Interaction]
    ) -> None:
        self.free_our_memory: Callable[[], AbstractAsyncContextManager[None] | None] = lambda: None
        """Gives a context in which no measuring model is on the model's GPU, or None if there never was one."""
        self.while_asking: Callable[[], AbstractAsyncContextManager[Callable[[], None]]]
        self.while_asking = lambda: nullcontext(lambda: None)
        """Gives a context for each request, which waits for the model to have the machine and can hand it back."""
        self.capabilities = ModelCapabilities()
        self.spoken = True
        self.capacity = 1
        self.timed_by = settings.timed_by
        self._settings = settings
        self._interaction_of = interaction_of
        self._scratch = scratch
        self._pool = pool
        self._conversions = Conversions(self.capabilities)
        self._started: asyncio.Future[None] | None = None
        self._calls: dict[asyncio.Timeout, float] = {}
        """The limit of each call under way, and when that call began."""
        self._given_up: set[asyncio.Timeout] = set()
        self._killed_hosts: weakref.WeakSet[ModelHost] = weakref.WeakSet()

    async def start(self) -> None:
        if self._started is None:
            self._started = asyncio.ensure_future(self._load())
        await asyncio.shield(self._started)

    async def require_fit(self, sample: Sample) -> None:
        await self.start()
        self._interaction_of(sample).require_fit(sample, self.capabilities, self._settings)
        self.capabilities.require_fit(sample)

    async def respond(
        self, sample: Sample, audio_path: AudioPath, log: list[str], conductor: Conductor | None = None
    ) -> Response:
        asked = sample if self.capabilities.tools else replace(sample, tools=())

        attempts: list[Dialogue] = []

        async def dialogue(has_company: bool, host: ModelHost) -> Response:
            ask, end = partial(self._ask, host, log=log), partial(_hang_up, host)
            talk = Dialogue(asked, self._settings, ask, stager, self.capabilities, end)
            talk.has_company = has_company
            attempts.append(talk)
            try:
                if conductor:
                    replies = await conductor.hold(talk, audio_path, asking.attempt)
                else:
                    replies = await asking.attempt(talk, audio_path)
            except Exception:
                await talk.end()
                raise
            await talk.end()
            return Response.of(sample, [without_keys(reply, sample) for reply in replies], self.spoken)

        with closing(Stager(self._scratch, self._conversions)) as stager, _keeping_replies(attempts, sample):
            asking = await self._interaction_of(sample).prepare(sample, stager, self.capabilities, self._settings)
            alone = asking.alone or bool(conductor and conductor.alone)
            try:
                return await self._run_with_retries(dialogue, alone=alone)
            except _OutOfMemory:
                if (without_us := self.free_our_memory()) is None:
                    raise
            async with without_us:
                return await self._run_with_retries(dialogue, alone=alone)

    def give_up_after(self, seconds: float) -> None:
        for timeout, began in self._calls.items():
            if not timeout.expired():
                self._given_up.add(timeout)
                timeout.reschedule(began + seconds)

    def activity(self) -> str:
        return self._pool.activity()

    async def close(self) -> None:
        await self._pool.close()

    async def _load(self) -> None:
        self.capabilities = await self._pool.load()
        if self._settings.clock == "steps" and self.capabilities.served:
            raise StopRun(
                f"--duplex-clock=steps cannot hold back the time of a service, such as {self._settings.spec}. Use wall."
            )
        if self._settings.turn_detection and not self.capabilities.responds:
            raise StopRun(
                "--turn-detection is for a model with `respond`, and this one has only `converse`. Leave it out."
            )
        self._conversions = Conversions(self.capabilities)
        self.spoken = not self.capabilities.text_only
        self.capacity = self._pool.capacity

    async def _run_with_retries(
        self, dialogue: Callable[[bool, ModelHost], Awaitable[Response]], *, alone: bool
    ) -> Response:
        """Run the dialogue until it ends, or until a hang, a crash or a hang-up is known to be this sample's own.

        Samples that share a replica may have caused each other's failure, so each is then tried alone.
        """
        killed_before = False
        lost_sessions = 0
        while True:
            has_company = not alone and self._pool.slots > 1
            try:
                return await self._pool.run(partial(dialogue, has_company), alone=alone)
            except _HostReplaced:
                continue
            except SessionLost:
                if (lost_sessions := lost_sessions + 1) == _SESSION_TRIES:
                    raise
            except (_ReplyTimedOut, CallerTooSlow):
                if not has_company:
                    raise
                alone = True
            except ProcessDied as death:
                # A kill from outside is no sample's fault, unless it happens to the same sample again.
                if not has_company and (killed_before or not death.from_outside):
                    raise ModelFailed(f"the model's process {death}") from None
                alone, killed_before = True, not has_company

    async def _ask(self, host: ModelHost, request: RespondRequest, log: list[str]) -> ReplyFields:
        """Get the reply to one turn, or raise the error that the host reports. The model's output goes to `log`."""
        try:
            async with self.while_asking() as hand_back:
                on_notice.set(hand_back)
                answer = await self._call_with_time_limit(host, request)
        except ProcessDied:
            if host in self._killed_hosts:
                raise _HostReplaced from None
            raise
        finally:
            log.append(host.take_output())
        log.append(answer["printed"])
        if "error" not in answer:
            return answer
        log.append(answer["traceback"])
        if answer["error"] != "Raised":
            raise _NOT_THE_MODEL.get(answer["error"], ModelFailed)(answer["message"])
        if fix := set_up_fault(answer["message"]):
            raise StopRun(f"The model cannot run on this GPU ({answer['message'].splitlines()[0]}). {fix}.")
        said = redact_output(answer["message"])
        if is_out_of_memory(answer["message"]):
            raise _OutOfMemory(f"the model raised {said}")
        if "CUDA" in answer["message"]:
            # After most CUDA errors every later call fails too, so only a new process is fair to the next sample.
            self._killed_hosts.add(host)
            await host.kill()
        raise ModelFailed(f"the model raised {said}")

    async def _call_with_time_limit(self, host: ModelHost, request: RespondRequest) -> ReplyFields | HostError:
        limit_s, loop = request["limit_s"], asyncio.get_running_loop()
        try:
            async with asyncio.timeout(None) as timeout:
                # If this loop was held up, as by an import, an answer that came in time may still be unread.
                timer = loop.call_later(limit_s, lambda: timeout.reschedule(loop.time() + _GRACE_S))
                self._calls[timeout] = loop.time()
                try:
                    return await host.call(request)
                finally:
                    del self._calls[timeout]
                    timer.cancel()
        except TimeoutError:
            self._killed_hosts.add(host)
            await host.kill(hung=True)
            if timeout in self._given_up:
                raise ModelFailed("the model was stuck when the --time-budget ran out") from None
            what = "hung in the conversation for over" if "script" in request else "gave no reply in"
            raise _ReplyTimedOut(f"the model {what} {self._settings.timeout_s:g} s (--timeout-per-reply)") from None


@contextmanager
def _keeping_replies(attempts: list[Dialogue], sample: Sample) -> Iterator[None]:
    """Gives a failure the replies that the last attempt had got by then."""
    try:
        yield
    except ModelFailed as error:
        error.answered = tuple(without_keys(reply, sample) for talk in attempts[-1:] for reply in talk.replies)
        raise


async def _hang_up(host: ModelHost, dialogue: int) -> None:
    """A host that does not answer is left to the next reply, whose time limit will tell whether it hangs."""
    if host.alive:
        with suppress(ProcessDied, TimeoutError):
            await asyncio.wait_for(host.call(EndRequest(op="end", dialogue=dialogue)), _HANG_UP_S)
