"""`openai:ID`: Chat Completions with audio, at OpenAI or at a compatible server."""

import json
import re
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from pytest_spokenbench.core.errors import InputError, Skipped, Unscored
from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin._media import AudioStream, data_url, file_bytes, history_text, to_base64
from pytest_spokenbench.models.builtin._served import (
    FILTER,
    MAX_TOKENS,
    TIMEOUT,
    Emit,
    ServedModel,
    ServiceError,
    Tools,
    model_access,
    time_from_sending,
)
from pytest_spokenbench.models.builtin.hf import QWEN_2_5_PROMPT
from pytest_spokenbench.models.contract import Message, Part, Reply
from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.clients import openai_client
from pytest_spokenbench.providers.faults import Transient


@dataclass(frozen=True)
class Dialect:
    """How requests differ between kinds of server. Replies are parsed in the same way for all of them."""

    voice: str | None
    streamed_format: str = "wav"
    length_field: str = "max_tokens"
    audio_prefix: str = ""
    voice_field: str | None = None
    """The top-level field that names the voice, for a server that ignores `audio.voice`."""
    lists_audio: bool = False
    """Whether a question's recordings go into the top-level field `audios`."""


_DIALECTS = {
    "openai": Dialect("alloy", streamed_format="pcm16", length_field="max_completion_tokens"),
    "vllm": Dialect(None, voice_field="voice"),
    "sglang": Dialect(None, voice_field="speaker", lists_audio=True),
    "qwen": Dialect("Ethan", audio_prefix="data:;base64,"),
}
_KINDS = ("text", "audio", "image", "video")
_CUT_BY = {"length": MAX_TOKENS, "content_filter": FILTER}
_EXPIRY_MARGIN_S = 60
_QWEN_2_5_OMNI = re.compile(r"qwen2[._-]?5[_-]?omni", re.IGNORECASE)
_MING = re.compile(r"\bming(?![a-z])", re.IGNORECASE)
_WANTS_AUDIO = re.compile(r"(?<![\w-])audio(?![\w-])", re.IGNORECASE)
"""The word itself, and not as a part of a model's id."""
_UNSUPPORTED = re.compile(r"\b(audio|image|video) input is not supported")
"""llama.cpp's message, which comes with a status of 500."""


def load(
    target: str,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    output: str = "speech",
    voice: str | None = None,
    system: str | None = None,
    temperature: str | None = None,
    max_tokens: str | None = None,
    timeout: str = TIMEOUT,
    dialect: str | None = None,
    inputs: str | None = None,
    languages: str | None = None,
    stream: str = "true",
    output_rate: str = "24000",
    extra_body: str = "{}",
) -> "OpenAiChatModel":
    model = _options.model_id(target, "openai:gpt-audio-1.5")
    speaks, streams = _options.speaks(output, voice), _options.flag("stream", stream)
    access = model_access("openai", base_url, api_key)
    at_alibaba = (urlsplit(access.url or "").hostname or "").endswith(".aliyuncs.com")
    server = _DIALECTS[_options.choice("dialect", dialect or ("qwen" if at_alibaba else "openai"), list(_DIALECTS))]

    request: dict[str, Any] = {"model": model, "stream": streams, "modalities": ["text"]}
    if speaks:
        request["modalities"] = ["text", "audio"]
        request["audio"] = {"format": server.streamed_format if streams else "wav"}
        if voice or server.voice:
            request["audio"]["voice"] = voice or server.voice
        if voice and server.voice_field:
            request[server.voice_field] = voice
        if system is None and _QWEN_2_5_OMNI.search(model) and not at_alibaba:
            system = QWEN_2_5_PROMPT
    if temperature is not None:
        request["temperature"] = _options.number("temperature", temperature)
    if max_tokens is not None:
        request[server.length_field] = _options.count("max_tokens", max_tokens)
    extra = _options.json_object("extra_body", extra_body)
    if fixed := sorted(extra.keys() & {"model", "messages", "modalities", "stream", "n"}):
        raise InputError(f"--model-option=extra_body cannot set {fixed[0]}, which decides how the reply is read")

    listed = inputs or ("text,audio" if "audio" in model.lower() else "text,audio,image")
    kinds = tuple(dict.fromkeys(_options.choice("inputs", kind, _KINDS) for kind in listed.split(",")))
    rate, timeout_s = _options.count("output_rate", output_rate), _options.number("timeout", timeout, 0.1)
    loaded = OpenAiChatModel(access, request | extra, server, kinds, system, rate, timeout_s)
    loaded.languages = languages
    return loaded


class OpenAiChatModel(ServedModel):
    """A model behind a Chat Completions endpoint."""

    languages: str | None = None

    def __init__(
        self,
        access: Access,
        request: dict[str, Any],
        dialect: Dialect,
        inputs: tuple[str, ...],
        system: str | None,
        output_rate: int,
        timeout_s: float,
    ) -> None:
        speaks = "audio" in request["modalities"]
        super().__init__(access, f"openai:{request['model']}", speaks=speaks, timeout_s=timeout_s)
        self.inputs = inputs
        self._client = client = openai_client(access, timeout_s)
        self._create = client.chat.completions.with_streaming_response.create
        self._request = request
        self._dialect = dialect
        self._system_messages = [{"role": "system", "content": system}] if system else []
        self._output_rate = output_rate
        time_from_sending(client._client)

    async def attempt(self, conversation: Sequence[Message], tools: Tools, emit: Emit, cleanup: AsyncExitStack) -> None:
        offered = {"tools": [{"type": "function", "function": tool} for tool in tools]} if tools else {}
        try:
            calls = await self._complete(self._body(conversation) | offered, emit, cleanup)
            if tools and calls:
                emit(Reply(tool_calls=calls))
        except Exception as error:
            if self._lacks_audio(conversation, error):
                raise Skipped("the model needs audio in the question or the reply; drop output=text") from None
            if not (found := _UNSUPPORTED.search(str(error))):
                raise
            if found[1] == "audio":
                self.service.stop(
                    "takes no audio. Start llama.cpp with the model's --mmproj, or skip the spoken questions with "
                    "--model-option=inputs=text,image."
                )
            raise Skipped(f"the server takes no {found[1]} input") from None

    async def close_client(self) -> None:
        await self._client.close()

    def _lacks_audio(self, conversation: Sequence[Message], error: Exception) -> bool:
        """Whether a request was refused for having no audio on either side, as OpenAI's audio models refuse it."""
        if not self.text_only or any(message.audio for message in conversation):
            return False
        return getattr(error, "status_code", None) == 400 and bool(_WANTS_AUDIO.search(str(error)))

    def _body(self, conversation: Sequence[Message]) -> dict[str, Any]:
        """The request. SGLang puts `audios` at the end of the first question, so they can stand only there."""
        body = dict(self._request)
        if self._dialect.lists_audio and any(message.audio for message in conversation):
            parts = conversation[0].parts
            first = next((place for place, part in enumerate(parts) if part.kind == "audio"), 0)
            if len(conversation) == 1 and all(part.kind == "audio" for part in parts[first:]):
                body["audios"] = [data_url(part) for part in parts[first:]]
                conversation = [Message("user", parts[:first])]
            elif _MING.search(body["model"]):
                raise Skipped("Ming-Omni on SGLang hears only recordings that end the first question")
        return body | {"messages": [*self._system_messages, *map(self._message, conversation)]}

    async def _complete(self, body: dict[str, Any], emit: Emit, cleanup: AsyncExitStack) -> list[dict[str, Any]]:
        """Emit the reply, and return its tool calls."""
        # As extra_body it goes as it is, with fields that the SDK does not know, and saves the SDK a walk through it.
        asking = self._create(model=body["model"], messages=(), stream=body["stream"], extra_body=body)
        response = await cleanup.enter_async_context(asking)
        parser = _CompletionParser(None if self.text_only else AudioStream(self._output_rate), emit)
        if "json" in response.headers.get("content-type", "") or not self._request["stream"]:
            parser.read(json.loads(await response.read()))
        else:
            async for event in _events(response.iter_bytes()):
                if event == b"[DONE]":
                    parser.ended = True
                else:
                    parser.read(json.loads(event))
            if not parser.ended:
                raise Transient("the stream stopped before the reply's end")
        emit(parser.last_chunk())
        return parser.calls

    def _message(self, message: Message) -> dict[str, Any]:
        if message.role == "user":
            return {"role": "user", "content": [self._part(part) for part in message.parts]}
        if message.tool_call:
            return {"role": "tool", "tool_call_id": message.tool_call["id"], "content": message.text}
        calls = {"tool_calls": list(map(_function_call, message.tool_calls))} if message.tool_calls else {}
        # Only OpenAI keeps speech under its id (audio_...). vLLM makes up an id too, and would lose the turn.
        stored = message.state if isinstance(message.state, dict) else {}
        if str(stored.get("id")).startswith("audio_") and stored.get("expires_at", 0) > time.time() + _EXPIRY_MARGIN_S:
            return {"role": "assistant", "audio": {"id": stored["id"]}, **calls}
        return {"role": "assistant", "content": history_text(message) or (None if calls else ""), **calls}

    def _part(self, part: Part) -> dict[str, Any]:
        if part.kind == "text":
            return {"type": "text", "text": part.text}
        if part.kind == "audio":
            data = self._dialect.audio_prefix + to_base64(file_bytes(part))
            return {"type": "input_audio", "input_audio": {"data": data, "format": "wav"}}
        return {"type": f"{part.kind}_url", f"{part.kind}_url": {"url": data_url(part)}}


class _CompletionParser:
    """Finds a reply's text, speech and calls in a completion or in its stream, in whichever choice they are."""

    def __init__(self, audio: AudioStream | None, emit: Emit) -> None:
        self.ended = False
        self.calls: list[dict[str, Any]] = []
        self._streamed_calls: dict[int | None, dict[str, Any]] = {}
        self._audio = audio
        self._emit = emit
        self._answered = False
        self._cut_by: str | None = None
        self._content: list[str] = []
        self._transcript: list[str] = []
        self._stored_audio: dict[str, Any] = {}

    def read(self, body: Any) -> None:
        self._emit(None)
        if not isinstance(body, dict):
            raise Transient("the response is not a chat completion")
        if body.get("error") or body.get("object") == "error":
            raise ServiceError.from_openai(body.get("error") or body)
        for choice in body.get("choices") or ():
            if choice.get("finish_reason") in {"error", "abort"}:
                raise ServiceError(choice.get("error") or "the server broke the reply off")
            message = choice.get("delta") or choice.get("message") or {}
            audio, content = message.get("audio") or {}, message.get("content") or message.get("refusal") or ""
            if isinstance(content, list):
                content = "".join(piece.get("text") or "" for piece in content if piece.get("type") == "text")
            if body.get("modality") == "audio" and not audio.get("data"):
                audio, content = {"data": content}, ""
            self._content.append(content)
            self._transcript.append(audio.get("transcript") or "")
            self._stored_audio |= {name: audio[name] for name in ("id", "expires_at") if audio.get(name)}
            if self._audio and audio.get("data"):
                stated = choice.get("audio_metadata") or {}
                if stated.get("format") == "pcm" and stated.get("channels", 1) != 1:
                    raise Unscored("the server sends bare audio in several channels; ask it for WAV")
                self._audio.rate = stated.get("sample_rate_hz") or self._audio.rate
                self._emit(self._audio.feed_base64(audio["data"]))
            for piece in message.get("tool_calls") or ():
                self._read_call(piece, streamed=bool(choice.get("delta")))
            self._answered = True
            self._cut_by = _CUT_BY.get(choice.get("finish_reason"), self._cut_by)
            self.ended = bool(choice.get("finish_reason") or audio.keys() == {"expires_at"})

    def last_chunk(self) -> Reply:
        """The reply's text and state. The transcript wins over the content, as some servers send both."""
        if not self._answered:
            raise Transient("the response has no choices")
        text = "".join(self._transcript) or "".join(self._content)
        return Reply(text=text, state=self._stored_audio or None, cut_by=self._cut_by)

    def _read_call(self, piece: dict[str, Any], *, streamed: bool) -> None:
        """Add a call, or a piece of one. Some servers give every call the same index, so a new id starts one too."""
        call = self._streamed_calls.get(piece.get("index")) if streamed else None
        function = piece.get("function") or {}
        if call is None or (function.get("name") and piece.get("id") and piece["id"] != call["id"]):
            call = self._streamed_calls[piece.get("index")] = {"id": piece.get("id"), "name": "", "arguments": ""}
            self.calls.append(call)
        if function.get("name") != call["name"]:
            call["name"] += function.get("name") or ""
        if (arguments := function.get("arguments")) is not None:
            call["arguments"] += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _function_call(call: dict[str, Any]) -> dict[str, Any]:
    function = {"name": call["name"], "arguments": json.dumps(call["arguments"], ensure_ascii=False)}
    return {"id": call["id"], "type": "function", "function": function}


async def _events(pieces: AsyncIterator[bytes]) -> AsyncIterator[bytes]:
    """Yield the data of server-sent events. The SDK's own reader cannot tell `[DONE]` from a stream cut short."""
    line = bytearray()
    async for piece in pieces:
        *ends, rest = piece.split(b"\n")
        for end in ends:
            line += end
            if line.startswith(b"data:") and (data := bytes(line[5:]).strip()):
                yield data
            line.clear()
        line += rest
    if line.startswith(b"data:"):
        yield bytes(line[5:]).strip()
