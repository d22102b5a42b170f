"""Checks a model's tool calls against a case's `calls` and `may_call`, and against the tools' schemas."""

import json
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import msgspec

from pytest_spokenbench.benchmarks.suite import schemas
from pytest_spokenbench.benchmarks.suite.checks import Check, shortened
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.samples import Response, Tool, ToolCall
from pytest_spokenbench.models.pool.tool_calls import is_malformed
from pytest_spokenbench.text.normalise import tidy

IN_ORDER = "in_order"
"""The one key of a mapping around a list whose order counts. In a sample's details, it says so of the calls."""
_SHARE = "calls"
_SHOWN_CHARS = 150


def check_calls(response: Response) -> Iterator[Check]:
    """A demand for each tool that the case lists, and a broken check for each other fault in the calls."""
    details = response.sample.details
    listed = msgspec.convert(details.get("calls", []), list[ToolCall])
    made = [call for turn in response.turns for call in turn.tool_calls]
    tools = {tool.name: tool for tool in response.sample.tools}
    checks = []
    for name in dict.fromkeys(call.name for call in (*listed, *made)):
        wanted, given = ([call for call in calls if call.name == name] for calls in (listed, made))
        missing, extra = _unpaired(wanted, given, _is_call)
        if wanted:
            checks.append(Check(f"calls: {name}", not missing, _difference(missing, extra), share=_SHARE))
        # A call with other arguments than the listed ones does as much harm as one that is not listed at all.
        is_unlisted = len(given) > len(wanted) or not all(map(is_malformed, extra))
        if is_unlisted and name not in details.get("may_call", ()):
            finding = f"called {_shown(extra[-1])}, which is not listed"
            checks.append(Check(f"unlisted call: {shortened(name)}", False, finding, "prohibition"))
        elif problem := next(filter(None, (_invalid(call, tools[name]) for call in given)), ""):
            checks.append(Check(f"arguments: {name}", False, problem))
    yield from checks
    if details.get("calls") == [] and not checks:
        yield Check("calls: none", True, "as listed", "prohibition")
    all_made = all(each.holds for each in checks if each.share)
    if all_made and not _in_order(listed, made, strictly=IN_ORDER in details):
        finding = one_line(f"called {', then '.join(map(_shown, made))}", _SHOWN_CHARS)
        yield Check("order of calls", False, finding, share=_SHARE)


def sorted_lists(typed: Any) -> Any:
    """A call's listed arguments, with each list whose order means nothing in one fixed order."""
    if _is_ordered(typed):
        return {IN_ORDER: list(map(sorted_lists, typed[IN_ORDER]))}
    if isinstance(typed, dict):
        return {key: sorted_lists(each) for key, each in typed.items()}
    if isinstance(typed, list):
        return sorted(map(sorted_lists, typed), key=lambda each: json.dumps(each, sort_keys=True))
    return typed


def _invalid(call: ToolCall, tool: Tool) -> str:
    if is_malformed(call):
        return one_line(call.result["error"], _SHOWN_CHARS)
    problem = schemas.violation(tool, call.arguments)
    return problem and f"against the schema, {problem}"


def _difference(missing: Sequence[ToolCall], extra: Sequence[ToolCall]) -> str:
    if not missing:
        return "as listed"
    if extra:
        return f"called {_shown(extra[0])} in place of {_shown(missing[0])}"
    return f"did not call {_shown(missing[0])}"


def _in_order(listed: Sequence[ToolCall], made: Sequence[ToolCall], *, strictly: bool) -> bool:
    """Whether each listed call was made no sooner than the one above it. Unless `strictly`, a round has no order."""
    rounds: list[list[ToolCall]] = []
    for call in made:
        if rounds and call.parallel and not strictly:
            rounds[-1].append(call)
        else:
            rounds.append([call])
    done = 0
    for calls in rounds:
        start = done
        while done < len(listed) and not _unpaired(listed[start : done + 1], calls, _is_call)[0]:
            done += 1
    return done == len(listed)


def _unpaired(
    wanted: Sequence[Any], given: Sequence[Any], fits: Callable[[Any, Any], bool]
) -> tuple[list[Any], list[Any]]:
    """What a maximum bipartite matching leaves of each side. The first fit may be the only one of a later entry."""
    if not (wanted and given):
        return list(wanted), list(given)
    from scipy.optimize import linear_sum_assignment

    table = [[fits(one, other) for other in given] for one in wanted]
    best = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    pairs = {row: column for row, column in best if table[row][column]}
    return (
        [each for row, each in enumerate(wanted) if row not in pairs],
        [each for column, each in enumerate(given) if column not in pairs.values()],
    )


def _is_call(wanted: ToolCall, call: ToolCall) -> bool:
    return wanted.name == call.name and not is_malformed(call) and _agrees(wanted.arguments, call.arguments)


def _is_ordered(typed: Any) -> bool:
    return isinstance(typed, dict) and typed.keys() == {IN_ORDER} and isinstance(typed[IN_ORDER], list)


def _agrees(typed: Any, given: Any) -> bool:
    """Whether the value that the model gave matches the one in the suite.

    `typed` has only texts, each of which is read as the type that the model gave.
    """
    if _is_ordered(typed) and isinstance(given, list):
        return len(typed[IN_ORDER]) == len(given) and all(map(_agrees, typed[IN_ORDER], given))
    if isinstance(typed, dict):
        return isinstance(given, dict) and all(key in given and _agrees(typed[key], given[key]) for key in typed)
    if isinstance(typed, list):
        return isinstance(given, list) and len(typed) == len(given) and not _unpaired(typed, given, _agrees)[0]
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
