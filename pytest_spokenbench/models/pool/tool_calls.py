"""Answers a model's tool calls with a sample's canned results, or with the error that keeps a tool from running."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from pytest_spokenbench.core.responses import ToolCall
from pytest_spokenbench.core.samples import Tool
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.models.host.messages import RawCall
from pytest_spokenbench.providers.secrets import redact_reply

_MALFORMED = "the arguments are not a JSON object"
_MAX_DEPTH = 32
_QUOTED_CHARS = 200


def offered(tools: Sequence[Tool]) -> list[dict[str, Any]]:
    """The tools as the model sees them, without their results."""
    nothing = {"type": "object", "properties": {}}
    return [{"name": t.name, "description": t.description, "parameters": t.parameters or nothing} for t in tools]


def answer(call: RawCall, tools: Sequence[Tool]) -> ToolCall:
    """The call with its result, which is an error if the tool is unknown or the arguments cannot be read."""
    name = storable(call["name"])
    if (arguments := _parsed(call["arguments"])) is None:
        # Keys go first, since one that is cut short would not be found.
        quoted = redact_reply(storable(call["arguments"]), "")[:_QUOTED_CHARS]
        return ToolCall(name, {}, {"error": f"{_MALFORMED}: {quoted}"})
    results = {tool.name: tool.returns for tool in tools}
    unknown = {"error": f"there is no such tool; the tools are: {', '.join(results) or 'none'}"}
    return ToolCall(name, arguments, results.get(name, unknown))


def is_malformed(call: ToolCall) -> bool:
    """Whether the call's arguments could not be read, so that its empty `arguments` say nothing."""
    return isinstance(call.result, dict) and str(call.result.get("error")).startswith(_MALFORMED)


def _parsed(written: str) -> dict[str, Any] | None:
    try:
        value = with_texts(json.loads(written.strip() or "{}"), storable, _MAX_DEPTH)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def with_texts(value: Any, change: Callable[[str], str], depth: float) -> Any:
    """A JSON value with each of its texts changed. Raises ValueError if it is nested deeper than `depth`."""
    if depth < 0:
        raise ValueError("it is nested too deeply")
    if isinstance(value, dict):
        return {change(str(key)): with_texts(each, change, depth - 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [with_texts(each, change, depth - 1) for each in value]
    return change(value) if isinstance(value, str) else value
