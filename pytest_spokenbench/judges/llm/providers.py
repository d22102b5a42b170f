"""One question and one answer, in each provider's protocol."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pytest_spokenbench.providers.clients import anthropic_client, gemini_client, openai_client
from pytest_spokenbench.providers.faults import Transient

Ending = Literal["finished", "was cut short", "was a refusal"]


@dataclass(frozen=True)
class Attachment:
    data: bytes
    format: Literal["wav", "mp3"]


@dataclass(frozen=True)
class Question:
    prompt: str
    max_tokens: int
    schema: dict[str, Any] | None = None
    temperature: float | None = None
    audio: Attachment | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    ending: Ending
    input_tokens: int
    output_tokens: int


class Chat(ABC):
    """Building one imports the SDK."""

    connect: Callable[[str | None], Any]
    extras: tuple[tuple[str, str], ...]
    """What a request can do without, each with a pattern for the complaint of a server that does not take it."""

    def __init__(self, model: str, base_url: str | None) -> None:
        self.model = model
        self.client = type(self).connect(base_url)

    @property
    def key(self) -> str:
        return str(self.client.api_key)

    @abstractmethod
    async def ask(self, question: Question, without: frozenset[str]) -> Answer:
        """Make one request, leaving out the named extras."""

    @abstractmethod
    async def is_listed(self) -> bool:
        """Whether the service's free models endpoint knows the model."""

    async def close(self) -> None:
        await self.client.close()


class AnthropicChat(Chat):
    """Claude takes no temperature and no audio."""

    connect = anthropic_client
    extras = (("schema", r"output_config|output.format|schema|structured"),)

    async def ask(self, question: Question, without: frozenset[str]) -> Answer:
        options = {}
        if question.schema and "schema" not in without:
            options["output_config"] = {"format": {"type": "json_schema", "schema": question.schema}}
        message = await self.client.messages.create(
            model=self.model,
            max_tokens=question.max_tokens,
            messages=[{"role": "user", "content": question.prompt}],
            **options,
        )
        if not isinstance(getattr(message, "content", None), list):
            raise _no_answer(message)
        endings: dict[str, Ending] = {"end_turn": "finished", "stop_sequence": "finished", "refusal": "was a refusal"}
        return Answer(
            "".join(block.text for block in message.content if block.type == "text"),
            endings.get(message.stop_reason, "was cut short"),
            _count(message.usage, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"),
            _count(message.usage, "output_tokens"),
        )

    async def is_listed(self) -> bool:
        model = await self.client.models.retrieve(self.model)
        return bool(getattr(model, "id", None)) and getattr(model, "lifecycle", None) != "retired"


class OpenAiChat(Chat):
    connect = openai_client
    extras = (
        ("schema", r"response_format|schema|structured|grammar"),
        ("temperature", r"temperature"),
        # Compatible servers know the old name, and OpenAI's newer models only the new one.
        ("max_tokens", r"max_(?:completion_|new_)?tokens|context length"),
        ("max_completion_tokens", r"max_(?:completion_|new_)?tokens|context length"),
        ("single response", r"\bstream"),
    )

    async def ask(self, question: Question, without: frozenset[str]) -> Answer:
        content: Any = question.prompt
        if audio := question.audio:
            sound = {"data": base64.b64encode(audio.data).decode(), "format": audio.format}
            content = [{"type": "text", "text": question.prompt}, {"type": "input_audio", "input_audio": sound}]
        options: dict[str, Any] = {"model": self.model, "messages": [{"role": "user", "content": content}]}
        if question.schema and "schema" not in without:
            schema = {"name": "verdict", "strict": True, "schema": question.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": schema}
        if question.temperature is not None and "temperature" not in without:
            options["temperature"] = question.temperature
        if names := [name for name in ("max_tokens", "max_completion_tokens") if name not in without]:
            options[names[0]] = question.max_tokens
        if "single response" in without:
            return await self._streamed(options)
        completion = await self.client.chat.completions.create(**options)
        if not getattr(completion, "choices", None) or completion.choices[0].message is None:
            raise _no_answer(completion)
        choice = completion.choices[0]
        return self._answer([choice.message], choice.finish_reason, completion.usage)

    async def _streamed(self, options: dict[str, Any]) -> Answer:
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
    def _answer(messages: list[Any], finish: str | None, usage: Any) -> Answer:
        refusal = "".join(message.refusal or "" for message in messages)
        ending: Ending = "was cut short" if finish in {"length", "error", "abort"} else "finished"
        return Answer(
            refusal or "".join(_text(message) for message in messages),
            "was a refusal" if refusal or finish == "content_filter" else ending,
            _count(usage, "prompt_tokens"),
            _count(usage, "completion_tokens"),
        )

    async def is_listed(self) -> bool:
        page = await self.client.models.list()
        return any(model.id == self.model for model in page.data or ())


class GeminiChat(Chat):
    connect = gemini_client
    extras = (("schema", r"schema|json mode|mime.?type"), ("temperature", r"temperature"))

    @property
    def key(self) -> str:
        return str(self.client._api_client.api_key)

    async def ask(self, question: Question, without: frozenset[str]) -> Answer:
        parts: list[dict[str, Any]] = [{"text": question.prompt}]
        if audio := question.audio:
            parts.append({"inline_data": {"data": audio.data, "mime_type": f"audio/{audio.format}"}})
        config = {"max_output_tokens": question.max_tokens, "automatic_function_calling": {"disable": True}}
        if question.schema and "schema" not in without:
            config |= {"response_mime_type": "application/json", "response_json_schema": question.schema}
        if "temperature" not in without:
            config["temperature"] = question.temperature
        response = await self.client.aio.models.generate_content(
            model=self.model, contents=[{"role": "user", "parts": parts}], config=config
        )
        usage = response.usage_metadata
        tokens = _count(usage, "prompt_token_count"), _count(usage, "candidates_token_count", "thoughts_token_count")
        if not response.candidates:
            if response.prompt_feedback and response.prompt_feedback.block_reason:
                return Answer(response.prompt_feedback.block_reason.value, "was a refusal", *tokens)
            raise _no_answer(response)
        candidate = response.candidates[0]
        said = (candidate.content and candidate.content.parts) or ()
        endings: dict[str, Ending] = {"STOP": "finished", "MAX_TOKENS": "was cut short"}
        ending = endings.get(candidate.finish_reason or "STOP", "was a refusal")
        return Answer("".join(part.text or "" for part in said if not part.thought), ending, *tokens)

    async def is_listed(self) -> bool:
        return bool((await self.client.aio.models.get(model=self.model)).name)

    async def close(self) -> None:
        await self.client.aio.aclose()
        self.client.close()


CHATS: dict[str, type[Chat]] = {"anthropic": AnthropicChat, "openai": OpenAiChat, "gemini": GeminiChat}


def _count(usage: Any, *fields: str) -> int:
    return sum(count for field in fields if isinstance(count := getattr(usage, field, None), int))


def _text(message: Any) -> str:
    """Some compatible servers send a list of parts, and an audio model may speak its answer."""
    if isinstance(message.content, list):
        return "".join(part["text"] for part in message.content if part.get("type") == "text")
    return str(message.content or getattr(getattr(message, "audio", None), "transcript", None) or "")


def _no_answer(response: Any) -> Transient:
    said = response if isinstance(response, str) else getattr(response, "error", None) or ""
    return Transient(f"the response holds no answer {said}".strip())
