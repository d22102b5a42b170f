"""Gemini's Live API, with a session for each dialogue and voice detection off."""

import re
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Any

from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.models.builtin._media import AudioStream, pcm_of
from pytest_spokenbench.models.builtin._served import Emit, ServiceError
from pytest_spokenbench.models.builtin._sessions import SessionModel
from pytest_spokenbench.models.contract import Message, Part, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.providers.faults import Transient

_INPUT_RATE = 16_000
_OUTPUT_RATE = 24_000
_PCM = f"audio/pcm;rate={_INPUT_RATE}"
_SEND_BYTES = 2 * _INPUT_RATE
_INVALID_REQUEST_CODES = {1003, 1007, 1009}
_POLICY_CODE = 1008


class GeminiLiveModel(SessionModel):
    """A Gemini model that replies in speech."""

    inputs = ("text", "audio")
    input_rate = _INPUT_RATE
    input_channels = 1

    def __init__(self, client: Any, model: str, config: dict[str, Any], timeout_s: float) -> None:
        super().__init__("gemini", f"gemini:{model}", speaks=True, timeout_s=timeout_s)
        self._client = client
        self._model = model
        self._config = {
            **config,
            "response_modalities": ["AUDIO"],
            "output_audio_transcription": {},
            "realtime_input_config": {"automatic_activity_detection": {"disabled": True}},
        }

    async def attempt(self, conversation: Sequence[Message], emit: Emit, cleanup: AsyncExitStack) -> None:
        from google.genai.errors import APIError
        from websockets.exceptions import ConnectionClosed

        if len(conversation[-1].parts) != 1:
            raise Skipped("Gemini Live does not keep the order of a question's parts; use a model with output=text")
        try:
            await super().attempt(conversation, emit, cleanup)
        except APIError as error:
            raise _close_error(error.code, error.details) from None
        except ConnectionClosed as error:
            raise (_close_error(error.rcvd.code, error.rcvd.reason) if error.rcvd else error) from None

    async def close_client(self) -> None:
        await self._client.aio.aclose()

    async def open_session(self, cleanup: AsyncExitStack) -> Any:
        return await cleanup.enter_async_context(self._client.aio.live.connect(model=self._model, config=self._config))

    async def take_turn(self, session: Any, conversation: Sequence[Message], emit: Emit) -> None:
        await _send_question(session, conversation[-1].parts[0])
        await _receive_reply(session, emit)


async def _send_question(session: Any, question: Part) -> None:
    await session.send_realtime_input(activity_start={})
    if question.kind == "text":
        await session.send_realtime_input(text=question.text)
    else:
        pcm = pcm_of(question, _INPUT_RATE)
        for start in range(0, len(pcm), _SEND_BYTES):
            await session.send_realtime_input(audio={"data": pcm[start : start + _SEND_BYTES], "mime_type": _PCM})
    turn.restart()
    await session.send_realtime_input(activity_end={})


async def _receive_reply(session: Any, emit: Emit) -> None:
    """Emit the reply's audio and transcript. Text parts are ignored: in a spoken turn they are the model's thoughts."""
    audio = AudioStream(_OUTPUT_RATE)
    async for message in session.receive():
        emit(None)
        if (content := message.server_content) is None:
            continue
        if content.interrupted:
            raise Transient("the reply was interrupted")
        for part in (content.model_turn and content.model_turn.parts) or ():
            if (blob := part.inline_data) and blob.data:
                if rate := re.search(r"rate=(\d+)", blob.mime_type or ""):
                    audio.rate = int(rate[1])
                emit(audio.feed(blob.data))
        if content.output_transcription and content.output_transcription.text:
            emit(Reply(text=content.output_transcription.text))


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
