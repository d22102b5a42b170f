"""Sends one chat request and reads its response, in each provider's protocol."""

import base64
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pytest_spokenbench.providers.access import Access
from pytest_spokenbench.providers.clients import anthropic_client, close_gemini, gemini_client, openai_client
from pytest_spokenbench.providers.faults import Transient

Ending = Literal["finished", "was cut short", "was a refusal"]
_CLAUDE_ENDINGS: dict[str, Ending] = {"end_turn": "finished", "stop_sequence": "finished", "refusal": "was a refusal"}
_CACHE = "prompt cache"
_GEMINI_3_ON = re.compile(r"(?:^|/)gemini-(?![12]\.)")
"""These either ignore a temperature or, by Google's guidance, may loop at a low one."""


@dataclass(frozen=True)
class Attachment:
    data: bytes
    format: Literal["wav", "mp3"]


@dataclass(frozen=True)
class ChatRequest:
    prompt: str
    max_tokens: int
    schema: dict[str, Any] | None = None
    temperature: float | None = None
    audio: Attachment | None = None
    fixed: str = ""
    """What goes before `prompt`. Many requests share it, so it is marked for the provider's prompt cache."""

    @property
    def text(self) -> str:
        return self.fixed + self.prompt

    def marked(self, **mark: Any) -> list[dict[str, Any]]:
        """The text as two parts, with these fields on the fixed one."""
        return [{"type": "text", "text": self.fixed, **mark}, {"type": "text", "text": self.prompt}]


@dataclass(frozen=True)
class ChatResponse:
    text: str
    ending: Ending
    input_tokens: int
    output_tokens: int
    cached_tokens: int


class ChatClient(ABC):
    """A provider's chat API, for one model. Building one imports the SDK."""

    connect: Callable[[Access], Any]
    optional_features: tuple[tuple[str, str], ...]
    """Features that a request can do without, each with a pattern for the error of a server that lacks it."""

    def __init__(self, model: str, access: Access) -> None:
        self.model = model
        self.client = type(self).connect(access)

    @property
    def key(self) -> str:
        return str(self.client.api_key)

    @abstractmethod
    async def ask(self, request: ChatRequest, without: frozenset[str]) -> ChatResponse:
        """Make one request, leaving out the named optional features."""

    @abstractmethod
    async def is_listed(self) -> bool:
        """Whether the service's free models endpoint knows the model."""

    async def close(self) -> None:
        await self.client.close()


class AnthropicClient(ChatClient):
    """Anthropic's Messages API, which takes no temperature and no audio."""

    connect = staticmethod(anthropic_client)
    optional_features = ((_CACHE, r"cache_control"), ("schema", r"output_config|output.format|schema|structured"))

    async def ask(self, request: ChatRequest, without: frozenset[str]) -> ChatResponse:
        options = {}
        if request.schema and "schema" not in without:
            options["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
        caches = request.fixed and _CACHE not in without
        content = request.marked(cache_control={"type": "ephemeral"}) if caches else request.text
        message = await self.client.messages.create(
            model=self.model,
            max_tokens=request.max_tokens,
            messages=[{"role": "user", "content": content}],
            **options,
        )
        if not isinstance(getattr(message, "content", None), list):
            raise _no_answer(message)
        return ChatResponse(
            "".join(block.text for block in message.content if block.type == "text"),
            _CLAUDE_ENDINGS.get(message.stop_reason, "was cut short"),
            _count(message.usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            _count(message.usage, "output_tokens"),
            _count(message.usage, "cache_read_input_tokens"),
        )

    async def is_listed(self) -> bool:
        model = await self.client.models.retrieve(self.model)
        return bool(getattr(model, "id", None)) and getattr(model, "lifecycle", None) != "retired"


class OpenAiClient(ChatClient):
    connect = staticmethod(openai_client)
    optional_features = (
        (_CACHE, r"prompt.cache"),
        ("schema", r"response_format|schema|structured|grammar"),
        ("temperature", r"temperature"),
        # Compatible servers know the old name, and OpenAI's newer models only the new one.
        ("max_tokens", r"max_(?:completion_|new_)?tokens|context length"),
        ("max_completion_tokens", r"max_(?:completion_|new_)?tokens|context length"),
        ("single response", r"\bstream"),
    )

    async def ask(self, request: ChatRequest, without: frozenset[str]) -> ChatResponse:
        options: dict[str, Any] = {"model": self.model}
        parts: list[dict[str, Any]] = [{"type": "text", "text": request.text}]
        # Only OpenAI's own models take a mark. Compatible servers cache a shared start unasked.
        if request.fixed and self.model.startswith("gpt-") and _CACHE not in without:
            parts = request.marked(prompt_cache_breakpoint={"mode": "explicit"})
            options["prompt_cache_options"] = {"mode": "explicit"}
        if audio := request.audio:
            sound = {"data": base64.b64encode(audio.data).decode(), "format": audio.format}
            parts.append({"type": "input_audio", "input_audio": sound})
        options["messages"] = [{"role": "user", "content": parts if len(parts) > 1 else request.text}]
        if request.schema and "schema" not in without:
            schema = {"name": "verdict", "strict": True, "schema": request.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.temperature is not None and "temperature" not in without:
            options["temperature"] = request.temperature
        if names := [name for name in ("max_tokens", "max_completion_tokens") if name not in without]:
            options[names[0]] = request.max_tokens
        if "single response" in without:
            return await self._streamed(options)
        completion = await self.client.chat.completions.create(**options)
        if not getattr(completion, "choices", None) or completion.choices[0].message is None:
            raise _no_answer(completion)
        choice = completion.choices[0]
        return self._answer([choice.message], choice.finish_reason, completion.usage)

    async def _streamed(self, options: dict[str, Any]) -> ChatResponse:
        deltas, finish, usage = [], None, None
        stream = await self.client.chat.completions.create(
            **options, stream=True, stream_options={"include_usage": True}
        )
        async with stream:
            async for chunk in stream:
                usage = chunk.usage or usage
                for choice in chunk.choices or ():
                    deltas.append(choice.delta)
                    finish = choice.finish_reason or finish
        if finish is None:
            raise Transient("the stream broke off")
        return self._answer(deltas, finish, usage)

    @staticmethod
    def _answer(messages: list[Any], finish: str | None, usage: Any) -> ChatResponse:
        refusal = "".join(message.refusal or "" for message in messages)
        ending: Ending = "was cut short" if finish in {"length", "error", "abort"} else "finished"
        return ChatResponse(
            refusal or "".join(_text(message) for message in messages),
            "was a refusal" if refusal or finish == "content_filter" else ending,
            _count(usage, "prompt_tokens"),
            _count(usage, "completion_tokens"),
            _count(getattr(usage, "prompt_tokens_details", None), "cached_tokens"),
        )

    async def is_listed(self) -> bool:
        page = await self.client.models.list()
        return any(model.id == self.model for model in page.data or ())


class GeminiClient(ChatClient):
    """Gemini's `generateContent`, which caches a shared start unasked."""

    connect = staticmethod(gemini_client)
    optional_features = (("schema", r"schema|json mode|mime.?type"), ("temperature", r"temperature"))

    @property
    def key(self) -> str:
        return str(self.client._api_client.api_key)

    async def ask(self, request: ChatRequest, without: frozenset[str]) -> ChatResponse:
        parts: list[dict[str, Any]] = [{"text": request.text}]
        if audio := request.audio:
            parts.append({"inline_data": {"data": audio.data, "mime_type": f"audio/{audio.format}"}})
        config = {"max_output_tokens": request.max_tokens, "automatic_function_calling": {"disable": True}}
        if request.schema and "schema" not in without:
            config |= {"response_mime_type": "application/json", "response_json_schema": request.schema}
        if "temperature" not in without and not _GEMINI_3_ON.search(self.model):
            config["temperature"] = request.temperature
        response = await self.client.aio.models.generate_content(
            model=self.model, contents=[{"role": "user", "parts": parts}], config=config
        )
        usage = response.usage_metadata
        tokens = (
            _count(usage, "prompt_token_count"),
            _count(usage, "candidates_token_count", "thoughts_token_count"),
            _count(usage, "cached_content_token_count"),
        )
        if not response.candidates:
            if response.prompt_feedback and response.prompt_feedback.block_reason:
                return ChatResponse(response.prompt_feedback.block_reason.value, "was a refusal", *tokens)
            raise _no_answer(response)
        candidate = response.candidates[0]
        returned = (candidate.content and candidate.content.parts) or ()
        endings: dict[str, Ending] = {"STOP": "finished", "MAX_TOKENS": "was cut short"}
        ending = endings.get(candidate.finish_reason or "STOP", "was a refusal")
        return ChatResponse("".join(part.text or "" for part in returned if not part.thought), ending, *tokens)

    async def is_listed(self) -> bool:
        return bool((await self.client.aio.models.get(model=self.model)).name)

    async def close(self) -> None:
        await close_gemini(self.client)


CHAT_CLIENTS: dict[str, type[ChatClient]] = {
    "anthropic": AnthropicClient,
    "openai": OpenAiClient,
    "gemini": GeminiClient,
}


def _count(usage: Any, *fields: str) -> int:
    return sum(count for field in fields if isinstance(count := getattr(usage, field, None), int))


def _text(message: Any) -> str:
    """Return a message's text, which may also come as a list of parts or as the transcript of a spoken answer."""
    if isinstance(message.content, list):
        return "".join(part["text"] for part in message.content if part.get("type") == "text")
    return str(message.content or getattr(getattr(message, "audio", None), "transcript", None) or "")


def _no_answer(response: Any) -> Transient:
    detail = response if isinstance(response, str) else getattr(response, "error", None) or ""
    return Transient(f"the response holds no answer {detail}".strip())
