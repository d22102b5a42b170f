"""Takes keys out of replies, and of a world's state, before they are stored, scored or shown to the caller."""

import json
import math
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from pytest_spokenbench.core.responses import StateChange, ToolCall, Utterance
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.models.pool.tool_calls import with_texts
from pytest_spokenbench.providers.secrets import known_keys, redact_reply, without_values


def without_keys(reply: Utterance, sample: Sample) -> Utterance:
    """The reply without keys. Whatever the sample itself has in it stays, since it may be part of an answer."""
    asked = _words_of(sample)

    def clean(text: str) -> str:
        return redact_reply(text, asked)

    return replace(
        reply,
        text=reply.text and clean(reply.text),
        tool_calls=tuple(_call(call, clean) for call in reply.tool_calls),
        greeting=reply.greeting and without_keys(reply.greeting, sample),
    )


def state_without_keys(state: StateChange, sample: Sample) -> StateChange:
    """The state without keys. Texts that lose one are numbered, so that a change between two of them still shows."""
    asked, numbers = _words_of(sample), dict[str, int]()

    def clean(text: str) -> str:
        if (cleaned := redact_reply(text, asked)) == text:
            return text
        return f"{cleaned} #{numbers.setdefault(text, len(numbers) + 1)}"

    return StateChange(*with_texts([state.before, state.after], clean, math.inf))


def _call(call: ToolCall, clean: Callable[[str], str]) -> ToolCall:
    fields: list[Any] = [call.name, call.arguments, call.result]
    name, arguments, result = with_texts(fields, clean, math.inf)
    return ToolCall(name, arguments, result, call.parallel)


def _words_of(sample: Sample) -> str:
    texts = [text for turn in sample.turns for text in (turn.question, *turn.references)]
    if sample.call:
        texts += sample.call.knows.values()
    if sample.world:
        texts.append(json.dumps(sample.world.state, ensure_ascii=False))
    if sample.tools:
        texts.append(without_values(repr(sample.tools), known_keys()))
    return "\n".join(texts)
