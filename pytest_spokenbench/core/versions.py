"""Versions a user's metric, benchmark, judge or transcriber by its code, for signatures and cache keys.

A hash covers a definition and whatever it uses from its own file, directly or not. It leaves out comments, docstrings,
layout and the arguments of `@metric`, none of which can change a result.
"""

import ast
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from pytest_spokenbench.core.errors import InputError

_Place = tuple[str, str]
"""A module and a top-level name in it."""
_origins: dict[int, tuple[object, _Place]] = {}
"""By an object's id. The entry holds the object, so that its id is never used again."""


class _Statement(NamedTuple):
    defines: set[str]
    """The names that it binds or changes."""
    uses: set[str]
    code: str


def note_origin(extension: object, module: str, name: str) -> None:
    """Notes where a ready-made object was found, since the arguments that it was made with are part of its version."""
    _origins.setdefault(id(extension), (extension, (module, name)))


def function_version(metric: object, function: Callable[..., Any]) -> str:
    """A hash of the function's code, and of the code that made a metric of it."""
    return _hash([_place_of(inspect.unwrap(function)), *_origin(metric)])


def instance_version(extension: Any, base: type) -> str:
    """The `version` that a subclass of `base` declares, with a hash of whatever that declaration cannot cover.

    That is the code of each subclass below the one that declares it, and the line that made the instance.
    """
    declared = str(extension.version)
    classes = [each for each in type(extension).__mro__ if issubclass(each, base) and each is not base]
    if not declared:
        return _hash([*map(_place_of, classes), *_origin(extension)])
    owners: list[Any] = [extension, *classes]
    undeclared = list(takewhile(lambda each: "version" not in vars(each), owners))[1:]
    places = [*map(_place_of, undeclared), *_origin(extension)]
    covered = {each.__name__ for each in classes if each not in undeclared}
    return f"{declared}+{_hash(places, covered)}" if places else declared


def _origin(extension: object) -> list[_Place]:
    return [_origins[id(extension)][1]] if id(extension) in _origins else []


def _place_of(definition: Any) -> _Place:
    try:
        return definition.__module__, definition.__qualname__.partition(".")[0]
    except AttributeError as error:
        raise InputError(f"The source of {definition!r} cannot be read, so give it a `version`.") from error


def _hash(places: Iterable[_Place], covered: Iterable[str] = ()) -> str:
    """`covered` names the definitions to leave out, because a declared version stands for them."""
    code: list[str] = []
    for module, name in dict.fromkeys(places):
        code.append(name)
        try:
            body = ast.parse(inspect.getsource(sys.modules[module])).body
        except (OSError, TypeError, KeyError) as error:
            raise InputError(f"The source of {module}.{name} cannot be read, so give it a `version`.") from error
        statements = [each for node in body for each in _statements(node) if each.defines.isdisjoint(covered)]
        # A lambda has no name to be found by, so the whole file stands for it.
        wanted = {name} if name.isidentifier() else {defined for each in statements for defined in each.defines}
        while more := {used for each in statements if each.defines & wanted for used in each.uses} - wanted:
            wanted |= more
        code += [each.code for each in statements if each.defines & wanted]
    return hashlib.sha256("\n".join(code).encode(errors="replace")).hexdigest()[:8]


def _statements(statement: ast.stmt) -> Iterator[_Statement]:
    """A top-level statement in a standard form. An import gives one for each name, so that the others may change."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        for alias in list(statement.names):
            statement.names = [alias]
            yield _Statement({alias.asname or alias.name.partition(".")[0]}, set(), ast.unparse(statement))
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
            node.decorator_list = [each for each in node.decorator_list if not _is_metric_decorator(each)]
        elif isinstance(node, ast.Call) and _is_metric_decorator(node):
            node.keywords = []
    uses = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        defines = {statement.name}
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        defines = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    elif ast.unparse(statement).startswith("if __name__"):
        defines = set()
    else:
        defines = uses | {node.asname or node.name for node in ast.walk(statement) if isinstance(node, ast.alias)}
    yield _Statement(defines, uses, ast.unparse(statement))


def _is_metric_decorator(node: ast.expr) -> bool:
    return ast.unparse(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2] == "metric"
