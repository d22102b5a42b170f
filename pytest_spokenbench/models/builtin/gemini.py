"""`gemini:ID`: any media in and text out, or speech out through the Live API."""

import asyncio
import io
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import Any

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.models.builtin import _gemini_tools, _options
from pytest_spokenbench.models.builtin._gemini_live import GeminiLiveModel
from pytest_spokenbench.models.builtin._media import file_bytes, history_text, mime_type
from pytest_spokenbench.models.builtin._served import (
    FILTER,
    MAX_TOKENS,
    TIMEOUT,
    Emit,
    ServedModel,
    Tools,
    model_access,
    time_from_sending,
)
from pytest_spokenbench.models.contract import Message, Part, Reply
from pytest_spokenbench.models.host import turn
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.clients import close_gemini, gemini_client, gemini_http
from pytest_spokenbench.providers.faults import Transient

_INLINE_BYTES = 14_000_000
"""A request may hold 20 MB once it is base64. Media beyond this goes through the Files API."""
_POLL_S = 0.5
_LIMITS = ("MAX_TOKENS", "CONTINUATION")
_FILTERS = ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "MODEL_ARMOR")


def load(
    target: str,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    output: str | None = None,
    voice: str | None = None,
    system: str | None = None,
    temperature: str | None = None,
    max_tokens: str | None = None,
    thinking: str | None = None,
    timeout: str = TIMEOUT,
) -> ServedModel:
    """Check the options and make the client. `output` defaults to speech for the ids of Live models, else to text."""
    model = _options.model_id(target, "gemini:gemini-3.8-flash")
    is_live = "live" in model or "native-audio" in model
    speaks = _options.speaks(output or ("speech" if is_live else "text"), voice)
    config: dict[str, Any] = {"system_instruction": system} if system else {}
    if temperature is not None:
        config["temperature"] = _options.number("temperature", temperature)
    if max_tokens is not None:
        config["max_output_tokens"] = _options.count("max_tokens", max_tokens)
    if thinking is not None:
        config["thinking_config"] = {"thinking_level": _options.thinking(thinking).upper()}
    if voice:
        config["speech_config"] = {"voice_config": {"prebuilt_voice_config": {"voice_name": voice}}}
    timeout_s = _options.number("timeout", timeout, 0.1)
    access = model_access("gemini", base_url, api_key)
    return (GeminiLiveModel if speaks else GeminiTextModel)(access, model, config, timeout_s)


class GeminiTextModel(ServedModel):
    """A Gemini model that replies in text."""

    inputs = ("text", "audio", "image", "video")

    def __init__(self, access: Access, model: str, config: dict[str, Any], timeout_s: float) -> None:
        super().__init__(access, f"gemini:{model}", speaks=False, timeout_s=timeout_s)
        self._client = gemini_client(access, timeout_s)
        self._model = model
        self._config = {**config, "automatic_function_calling": {"disable": True}}
        time_from_sending(gemini_http(self._client), _is_continuation)

    async def attempt(self, conversation: Sequence[Message], tools: Tools, emit: Emit, cleanup: AsyncExitStack) -> None:
        contents = _contents(conversation)
        room = _INLINE_BYTES
        for part in (part for content in contents for part in content["parts"] if "inline_data" in part):
            if (size := len(part["inline_data"]["data"])) <= room:
                room -= size
            else:
                part["file_data"] = await self._upload(part.pop("inline_data"), cleanup)
                emit(None)

        turn.restart()
        models = self._client.aio.models
        config = self._config | _gemini_tools.config(tools)
        response = await models.generate_content(model=self._model, contents=contents, config=config)
        if response.candidates:
            answer = response.candidates[0]
            parts, reason = (answer.content and answer.content.parts) or (), answer.finish_reason
        elif reason := response.prompt_feedback and response.prompt_feedback.block_reason:
            parts = ()
        else:
            raise Transient("the response has no candidates")
        if reason and reason != "STOP":
            print(f"Gemini ended this reply for the reason {reason.name}.")
        if reason in _LIMITS:
            emit(Reply(cut_by=MAX_TOKENS))
        elif reason in _FILTERS or not response.candidates:
            emit(Reply(cut_by=FILTER))
        emit(Reply(text="".join(part.text or "" for part in parts if not part.thought)))
        if tools:
            # Gemini refuses a call that comes back without its thought signature, so the parts return as they came.
            calls = [_gemini_tools.call(part.function_call) for part in parts if part.function_call]
            kept = [
                part.model_dump(exclude_none=True)
                for part in parts
                if part.text or part.function_call or part.thought_signature
            ]
            emit(Reply(state=kept, tool_calls=calls))

    async def close_client(self) -> None:
        await close_gemini(self._client)

    async def _upload(self, blob: dict[str, Any], cleanup: AsyncExitStack) -> dict[str, str]:
        files = self._client.aio.files
        file = await files.upload(file=io.BytesIO(blob["data"]), config={"mime_type": blob["mime_type"]})
        cleanup.push_async_callback(files.delete, name=file.name)
        while file.state == "PROCESSING":
            await asyncio.sleep(_POLL_S)
            file = await files.get(name=file.name)
        if file.state == "FAILED":
            raise Unscored(f"Gemini could not read one of the question's files ({blob['mime_type']})")
        return {"file_uri": file.uri, "mime_type": blob["mime_type"]}


def _is_continuation(request: Any) -> bool:
    """Whether the SDK is asking, by itself, for the rest of a reply that was too long for one response."""
    return request.url.path.endswith(":generateContent") and b'"continuationToken":' in request.content


def _contents(conversation: Sequence[Message]) -> list[dict[str, Any]]:
    """Convert messages to Gemini's `contents`. An empty reply is left out, since Gemini refuses an empty part."""
    contents: list[dict[str, Any]] = []
    for message in conversation:
        if message.role == "user":
            parts = [{"text": p.text} if p.kind == "text" else {"inline_data": _inline(p)} for p in message.parts]
            contents.append({"role": "user", "parts": parts})
        elif call := message.tool_call:
            # The results of parallel calls share one content. An id goes back only if Gemini gave it.
            if contents[-1]["role"] == "model":
                contents.append({"role": "user", "parts": []})
            given = [part.get("function_call", {}).get("id") for part in contents[-2]["parts"]]
            response = _gemini_tools.response(call, message.text or "", with_id=call["id"] in given)
            contents[-1]["parts"].append({"function_response": response})
        elif message.state:
            contents.append({"role": "model", "parts": [dict(part) for part in message.state]})
        elif text := history_text(message):
            contents.append({"role": "model", "parts": [{"text": text}]})
    return contents


def _inline(part: Part) -> dict[str, Any]:
    data = file_bytes(part)
    return {"data": data, "mime_type": mime_type(part, data)}
