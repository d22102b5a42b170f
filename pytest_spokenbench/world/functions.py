"""Offers a plain Python function to a model as a tool, and runs it on the arguments that the model gives."""

import asyncio
import inspect
import json
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any, get_type_hints

import msgspec

from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.plugins import user_traceback
from pytest_spokenbench.core.samples import Tool
from pytest_spokenbench.files.limits import MAX_REPLY_CHARS
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.world.values import Unreadable, as_json

_NAME = re.compile(r"[A-Za-z_][\w-]{0,63}", re.ASCII)
_ERROR_CHARS = 500
_MISTAKES = (AssertionError, AttributeError, ImportError, NameError, TypeError)
"""A tool that raises one of these is broken. If the model were merely told so, harm that it tried would not show."""


class FunctionTool:
    """A function as a tool. Its name, its docstring and its annotated parameters describe it."""

    def __init__(self, function: Callable[..., Any], name: str = "") -> None:
        """Raises TypeError for a function that cannot be described."""
        self._function = function
        name = name or getattr(function, "__name__", "")
        if not _NAME.fullmatch(name):
            raise TypeError(f"{function!r:.80} cannot be a tool. Give a function or a method with an ASCII name.")
        every = inspect.signature(function).parameters.values()
        self._parameters = {p.name: p for p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
        try:
            hints = get_type_hints(function, include_extras=True)
            self._types = {each: hints.get(each, Any) for each in self._parameters}
            schemas, definitions = msgspec.json.schema_components(self._types.values())
        except (NameError, TypeError) as error:
            raise TypeError(
                f"The tool {name} has a parameter that JSON cannot give ({one_line(str(error))}). Annotate each with a "
                "plain type, such as str, int, list[str], date, an Enum or a dataclass."
            ) from None
        parameters = {"type": "object", "properties": dict(zip(self._parameters, schemas, strict=True))}
        if required := [each.name for each in self._parameters.values() if each.default is each.empty]:
            parameters["required"] = required
        if definitions:
            parameters["$defs"] = definitions
        self.tool = Tool(name, inspect.getdoc(function) or "", parameters)

    def run(self, arguments: Mapping[str, Any], runner: asyncio.Runner) -> Any:
        """The result as a JSON value. If the arguments do not fit or the function raises, that is the result.

        An error that is a mistake in the function's code passes through. Raises Unreadable.
        """
        try:
            given = self._converted(arguments)
        except ValueError as error:
            return {"error": one_line(str(error), _ERROR_CHARS)}
        ordered = [given.pop(p.name, p.default) for p in self._parameters.values() if p.kind is p.POSITIONAL_ONLY]
        try:
            result = self._function(*ordered, **given)
            if inspect.iscoroutine(result):
                result = runner.run(result)
        except _MISTAKES:
            raise
        except Exception as error:
            sys.stderr.write(f"The tool {self.tool.name} raised, and the model was told so:\n{user_traceback(error)}\n")
            return {"error": storable(one_line(f"{type(error).__name__}: {error}", _ERROR_CHARS))}
        result = as_json(result, (f"the result of {self.tool.name}",))
        if len(json.dumps(result, ensure_ascii=False)) > MAX_REPLY_CHARS:
            raise Unreadable(f"the result of {self.tool.name} is over the limit of {MAX_REPLY_CHARS:,} characters")
        return result

    def _converted(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments as their annotated types. Raises ValueError with words for the model."""
        if unknown := [name for name in arguments if name not in self._parameters]:
            raise ValueError(f"there is no parameter {unknown[0]}; they are: {', '.join(self._parameters) or 'none'}")
        if missing := [name for name in self.tool.parameters.get("required", ()) if name not in arguments]:
            raise ValueError(f"the argument {missing[0]} is missing")
        given = {}
        for name, value in arguments.items():
            try:
                given[name] = msgspec.convert(value, self._types[name], strict=False)
            except msgspec.ValidationError as error:
                raise ValueError(f"{name}: {error}") from None
        return given
