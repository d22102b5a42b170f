"""The process that holds one world, so that nothing of one call is left for the next, and a hang can be ended."""

import asyncio
import faulthandler
import inspect
import json
import os
import signal
import socket
import sys
from pathlib import Path
from types import MethodType, ModuleType
from typing import Any

import msgspec

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.plugins import import_reference, user_traceback
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.world.functions import FunctionTool
from pytest_spokenbench.world.values import Unreadable, as_json, attributes, is_cached, is_method, members

_MAX_STATE_CHARS = 16 << 20


class _Holder:
    """Has a method for each request."""

    def __init__(self) -> None:
        self._runner = asyncio.Runner()
        self._world: Any = None
        self._tools: dict[str, FunctionTool] = {}

    def describe(self, spec: str) -> dict[str, Any]:
        """The tools, and a hash of the module. A class is not called for this, since it may reach a server."""
        module, maker = _imported(spec)
        kind = maker if inspect.isclass(maker) else type(self._made(maker))
        tools = []
        for name, member in members(kind).items():
            if is_cached(member):
                raise InputError(
                    f"its property {name} is cached, so a change in it might not be seen. Make it a plain @property "
                    "or an attribute, or start its name with _ if it is not part of the state."
                )
            if is_method(member):
                is_bound = isinstance(member, staticmethod | classmethod)
                function = getattr(kind, name) if is_bound else MethodType(member, kind)
                tools.append(FunctionTool(function, name).tool)
        if not tools and not any(isinstance(member, property) for member in members(kind).values()):
            raise InputError(
                "it has no public method and no property, so nothing in it can change. Give it a method for each "
                "tool, or a @property that reads your server's state."
            )
        return {"tools": msgspec.to_builtins(tools), "hash": file_hash(module.__file__) if module.__file__ else ""}

    def make(self, spec: str, tools: list[str]) -> None:
        self._world = self._made(_imported(spec)[1])
        self._tools = {name: FunctionTool(getattr(self._world, name), name) for name in tools}

    def run(self, name: str, arguments: dict[str, Any]) -> Any:
        return self._tools[name].run(arguments, self._runner)

    def read(self) -> dict[str, Any]:
        try:
            state = {name: as_json(value, (name,)) for name, value in attributes(self._world).items()}
        except Unreadable as error:
            fix = "Start the attribute's name with _, and give its content in a @property."
            raise InputError(f"{error}. {fix}") from None
        if not state:
            raise InputError("it has no public attribute, so no change could be seen. Keep its state in one.")
        if len(json.dumps(state)) > _MAX_STATE_CHARS:
            raise InputError(f"its state is over the limit of {_MAX_STATE_CHARS:,} characters. Give it less data.")
        return state

    def _made(self, maker: Any) -> Any:
        if not callable(maker):
            raise InputError("it is an object, and every call needs a new one. Name its class, or a function.")
        world = maker()
        return self._runner.run(world) if inspect.iscoroutine(world) else world


def _imported(spec: str) -> tuple[ModuleType, Any]:
    """The module and its attribute. The folder of a file comes before the working one, which may have its namesake."""
    if (file := Path(spec.rpartition(":")[0])).suffix == ".py":
        sys.path.append(str(next(each for each in file.resolve().parents if not (each / "__init__.py").is_file())))
    sys.path.append(str(Path.cwd()))
    return import_reference(spec)


def _serve(channel: socket.socket) -> None:
    holder = _Holder()
    for line in channel.makefile("rb"):
        request = json.loads(line)
        answer = {"call": request.pop("call")}
        try:
            answer["value"] = getattr(holder, request.pop("op"))(**request)
        except (InputError, Unreadable) as error:
            answer["error"] = str(error)
        except BaseException as error:
            answer["error"] = user_traceback(error)
        channel.sendall(json.dumps(answer).encode() + b"\n")


if __name__ == "__main__":
    faulthandler.register(signal.SIGUSR1)
    os.set_inheritable(descriptor := int(sys.argv.pop()), False)
    connection = socket.socket(fileno=descriptor)
    connection.setblocking(True)
    _serve(connection)
