"""`openai-realtime:ID`: the Realtime API, with a session for each dialogue.

Its voice detection is on only in a live conversation.
"""

import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from typing import Any

from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin._media import AudioStream, data_url, pcm_of, to_base64
from pytest_spokenbench.models.builtin._openai_socket import OPTIONAL, EventSocket
from pytest_spokenbench.models.builtin._served import (
    FILTER,
    MAX_TOKENS,
    TIMEOUT,
    Emit,
    ServiceError,
    Tools,
    model_access,
)
from pytest_spokenbench.models.builtin._sessions import SessionModel, new_results
from pytest_spokenbench.models.contract import Message, Part, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.clients import openai_client

_RATE = 24_000
_APPEND_BYTES = 10 * 2 * _RATE
_SHORTEST_COMMIT_BYTES = 2 * _RATE // 10
# Compatible servers may still use the names of the protocol's beta.
_AUDIO_EVENTS = {"response.output_audio.delta", "response.audio.delta"}
_TEXT_EVENTS = {
    *("response.output_audio_transcript.delta", "response.audio_transcript.delta"),
    *("response.output_text.delta", "response.text.delta"),
}
_ITEM_EVENTS = {"conversation.item.added", "conversation.item.created"}
_CUT_BY = {"max_output_tokens": MAX_TOKENS, "content_filter": FILTER}


def load(
    target: str,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    output: str = "speech",
    voice: str | None = None,
    system: str | None = None,
    max_tokens: str | None = None,
    thinking: str | None = None,
    vad: str = "server_vad",
    timeout: str = TIMEOUT,
) -> "OpenAiRealtimeModel":
    model = _options.model_id(target, "openai-realtime:gpt-realtime-2.1")
    speaks, timeout_s = _options.speaks(output, voice), _options.number("timeout", timeout, 0.1)
    pcm = {"type": "audio/pcm", "rate": _RATE}
    session: dict[str, Any] = {
        "type": "realtime",
        "output_modalities": ["audio" if speaks else "text"],
        "audio": {"input": {"format": pcm, "turn_detection": None}},
    }
    if speaks:
        session["audio"]["output"] = {"format": pcm, "voice": voice or "alloy"}
    if system is not None:
        session["instructions"] = system
    if max_tokens is not None:
        session["max_output_tokens"] = _options.count("max_tokens", max_tokens)
    if thinking is not None:
        session["reasoning"] = {"effort": _options.thinking(thinking)}
    vad = _options.choice("vad", vad, ("server_vad", "semantic_vad"))
    return OpenAiRealtimeModel(model_access("openai", base_url, api_key), model, session, vad, speaks, timeout_s)


class OpenAiRealtimeModel(SessionModel):
    """A model behind a Realtime endpoint."""

    inputs = ("text", "audio", "image")
    input_rate = _RATE
    input_channels = 1

    def __init__(
        self, access: Access, model: str, session: dict[str, Any], vad: str, speaks: bool, timeout_s: float
    ) -> None:
        super().__init__(access, f"openai-realtime:{model}", speaks=speaks, timeout_s=timeout_s)
        self._client = openai_client(access, timeout_s)
        self._connect = self._client.realtime.connect
        self._model = model
        self._session = session
        self._vad = {"type": vad, "create_response": True, "interrupt_response": True}

    async def open_session(self, tools: Tools, cleanup: AsyncExitStack) -> EventSocket:
        return await self._open({"tools": [{"type": "function", **tool} for tool in tools]} if tools else {}, cleanup)

    async def open_live_session(self, cleanup: AsyncExitStack) -> EventSocket:
        audio = self._session["audio"]
        return await self._open({"audio": audio | {"input": audio["input"] | {"turn_detection": self._vad}}}, cleanup)

    async def send_frame(self, session: EventSocket, frame: bytes) -> None:
        await session.send("input_audio_buffer.append", audio=to_base64(frame))

    async def live_replies(self, session: EventSocket) -> AsyncIterator[Reply | None]:
        """Over a WebSocket, the client stops the playback, and tells the server how much of its reply was heard."""
        audio, words, loudspeaker = AudioStream(_RATE), _Words(), _Loudspeaker()
        begun: set[str] = set()
        dropped: set[str] = set()
        async for event in session.events():
            ids = {event[name] for name in ("item_id", "response_id") if event.get(name)}
            if event["type"] == "input_audio_buffer.speech_started":
                yield Reply(text=" ", flush=True)
                for item, heard_s in loudspeaker.stop().items():
                    # A compatible server may be unable to truncate, which costs only the accuracy of its history.
                    cut = {"item_id": item, "content_index": 0, "audio_end_ms": int(1000 * heard_s)}
                    await session.send("conversation.item.truncate", event_id=OPTIONAL, **cut)
                audio, dropped = AudioStream(_RATE), set(begun)
            elif ids & dropped:
                continue
            elif event["type"] in _AUDIO_EVENTS:
                begun |= ids
                loudspeaker.queue(event.get("item_id"), len(event["delta"].rstrip("=")) * 3 / 4 / (2 * _RATE))
                yield audio.feed_base64(event["delta"])
            elif event["type"] in _TEXT_EVENTS:
                yield words.read(event)
            elif event["type"] == "response.done":
                if event["response"].get("status") == "failed":
                    raise _failure(event["response"])
                yield _ending(event["response"])

    async def _open(self, more: dict[str, Any], cleanup: AsyncExitStack) -> EventSocket:
        socket = EventSocket(await cleanup.enter_async_context(self._connect(model=self._model)))
        await socket.send("session.update", session=self._session | more)
        await socket.wait_for({"session.updated"})
        return socket

    async def take_turn(
        self, session: EventSocket, conversation: Sequence[Message], emit: Emit
    ) -> list[dict[str, Any]]:
        item_id = f"turn_{len(conversation)}"
        for number, (call, result) in enumerate(new_results(conversation)):
            await _add_item(
                session, f"{item_id}_{number}", type="function_call_output", call_id=call["id"], output=result
            )
        if conversation[-1].role == "user":
            await _add_question(session, conversation[-1], item_id)
        turn.restart()
        await session.send("response.create")
        audio, words = AudioStream(_RATE), _Words()
        async for event in session.events():
            if event["type"] in _AUDIO_EVENTS:
                emit(audio.feed_base64(event["delta"]))
            elif event["type"] in _TEXT_EVENTS:
                emit(words.read(event))
            elif event["type"] == "response.done":
                if event["response"].get("status") in {"failed", "cancelled"}:
                    raise _failure(event["response"])
                emit(_ending(event["response"]))
                return [
                    {"id": item.get("call_id"), "name": item.get("name") or "", "arguments": item.get("arguments")}
                    for item in event["response"].get("output") or ()
                    if item.get("type") == "function_call"
                ]
            elif event["type"] == "response.function_call_arguments.delta":
                emit(None)
        raise AssertionError("a socket's events end only with an error")

    async def close_client(self) -> None:
        await self._client.close()


class _Words:
    """Passes on a session's text, with a space between the items of a response, which have none of their own."""

    def __init__(self) -> None:
        self._place: tuple[Any, ...] = ()
        self._last = ""

    def read(self, event: dict[str, Any]) -> Reply:
        place, text = tuple(map(event.get, ("item_id", "output_index", "content_index"))), event["delta"]
        if text:
            if place != self._place and self._last.strip() and text[0].strip():
                text = f" {text}"
            self._place, self._last = place, text[-1]
        return Reply(text=text)


class _Loudspeaker:
    """Works out how much of each item of speech has been played."""

    def __init__(self) -> None:
        self._items: dict[str | None, tuple[float, float]] = {}
        """The length of each item so far, and the time at which it will have been played."""
        self._plays_until = 0.0

    def queue(self, item: str | None, length_s: float) -> None:
        self._plays_until = max(self._plays_until, time.monotonic()) + length_s
        self._items[item] = self._items.get(item, (0.0, 0.0))[0] + length_s, self._plays_until

    def stop(self) -> dict[str, float]:
        """Drop the queue. Returns the seconds that were heard of each item that was not heard to its end."""
        now, items = time.monotonic(), self._items
        self._items, self._plays_until = {}, 0.0
        return {
            item: max(0.0, length_s - (ends - now)) for item, (length_s, ends) in items.items() if item and ends > now
        }


async def _add_item(socket: EventSocket, item_id: str, **item: Any) -> None:
    """Put an item in the conversation, and wait until the server has it."""
    await socket.send("conversation.item.create", item={"id": item_id, **item})
    await socket.wait_for(_ITEM_EVENTS, item_id)


def _ending(response: dict[str, Any]) -> Reply | None:
    """What cut an `incomplete` response short. It is scored as it is."""
    if response.get("status") != "incomplete":
        return None
    reason = (response.get("status_details") or {}).get("reason")
    print(f"The service ended this reply early, for the reason {reason}.")
    return Reply(cut_by=_CUT_BY.get(reason or ""))


def _failure(response: dict[str, Any]) -> ServiceError:
    error = (response.get("status_details") or {}).get("error")
    return ServiceError.from_openai(error or f"the response has the status {response['status']}")


async def _add_question(socket: EventSocket, message: Message, item_id: str) -> None:
    """Put a question in the conversation, and wait until the server has it, so that uploading is not latency."""
    if [part.kind for part in message.parts] == ["audio"]:
        pcm = pcm_of(message.parts[0], _RATE).ljust(_SHORTEST_COMMIT_BYTES, b"\0")
        for start in range(0, len(pcm), _APPEND_BYTES):
            await socket.send("input_audio_buffer.append", audio=to_base64(pcm[start : start + _APPEND_BYTES]))
        await socket.send("input_audio_buffer.commit")
        await socket.wait_for({"input_audio_buffer.committed"})
        return
    content = [_content(part) for part in message.parts]
    await _add_item(socket, item_id, type="message", role=message.role, content=content)


def _content(part: Part) -> dict[str, str]:
    if part.kind == "text":
        return {"type": "input_text", "text": part.text or ""}
    if part.kind == "audio":
        return {"type": "input_audio", "audio": to_base64(pcm_of(part, _RATE))}
    return {"type": "input_image", "image_url": data_url(part)}
