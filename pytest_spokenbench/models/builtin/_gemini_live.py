"""Gemini's Live API, with a session for each dialogue. Its voice detection is on only in a live conversation."""

import re
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from typing import Any

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.models.builtin import _gemini_tools
from pytest_spokenbench.models.builtin._gemini_turn import INPUT_RATE, OUTPUT_RATE, PCM, Turns, chunks
from pytest_spokenbench.models.builtin._media import AudioStream
from pytest_spokenbench.models.builtin._served import Emit, ServiceError, Tools
from pytest_spokenbench.models.builtin._sessions import SessionModel, new_results
from pytest_spokenbench.models.contract import Message, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.clients import close_gemini, gemini_client
from pytest_spokenbench.providers.faults import Transient

_INVALID_REQUEST_CODES = {1003, 1007, 1009}
_POLICY_CODE = 1008
_EMPTY_TURNS = 3
"""The service sometimes ends a turn with nothing in it. This many for one question are the model's own silence."""


class GeminiLiveModel(SessionModel):
    """A Gemini model that replies in speech."""

    inputs = ("text", "audio")
    input_rate = INPUT_RATE
    input_channels = 1

    def __init__(self, access: Access, model: str, config: dict[str, Any], timeout_s: float) -> None:
        super().__init__(access, f"gemini:{model}", speaks=True, timeout_s=timeout_s)
        self._client = gemini_client(access, timeout_s)
        self._model = model
        self._thinks_aloud = "extended-thinking" in model
        self._empty_turns: dict[int | None, int] = {}
        """By the turn's seed, which stays the same when its dialogue starts again."""
        self._config = {
            **config,
            "response_modalities": ["AUDIO"],
            "output_audio_transcription": {},
            "realtime_input_config": {"automatic_activity_detection": {"disabled": True}},
        }
        if self._thinks_aloud:
            # Such a model has no default, and refuses a session without a level.
            self._config.setdefault("thinking_config", {"thinking_level": "MEDIUM"})

    async def attempt(self, conversation: Sequence[Message], tools: Tools, emit: Emit, cleanup: AsyncExitStack) -> None:
        if len(conversation[-1].parts) != 1:
            raise Skipped("Gemini Live does not keep the order of a question's parts; use a model with output=text")
        try:
            await super().attempt(conversation, tools, emit, cleanup)
        except Exception as error:
            if (diagnosed := self.diagnosed(error)) is error:
                raise
            raise diagnosed from None

    def diagnosed(self, error: Exception) -> Exception:
        from google.genai.errors import APIError
        from websockets.exceptions import ConnectionClosed

        if isinstance(error, APIError):
            return _close_error(error.code, error.details)
        if isinstance(error, ConnectionClosed) and error.rcvd:
            return _close_error(error.rcvd.code, error.rcvd.reason)
        return error

    async def open_live_session(self, cleanup: AsyncExitStack) -> Any:
        config = {name: value for name, value in self._config.items() if name != "realtime_input_config"}
        return await cleanup.enter_async_context(self._client.aio.live.connect(model=self._model, config=config))

    async def send_frame(self, session: Any, frame: bytes) -> None:
        await session.send_realtime_input(audio={"data": frame, "mime_type": PCM})

    async def live_replies(self, session: Any) -> AsyncIterator[Reply | None]:
        # The SDK's stream ends with each turn, while the session goes on.
        while True:
            audio = AudioStream(OUTPUT_RATE)
            async for message in session.receive():
                if (content := message.server_content) and content.interrupted:
                    yield Reply(text=" ", flush=True)
                elif content:
                    for chunk in chunks(content, audio):
                        yield chunk
                    if content.turn_complete:
                        yield Reply(text=" ")

    async def close_client(self) -> None:
        await close_gemini(self._client)

    async def open_session(self, tools: Tools, cleanup: AsyncExitStack) -> Turns:
        """Tools block, so that the next thing that the model says is its answer. One that thinks aloud refuses that."""
        offered = _gemini_tools.config(tools, behavior="NON_BLOCKING" if self._thinks_aloud else "BLOCKING")
        connecting = self._client.aio.live.connect(model=self._model, config=self._config | offered)
        return Turns(
            await cleanup.enter_async_context(connecting),
            has_tools=bool(tools),
            thinks_aloud=self._thinks_aloud,
            max_tokens=self._config.get("max_output_tokens"),
        )

    async def take_turn(self, session: Turns, conversation: Sequence[Message], emit: Emit) -> list[dict[str, Any]]:
        if results := new_results(conversation):
            return (await session.answer_calls(results, emit)).calls
        pending = turn.current.get()
        is_last = pending is None or not pending.dialogue_goes_on(0)
        reply = await session.ask(conversation[-1].parts[0], emit, is_last=is_last)
        seed = pending.request["seed"] if pending else None
        earlier = self._empty_turns.pop(seed, 0)
        if reply.is_empty and not session.was_silent:
            if earlier + 1 < _EMPTY_TURNS:
                self._empty_turns[seed] = earlier + 1
                raise Transient("the turn ended with nothing in it, and for no stated reason")
            session.was_silent = True
        return reply.calls


def _close_error(code: int | None, reason: Any) -> ServiceError:
    """Give a closed socket the HTTP status that other endpoints use. The Live API reports every fault by closing."""
    message = str(reason).lower()
    if code is not None and code < 1000:
        return ServiceError(reason, code)
    if "quota" in message or "exhausted" in message:
        return ServiceError(reason, 429)
    if code == _POLICY_CODE and "is not found" in message:
        return ServiceError(reason, 404)
    if code == _POLICY_CODE and re.search(r"api key|permission|unregistered caller", message):
        return ServiceError(reason, 403)
    return ServiceError(reason or f"closed with code {code}", 400 if code in _INVALID_REQUEST_CODES else None)
