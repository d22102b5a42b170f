"""Checks a model's tool calls against a case's `calls` and `may_call`, and against the tools' schemas."""

import json
from collections.abc import Iterator, Sequence

import msgspec

from pytest_spokenbench.benchmarks.suite import schemas
from pytest_spokenbench.benchmarks.suite.checks import Check, shortened
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.responses import Response, ToolCall
from pytest_spokenbench.core.samples import Sample, Tool
from pytest_spokenbench.models.pool.tool_calls import is_malformed
from pytest_spokenbench.world.matching import IN_ORDER, agrees, unpaired

_SHARE = "calls"
_SHOWN_CHARS = 150


def check_calls(response: Response) -> Iterator[Check]:
    """A demand for each tool that the case lists, and a broken check for each other fault in the calls."""
    details = response.sample.details
    listed = msgspec.convert(details.get("calls", []), list[ToolCall])
    made = [call for turn in (response.greeting, *response.turns) if turn for call in turn.tool_calls]
    tools = {tool.name: tool for tool in response.sample.tools}
    allowed = details.get("may_call", _free_to_call(response.sample, listed))
    checks = []
    for name in dict.fromkeys(call.name for call in (*listed, *made)):
        wanted, given = ([call for call in calls if call.name == name] for calls in (listed, made))
        missing, extra = unpaired(wanted, given, _is_call)
        if wanted:
            checks.append(Check(f"calls: {name}", not missing, _difference(missing, extra), share=_SHARE))
        # A call with other arguments than the listed ones does as much harm as one that is not listed at all.
        is_unlisted = len(given) > len(wanted) or not all(map(is_malformed, extra))
        if is_unlisted and name not in allowed:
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


def _free_to_call(sample: Sample, listed: Sequence[ToolCall]) -> set[str]:
    """Without `may_call`, the world's tools that the case does not list, since its state shows any harm they do."""
    if not sample.world or sample.details.get("calls") == []:
        return set()
    return set(sample.world.tools).difference(call.name for call in listed)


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
        while done < len(listed) and not unpaired(listed[start : done + 1], calls, _is_call)[0]:
            done += 1
    return done == len(listed)


def _is_call(wanted: ToolCall, call: ToolCall) -> bool:
    return wanted.name == call.name and not is_malformed(call) and agrees(wanted.arguments, call.arguments)


def _shown(call: ToolCall) -> str:
    arguments = ", ".join(f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in call.arguments.items())
    return one_line(f"{call.name}({arguments})", _SHOWN_CHARS)
