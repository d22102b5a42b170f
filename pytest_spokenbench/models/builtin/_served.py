"""The base classes of the adapters for models behind an API."""

import asyncio
import re
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, suppress
from contextvars import Context
from typing import Any

from pytest_spokenbench.core.errors import ModelFailed, Skipped, Unscored
from pytest_spokenbench.models.contract import Message, Part, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.providers.access import Access, access_to
from pytest_spokenbench.providers.faults import Rejected, Transient
from pytest_spokenbench.providers.limit import ConcurrencyLimit
from pytest_spokenbench.providers.service import HostedService

Emit = Callable[[Reply | None], None]
"""Passes on a chunk of the reply. With None it only restarts the timeout, since the service is still answering."""
Tools = Sequence[dict[str, Any]]

TIMEOUT = "120"
MAX_TOKENS, FILTER = "max_tokens", "filter"
"""What a service can cut a reply short by, as `Reply.cut_by` names it."""
_ABOUT_THINKING = re.compile(r"thinking[ _]?(?:level|config)|reasoning[ ._]effort|session\.reasoning", re.IGNORECASE)
_REJECTIONS_BEFORE_STOP = 5
_CLOSING_S = 2.0
_WAITING_S = 30.0
_TOO_LARGE = 413


class ServiceError(Transient):
    """A failure reported inside a stream, in the shape of the SDKs' errors so that it is diagnosed as they are."""

    def __init__(self, body: Any, status_code: int | None = None) -> None:
        super().__init__(str(body))
        self.body = body
        self.status_code = status_code

    @classmethod
    def from_openai(cls, error: Any) -> "ServiceError":
        """Read an error object in OpenAI's format. vLLM puts a status in `code`, and OpenAI a kind in `type`."""
        fields = error if isinstance(error, dict) else {}
        if isinstance(code := fields.get("code"), int):
            return cls(error, code)
        return cls(error, 400 if fields.get("type") == "invalid_request_error" else None)


class _LimitAfter429(ConcurrencyLimit):
    """Limits requests only after a 429, to half of those then in flight. The host already keeps to `--concurrency`."""

    def __init__(self) -> None:
        super().__init__(ceiling=4096)

    def shrink(self, ticket: int) -> None:
        self._window = min(self._window, float(self._in_flight))
        super().shrink(ticket)


def model_access(provider: str, base_url: str | None, api_key: str | None) -> Access:
    """The address and the key that a model's options and the environment come to."""
    return access_to(provider, base_url, api_key, "--model-option=api_key")


class ServiceClient(ABC):
    """What every adapter for a service has: its retries, its time limits and its connections."""

    concurrency = 8
    inputs: tuple[str, ...]

    def __init__(self, access: Access, spec: str, *, speaks: bool, timeout_s: float) -> None:
        self.text_only = not speaks
        self.service = HostedService(f"The model {spec}", _LimitAfter429(), access.advice)
        self._timeout_s = timeout_s
        self._closing: set[asyncio.Future[Any]] = set()

    @abstractmethod
    async def close_client(self) -> None: ...

    async def close(self) -> None:
        if self._closing:
            await asyncio.wait(self._closing, timeout=_CLOSING_S)
        await self.close_client()

    def close_later(self, cleanup: AsyncExitStack) -> None:
        """Close an attempt's connections. Errors are ignored, since the reply is settled by now."""
        closing = asyncio.gather(cleanup.aclose(), return_exceptions=True)
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)

    def _stop_if_thinking_is_wrong(self, rejected: Rejected) -> None:
        if _ABOUT_THINKING.search(rejected.fault.detail):
            self.service.stop(
                f"rejects its level of thinking ({rejected.fault.detail}). "
                "Give another with --model-option=thinking=LEVEL, or none to a model that does not think."
            )

    async def _within_budget(self, attempt: Callable[[], Awaitable[None]]) -> None:
        """Retry the attempt, but give up before `--timeout-per-reply` blames the model for the waits and retries.

        A first attempt that starts promptly is the model's own time, and is left to that limit.
        """
        loop, waiting_s = asyncio.get_running_loop(), min(_WAITING_S, 0.1 * turn.time_limit_s())
        budget_s = min(2 * self._timeout_s + _WAITING_S, 0.9 * turn.time_limit_s())
        started, tried = loop.time(), False
        budget = asyncio.timeout_at(started + budget_s)

        async def counted() -> None:
            nonlocal tried
            if not tried and loop.time() < started + waiting_s:
                budget.reschedule(None)
            tried = True
            try:
                await attempt()
            except Exception:
                if not budget.expired():
                    budget.reschedule(started + budget_s)
                raise

        try:
            async with budget:
                await self.service.with_retries(counted)
        except TimeoutError:
            raise Unscored(f"{self.service.name} gave no reply in {budget_s:g} s of waits and retries.") from None


class ServedModel(ServiceClient):
    """Streams a reply from a service, and retries when the service fails. A subclass makes the single attempt."""

    tools = True

    def __init__(self, access: Access, spec: str, *, speaks: bool, timeout_s: float) -> None:
        super().__init__(access, spec, speaks=speaks, timeout_s=timeout_s)
        self._rejections: int | None = 0
        """How many requests the service has rejected, or None once it has answered one."""
        self._has_spoken = False
        self._speech_probe: asyncio.Task[None] | None = None

    @abstractmethod
    async def attempt(self, conversation: Sequence[Message], tools: Tools, emit: Emit, cleanup: AsyncExitStack) -> None:
        """Ask once, and emit the whole reply or raise. `cleanup` is closed later, so that does not count as latency."""

    async def respond(self, conversation: Sequence[Message], tools: Tools = ()) -> AsyncIterator[Reply]:
        asked = {part.kind for message in conversation if message.role == "user" for part in message.parts}
        if unsupported := sorted(asked - set(self.inputs)):
            raise Skipped(f"the model takes no {' or '.join(unsupported)}")
        chunks: asyncio.Queue[Reply | None] = asyncio.Queue()
        call = asyncio.create_task(self._call(conversation, tools, chunks))
        needs_no_speech = False
        call.add_done_callback(lambda _: chunks.put_nowait(None))
        try:
            while (chunk := await chunks.get()) is not None:
                needs_no_speech |= bool(chunk.tool_calls or chunk.cut_by)
                yield chunk
                chunks.task_done()
            await call
        finally:
            call.cancel()
        if not (self.text_only or self._has_spoken or needs_no_speech):
            await self._require_speech()

    async def _require_speech(self) -> None:
        """Stop the run if the service only writes. One reply may lack speech by chance, so it is asked for another."""
        if self._speech_probe is None or self._speech_probe.done():
            # In a context of its own, the probe is no part of the sample's reply.
            self._speech_probe = asyncio.create_task(self._probe_speech(), context=Context())
        await asyncio.shield(self._speech_probe)
        if not self._has_spoken:
            self.service.stop(
                "gives no audio, though speech was asked for, so every reply would score 0. "
                "To score what it writes, add --model-option=output=text."
            )

    async def _probe_speech(self) -> None:
        greeting = [Message("user", [Part("text", text="Say hello.")])]
        with suppress(Rejected):
            await self.service.with_retries(lambda: self._timed_attempt(greeting, (), asyncio.Queue()))

    async def _call(self, conversation: Sequence[Message], tools: Tools, chunks: asyncio.Queue[Reply | None]) -> None:
        """Put the reply in `chunks`. A rejected request fails its sample, and several at the start stop the run."""
        try:
            await self._within_budget(lambda: self._timed_attempt(conversation, tools, chunks))
        except Rejected as rejected:
            if rejected.fault.status == _TOO_LARGE:
                raise Unscored(str(rejected)) from None
            if self._rejections is not None:
                self._stop_if_thinking_is_wrong(rejected)
                self._rejections += 1
                if self._rejections >= _REJECTIONS_BEFORE_STOP:
                    self.service.stop(
                        f"has answered nothing yet, and{str(rejected).removeprefix(self.service.name)} "
                        "Check that its options suit it: a model that cannot speak needs --model-option=output=text."
                    )
            # This counts as 0. If it were left out of the mean, a model would gain by refusing hard questions.
            raise ModelFailed(str(rejected)) from None
        self._rejections = None

    async def _timed_attempt(
        self, conversation: Sequence[Message], tools: Tools, chunks: asyncio.Queue[Reply | None]
    ) -> None:
        await chunks.join()
        turn.restart()
        silence = asyncio.timeout(self._timeout_s)

        def emit(chunk: Reply | None) -> None:
            if not silence.expired():
                silence.reschedule(asyncio.get_running_loop().time() + self._timeout_s)
            if chunk is not None:
                self._has_spoken |= chunk.audio is not None
                chunks.put_nowait(chunk)

        cleanup = AsyncExitStack()
        try:
            async with silence:
                await self.attempt(conversation, tools, emit, cleanup)
        except TimeoutError as error:
            raise Transient(str(error) or f"nothing came for {self._timeout_s:g} s; see the option timeout") from None
        finally:
            self.close_later(cleanup)


def time_from_sending(http_client: Any, continues: Callable[[Any], bool] = lambda _: False) -> None:
    """Start the clock when an httpx client has its connection, so that DNS, TCP and TLS never count as latency.

    The clock runs on through a request that `continues` a reply.
    """

    async def trace(event: str, _: Any) -> None:
        if event.endswith("send_request_headers.started"):
            turn.restart()

    def build_traced(*args: Any, **options: Any) -> Any:
        request = build(*args, **options)
        if request.method == "POST" and not continues(request):
            request.extensions["trace"] = trace
        return request

    # Event hooks would do, but Google's client ignores those added after it is made.
    build, http_client.build_request = http_client.build_request, build_traced
