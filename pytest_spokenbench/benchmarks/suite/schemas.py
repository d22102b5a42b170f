"""Checks a tool's JSON Schema, and a call's arguments against it. No `$ref` is ever fetched."""

from collections.abc import Iterator
from typing import Any

from pytest_spokenbench.benchmarks.suite.document import Node
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.samples import Tool

_SHOWN_CHARS = 150


def read_schema(node: Node) -> dict[str, Any]:
    """A tool's `parameters`. Raises InputError, with the line of the fault, unless they are a valid schema."""
    if (schema := node.as_json()) == {}:
        return {}
    if not (isinstance(schema, dict) and schema.get("type") == "object" and isinstance(schema.get("$schema", ""), str)):
        raise node.error(
            "`parameters` must be a JSON Schema, such as {type: object, properties: {city: {type: string}}}."
        )
    from jsonschema import SchemaError
    from referencing import Registry, Resource
    from referencing.jsonschema import DRAFT202012

    try:
        _dialect(schema).check_schema(schema)
    except SchemaError as error:
        for step in error.absolute_path:
            node = node.value[step][1] if isinstance(node.value, dict) else node.listed("`parameters`")[step]
        fix = 'Put "null" in quotes.' if "None" in error.message else "Correct it."
        problem = one_line(error.message, _SHOWN_CHARS)
        raise node.error(f"`parameters` is not a valid JSON Schema: {problem}. {fix}") from None
    root = Resource.from_contents(schema, DRAFT202012)
    for reference in _dangling(root, Registry().resolver_with_root(root)):
        raise node.error(
            f"the `$ref` {one_line(reference, _SHOWN_CHARS)} is not in this schema, and none is fetched. "
            "Put what it names under `$defs`."
        )
    return schema


def violation(tool: Tool, arguments: dict[str, Any]) -> str:
    """The main way in which the arguments break the tool's schema, or "" if they fit it."""
    if not tool.parameters:
        return ""
    from jsonschema.exceptions import best_match
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # The default registry would fetch a remote reference.
    validator = _dialect(tool.parameters)(tool.parameters, registry=Registry())
    try:
        error = best_match(validator.iter_errors(arguments))
    except (RecursionError, Unresolvable):
        raise Unscored(f"a `$ref` in the schema of {tool.name} leads nowhere, or only to itself") from None
    if error is None:
        return ""
    place = ".".join(map(str, error.absolute_path))
    return one_line(f"{place}: {error.message}" if place else error.message, _SHOWN_CHARS)


def _dialect(schema: dict[str, Any]) -> Any:
    from jsonschema.validators import Draft202012Validator, validator_for

    return validator_for(schema, Draft202012Validator)


def _dangling(resource: Any, resolver: Any) -> Iterator[str]:
    """The references that lead to no part of the schema."""
    from referencing.exceptions import Unresolvable

    for key in ("$ref", "$dynamicRef"):
        if isinstance(resource.contents, dict) and key in resource.contents:
            try:
                resolver.lookup(reference := str(resource.contents[key]))
            except (Unresolvable, ValueError):
                yield reference
    for each in resource.subresources():
        yield from _dangling(each, resolver.in_subresource(each))
