"""Reads the keys of a suite that make a whole call: `caller`, `world` and `state`."""

from typing import Any

from pytest_spokenbench.benchmarks.suite.document import Node
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.plugins import is_reference, located
from pytest_spokenbench.core.samples import CallPlan, Tool, World
from pytest_spokenbench.world.running import describe

_DEFAULT_TURNS, _MOST_TURNS = 20, 100
_MAX_FACT_CHARS = 300
_TRUTH_VALUES = {"true": "yes", "false": "no"}


def read_caller(node: Node) -> tuple[Node, CallPlan]:
    """The node of the caller's goal, and the rest of what it is told."""
    caller = node.fields("`caller`", ("goal", "knows", "max_turns"), ["goal"])
    caller["goal"].text("`goal`")
    most_turns = _DEFAULT_TURNS
    if limit := caller.get("max_turns"):
        written = limit.text("`max_turns`")
        if not (len(written) <= 3 and written.isdecimal() and 1 <= (most_turns := int(written)) <= _MOST_TURNS):
            raise limit.error(f"`max_turns` is {one_line(written, 60)!r}. Give a number from 1 to {_MOST_TURNS}.")
    return caller["goal"], CallPlan(_facts(caller["knows"]) if "knows" in caller else {}, most_turns)


def read_world(node: Node) -> tuple[World, tuple[Tool, ...]]:
    """The world and its tools. Its module is looked for beside the suite first, and is run in a process of its own."""
    if not is_reference(written := node.text("`world`")):
        raise node.error(f"`world` is {one_line(written, 60)!r}. Name a class as module:attribute, such as shop:Shop.")
    spec = located(written, node.path.parent.absolute())
    try:
        tools, source_hash = describe(spec)
    except Unscored as error:
        raise node.error(f"{written}: {error}") from None
    return World(spec, source_hash, tuple(tool.name for tool in tools)), tools


def read_state(node: Node) -> dict[str, Any]:
    if not isinstance(node.value, dict):
        raise node.error("`state` must be a mapping from the world's attributes to what changes in each, or {}.")
    return dict(node.as_typed())


def _facts(node: Node) -> dict[str, str]:
    if not isinstance(node.value, dict):
        raise node.error("`knows` must be a mapping from each fact's name to its value, such as {name: Dana Reyes}.")
    facts = {}
    for key, value in node.value.values():
        name = " ".join(key.text("a fact's name").split())
        if value.value == "":
            raise value.error(
                f"`{one_line(name, 60)}` has no value. Give it one, or if it is the rest of a value that has a comma, "
                "put that value in quotes."
            )
        fact = " ".join(value.text(f"`{one_line(name, 60)}`").split())
        if len(name + fact) > _MAX_FACT_CHARS:
            raise value.error(f"the fact is over the limit of {_MAX_FACT_CHARS} characters. Shorten it.")
        facts[name] = _TRUTH_VALUES.get(fact.lower(), fact) if value.plain else fact
    return facts
