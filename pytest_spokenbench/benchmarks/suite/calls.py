"""Compares the tool calls that a model made with those that a case lists."""

import json
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.samples import ToolCall
from pytest_spokenbench.models.pool.tool_calls import is_malformed
from pytest_spokenbench.text.normalise import tidy

_SHOWN_CHARS = 150


def difference(listed: Sequence[ToolCall], made: Sequence[ToolCall]) -> str:
    """The first way in which the calls differ, or "" if they are the listed ones, in order, and no others."""
    for wanted, call in zip(listed, made, strict=False):
        if is_malformed(call):
            return one_line(f"called {call.name}, but {call.result['error']}", _SHOWN_CHARS)
        if wanted.name != call.name or not _agrees(wanted.arguments, call.arguments):
            return f"called {_shown(call)} in place of {_shown(wanted)}"
    if len(made) > len(listed):
        return f"called {_shown(made[len(listed)])}, which is not listed"
    return f"did not call {_shown(listed[len(made)])}" if len(made) < len(listed) else ""


def _agrees(typed: Any, given: Any) -> bool:
    """Whether the value that the model gave matches the one in the suite.

    `typed` has only texts, each of which is read as the type that the model gave.
    """
    if isinstance(typed, dict):
        return isinstance(given, dict) and all(key in given and _agrees(typed[key], given[key]) for key in typed)
    if isinstance(typed, list):
        return isinstance(given, list) and len(typed) == len(given) and all(map(_agrees, typed, given))
    if isinstance(given, str):
        return tidy(typed).casefold().split() == tidy(given).casefold().split()
    if isinstance(given, bool) or given is None:
        return bool(typed.lower() == json.dumps(given))
    try:
        # A code such as 0123 is not the number 123.
        is_code = typed[:1] == "0" and typed[1:2].isdigit()
        return isinstance(given, int | float) and not is_code and Decimal(typed) == Decimal(str(given))
    except InvalidOperation:
        return False


def _shown(call: ToolCall) -> str:
    arguments = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in call.arguments.items())
    return one_line(f"{call.name}({arguments})", _SHOWN_CHARS)
