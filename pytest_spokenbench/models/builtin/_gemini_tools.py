"""Tools, calls and results in Gemini's shapes, which its text and Live APIs share."""

import json
from typing import Any

from pytest_spokenbench.models.builtin._served import Tools


def config(tools: Tools, **fields: str) -> dict[str, Any]:
    """The part of a request's configuration that offers the tools, each with these further fields."""
    # `parameters` would take only part of JSON Schema.
    declarations = [
        {"name": tool["name"], "description": tool["description"], "parameters_json_schema": tool["parameters"]}
        | fields
        for tool in tools
    ]
    return {"tools": [{"function_declarations": declarations}]} if tools else {}


def call(function_call: Any) -> dict[str, Any]:
    return {"id": function_call.id, "name": function_call.name or "", "arguments": function_call.args}


def response(call: dict[str, Any], result: str, *, with_id: bool = True) -> dict[str, Any]:
    """A call's result. Gemini takes only an object, with the result under `output` or a failure under `error`."""
    value = json.loads(result)
    body = value if isinstance(value, dict) and value.keys() == {"error"} else {"output": value}
    return {"name": call["name"], "response": body} | ({"id": call["id"]} if with_id else {})
