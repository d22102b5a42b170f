"""Reads the tools that a test offers, and runs those that are functions, each within a time limit."""

import asyncio
import inspect
import json
import signal
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
import pytest

from pytest_spokenbench.core.responses import ToolCall
from pytest_spokenbench.core.samples import Tool
from pytest_spokenbench.world.functions import FunctionTool

Offered = Sequence[Mapping[str, Any] | Callable[..., Any]]


class Toolbox:
    """The tools of one call. A function runs in the test's own thread, so it can use whatever the test can."""

    def __init__(self, given: Offered) -> None:
        __tracebackhide__ = True
        if not isinstance(given, list | tuple):
            raise TypeError("`tools` must be a list of functions, such as [shop.find_order, shop.refund]")
        if any(map(inspect.iscoroutinefunction, given)):
            with suppress(RuntimeError):
                asyncio.get_running_loop()
                raise TypeError(
                    "an async tool cannot run while an async test holds the loop. Make the test a plain def"
                )
        functions = [FunctionTool(each) for each in given if callable(each)]
        self.functions = {each.tool.name: each for each in functions}
        self.tools = (*(each.tool for each in functions), *read_tools([each for each in given if not callable(each)]))
        _require_names(self.tools)
        self._runner = asyncio.Runner()

    def run(self, call: ToolCall, limit_s: float) -> Any:
        __tracebackhide__ = True
        with _failing_after(limit_s, f"the tool {call.name} took over {limit_s:g} s (--timeout-per-reply)"):
            return self.functions[call.name].run(call.arguments, self._runner)

    def close(self) -> None:
        self._runner.close()


def read_tools(given: Sequence[Any]) -> tuple[Tool, ...]:
    """Tools with canned results."""
    __tracebackhide__ = True
    wanted = "`tools` must be a list of dicts with name, description, parameters and returns, as JSON values"
    try:
        tools = msgspec.json.decode(json.dumps(given, allow_nan=False), type=tuple[Tool, ...])
    except (TypeError, ValueError, msgspec.DecodeError) as error:
        raise TypeError(f"{wanted}: {error}") from None
    if unknown := [key for tool in given for key in tool if key not in Tool.__struct_fields__]:
        raise TypeError(f"{wanted}, and one has the key {unknown[0]!r}")
    _require_names(tools)
    return tools


def _require_names(tools: Sequence[Tool]) -> None:
    __tracebackhide__ = True
    if len({tool.name for tool in tools if tool.name}) < len(tools):
        raise ValueError("each of `tools` needs a name of its own")


@contextmanager
def _failing_after(seconds: float, reason: str) -> Iterator[None]:
    """Fails the test from within whatever it is doing. Only the main thread can be interrupted.

    It leaves SIGALRM alone, which pytest-timeout uses.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGUSR2, lambda *_: pytest.fail(reason))
    timer = threading.Timer(seconds, signal.pthread_kill, (threading.get_ident(), signal.SIGUSR2))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGUSR2, before)
