"""Reads the values of `--model-option`, which arrive as strings. `hf:` needs it to keep to Python 3.9."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from typing import Any

from pytest_spokenbench.core.errors import InputError


def model_id(target: str, example: str) -> str:
    if not (target and target.strip()):
        raise InputError(f"The model has no id. Name one after the colon, as in --model={example}")
    return target.strip()


def choice(name: str, value: str, choices: Sequence[str]) -> str:
    if (word := value.strip().lower()) not in choices:
        raise _option_error(name, value, f"one of {', '.join(choices)}")
    return word


def flag(name: str, value: str) -> bool:
    return choice(name, value, ("true", "false", "yes", "no", "1", "0")) in {"true", "yes", "1"}


def count(name: str, value: str) -> int:
    if not (value.strip().isdecimal() and len(value) < 12 and int(value) > 0):
        raise _option_error(name, value, "a whole number above 0")
    return int(value)


def number(name: str, value: str, least: float = 0) -> float:
    try:
        found = float(value)
    except ValueError:
        found = math.nan
    if not least <= found < math.inf:
        raise _option_error(name, value, f"a number, {least:g} or more")
    return found


def json_object(name: str, value: str) -> dict[str, Any]:
    try:
        found = json.loads(value)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise _option_error(name, value, 'a JSON object, such as {"top_p": 0.9}')
    return found


def texts(name: str, value: str) -> dict[str, str]:
    """A JSON object of texts. It may hold keys, so the error does not repeat it."""
    try:
        found = json_object(name, value)
        if all(isinstance(text, str) for text in found.values()):
            return found
    except InputError:
        pass
    raise InputError(f'--model-option={name}: give a JSON object whose values are in quotes, as in {{"name": "42"}}')


def speaks(output: str, voice: str | None) -> bool:
    """Whether `output` asks for speech. A voice for a model that only writes is refused, not dropped."""
    spoken = choice("output", output, ("speech", "text")) == "speech"
    if voice and not spoken:
        raise InputError(f"--model-option=voice={voice} has no effect on replies in text; add output=speech or drop it")
    return spoken


def thinking(value: str) -> str:
    """A level of reasoning. Gemini and Realtime have the same five."""
    return choice("thinking", value, ("minimal", "low", "medium", "high", "xhigh"))


def _option_error(name: str, value: str, wanted: str) -> InputError:
    return InputError(f"--model-option={name}={value}: give {wanted}")
