"""`openai-live:ID`: OpenAI's Live protocol, which is full duplex.

It takes only live conversations. The protocol has no turns: audio flows both ways without end, silence included, and no
event says that a reply is over. So there is no `respond`.
"""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from typing import Any

from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin._media import AudioStream, to_base64
from pytest_spokenbench.models.builtin._openai_socket import EventSocket
from pytest_spokenbench.models.builtin._served import TIMEOUT, model_access
from pytest_spokenbench.models.builtin._sessions import ConversingModel
from pytest_spokenbench.models.contract import Reply
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.clients import openai_client
from pytest_spokenbench.providers.faults import Transient

_RATE = 24_000
_NO_BACKEND = "No backend is available for this task. Answer the user yourself, from what you know."


def load(
    target: str,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    voice: str | None = None,
    system: str | None = None,
    eagerness: str | None = None,
    backend: str | None = None,
    timeout: str = TIMEOUT,
) -> "OpenAiLiveModel":
    """Check the options and make the client. `backend` is the text model to which hard tasks are delegated."""
    session: dict[str, Any] = {
        "model": _options.model_id(target, "openai-live:gpt-live-1.2"),
        "audio": {"format": {"type": "audio/pcm", "rate": _RATE}},
    }
    if voice:
        session["audio"]["output"] = {"voice": voice}
    if system:
        session["instructions"] = system
    if eagerness is not None:
        session["speech_eagerness"] = _options.choice("eagerness", eagerness, ("low", "medium", "high"))
    if backend:
        session["delegation"] = {"type": "responses", "responses": {"model": backend}}
    return OpenAiLiveModel(model_access("openai", base_url, api_key), session, _options.number("timeout", timeout, 0.1))


class OpenAiLiveModel(ConversingModel):
    """A model behind a Live endpoint. It stops by itself when it is interrupted, so nothing is ever flushed."""

    inputs = ("audio",)
    input_rate = _RATE
    input_channels = 1

    def __init__(self, access: Access, session: dict[str, Any], timeout_s: float) -> None:
        super().__init__(access, f"openai-live:{session['model']}", speaks=True, timeout_s=timeout_s)
        self._client = openai_client(access, timeout_s)
        self._connect = self._client.live.connect
        self._session = session

    async def open_live_session(self, cleanup: AsyncExitStack) -> EventSocket:
        socket = EventSocket(await cleanup.enter_async_context(self._connect()))
        await socket.send("session.start", session=self._session)
        await socket.wait_for({"session.started"})
        cleanup.push_async_callback(socket.send, "session.close")
        return socket

    async def send_frame(self, session: EventSocket, frame: bytes) -> None:
        await session.send("session.input_audio.append", audio=to_base64(frame))

    async def live_replies(self, session: EventSocket) -> AsyncIterator[Reply | None]:
        audio = AudioStream(_RATE)
        async for event in session.events():
            if event["type"] == "session.output_audio.delta":
                yield audio.feed_base64(event["delta"])
            elif event["type"] == "session.output_transcript.delta":
                yield Reply(text=event["delta"])
            elif event["type"] == "session.delegation.created" and event["delegation"]["target"] == "client":
                # The model would wait for our answer for ever.
                print("The model delegated a task. To have such tasks done, add --model-option=backend=ID.")
                task = event["delegation"]["id"]
                await session.send("session.thinking.append", delegation_id=task, content=_NO_BACKEND)
            elif event["type"] == "session.closed":
                if event.get("reason") != "content":
                    raise Transient(f"the service closed the session for the reason {event.get('reason')}")
                print("The service's safety filter ended the conversation.")
                return

    async def close_client(self) -> None:
        await self._client.close()
