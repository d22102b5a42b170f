"""Works out the paths and names that a Python file's expressions stand for, without running it."""

import ast
import itertools
import os
import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

_MOST_VALUES = 64


def called(call: ast.Call) -> str:
    """The name of the function or method."""
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


class Source:
    """One file's syntax tree, which is empty if it cannot be read. `given` has the model's options and variables."""

    def __init__(self, file: Path, given: Mapping[str, str]) -> None:
        self.file, self._given = file, given
        try:
            with warnings.catch_warnings(action="ignore"):
                self.nodes = list(ast.walk(ast.parse(file.read_bytes())))
        except (OSError, SyntaxError, ValueError, RecursionError):
            self.nodes = []
        self._assigned: dict[str, list[ast.expr]] = defaultdict(list)
        for node in self.nodes:
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                    | ast.For(target=ast.Name(id=name), iter=value)
                ):
                    self._assigned[name].append(value)
                case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self"), attr=name)], value=value):
                    self._assigned[f".{name}"].append(value)
                case ast.arguments(args=parameters, defaults=defaults):
                    pairs = zip(parameters[::-1], defaults[::-1], strict=False)
                    for parameter, default in (*pairs, *zip(node.kwonlyargs, node.kw_defaults, strict=True)):
                        if default and parameter.arg not in given:
                            self._assigned[parameter.arg].append(default)

    def values(self, node: ast.expr, seen: frozenset[str] = frozenset()) -> list[str]:
        """The paths or names that an expression may stand for. Empty if only running the code would tell."""

        def any_of(nodes: Iterable[ast.expr], seen: frozenset[str] = seen) -> list[str]:
            return [value for each in nodes for value in self.values(each, seen)][:_MOST_VALUES]

        def joined(nodes: Iterable[ast.expr], separator: str) -> list[str]:
            choices = itertools.product(*(self.values(each, seen) for each in nodes))
            return [separator.join(parts) for parts in itertools.islice(choices, _MOST_VALUES)]

        def above(node: ast.expr, levels: int) -> list[str]:
            return [os.path.normpath(Path(each, *[".."] * levels)) for each in any_of([node])]

        def named(name: object) -> list[str]:
            return [self._given[name]] if isinstance(name, str) and name in self._given else []

        match node:
            case ast.Constant(value=str(text)):
                return [os.path.expanduser(text)] if "\0" not in text else []  # noqa: PTH111
            case ast.Name(id="__file__"):
                return [str(self.file)]
            case ast.Name(id=name) if name not in seen:
                return named(name) + any_of(self._assigned[name], seen | {name})
            case ast.Attribute(value=ast.Name(id="self"), attr=name) if f".{name}" not in seen:
                return any_of(self._assigned[f".{name}"], seen | {f".{name}"})
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.BoolOp(values=items):
                return any_of(items)
            case ast.IfExp(body=one, orelse=other):
                return any_of([one, other])
            case ast.BinOp(left=ast.List() as added) | ast.BinOp(right=ast.List() as added):
                return any_of([added])
            case ast.BinOp(left=left, op=operator, right=right):
                return joined([left, right], "/" if isinstance(operator, ast.Div) else "")
            case ast.JoinedStr(values=parts):
                return joined(parts, "")
            case ast.FormattedValue(value=inner):
                return any_of([inner])
            case ast.Attribute(value=inner, attr="parent"):
                return above(inner, 1)
            case ast.Subscript(value=ast.Attribute(value=inner, attr="parents"), slice=ast.Constant(value=int(level))):
                return above(inner, level + 1)
            case ast.Subscript(slice=ast.Constant(value=key)):
                return named(key)
            case ast.Call(args=[ast.Constant(value=key), *default]) if called(node) in ("get", "getenv", "pop"):
                return named(key) or any_of(default)
            case ast.Call(func=ast.Attribute(value=inner, attr="with_name"), args=[sibling]):
                return [f"{folder}/{each}" for folder in above(inner, 1) for each in any_of([sibling])]
            case ast.Call(args=[inner]) if called(node) == "dirname":
                return above(inner, 1)
            case ast.Call() if called(node) in ("cwd", "getcwd"):
                return ["."]
            case ast.Call() if called(node) == "home":
                return [str(Path.home())]
            case ast.Call(func=ast.Attribute(value=inner), args=args) if not args or called(node) == "joinpath":
                return joined([inner, *args], "/")
            case ast.Call(args=[_, *_] as args):
                return joined(args, "/")
        return []
