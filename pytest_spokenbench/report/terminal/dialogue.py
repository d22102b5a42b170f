"""Writes a call as plain lines, to show beside its test's failure."""

import json

from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.records import Record

_LINE_CHARS = 400


def as_dialogue(record: Record) -> str:
    """A line for each thing that was said, and for each tool call."""
    lines = []
    for turn in record.greeting_and_turns:
        if turn is not record.greeting:
            lines.append(f"Caller: {turn.question or '(a recording)'}")
        for call in turn.tool_calls:
            arguments, result = (json.dumps(each, ensure_ascii=False) for each in (call.arguments, call.result))
            lines.append(f"Tool: {call.name}({arguments}) -> {result}")
        lines.append(f"Agent: {turn.transcript or '(no words)'}")
    return "".join(f"{one_line(line, _LINE_CHARS)}\n" for line in lines)
