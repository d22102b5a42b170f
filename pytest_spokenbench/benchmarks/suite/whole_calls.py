"""Reads the keys of a suite that make a whole call: `caller`, `world` and `state`."""

import re
from typing import Any

from pytest_spokenbench.benchmarks.suite.document import Node
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.plugins import is_reference, located
from pytest_spokenbench.core.samples import CallPlan, Tool, World
from pytest_spokenbench.world.matching import NULL
from pytest_spokenbench.world.running import describe

_DEFAULT_TURNS, _MOST_TURNS = 20, 100
_MAX_FACT_CHARS = 300
_TRUTH_VALUES = {"true": "yes", "false": "no"}
_NULLS = ("null", "Null", "NULL", "~", "None")
_INSTRUCTION = re.compile(
    r"(?:you(?:'re| are) an? |you (?:want|need|would like) to |(?:act|behave) (?:as|like) |pretend |role.?play "
    r"|the (?:caller|customer|user) (?:is|wants|needs|asks|would)\b)",
    re.IGNORECASE,
)


def read_caller(node: Node) -> tuple[Node, CallPlan]:
    """The node of the caller's goal, and the rest of what it is told."""
    caller = node.fields("`caller`", ("goal", "knows", "max_turns"), ["goal"])
    if _INSTRUCTION.match(caller["goal"].text("`goal`")):
        raise caller["goal"].error(
            "the caller says its `goal` word for word, and this one reads as an instruction. Write it as the caller "
            'would say it, such as "I would like to cancel my booking."'
        )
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
    return dict(_stated(node))


def _stated(node: Node) -> Any:
    """Lists and dictionaries of texts, with one spelling of `null`."""
    if isinstance(node.value, list):
        return list(map(_stated, node.value))
    if isinstance(node.value, str):
        return NULL if node.plain and node.value in _NULLS else node.as_typed()
    for name, (_, value) in node.value.items():
        if value.plain and not value.value:
            raise value.error(
                f"`{one_line(name, 60)}` has no value. Give it one after a colon and a space, or `null` if it is gone."
            )
    return {name: _stated(value) for name, (_, value) in node.value.items()}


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
