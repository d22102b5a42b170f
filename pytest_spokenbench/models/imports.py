"""Finds the user's own modules that an adapter can import, by reading its source and running none of it."""

import ast
import itertools
import os
import sys
import sysconfig
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

_INSTALLED = {"site-packages", "dist-packages", "pytest_spokenbench"}
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_MOST_VALUES = 64


def own_modules(source: Path, folders: Iterable[Path], cwd: Path, given: Mapping[str, str]) -> dict[str, set[Path]]:
    """The files that the adapter's file or package imports, at any depth, by their paths within their search folders.

    `folders` start the search path. `given` has the model's options and variables, which code may add to that path.
    A name that is in several folders gives each of its files.
    """
    adapter = {file.resolve() for file in (source.rglob("*.py") if source.is_dir() else [source])}
    roots = {folder.resolve() for folder in folders}
    names: set[tuple[Path | None, str]] = set()
    tried: set[tuple[Path, str]] = set()
    found: dict[str, set[Path]] = defaultdict(set)
    read: set[Path] = set()
    unread = set(filter(_is_own, adapter))
    while unread:
        for file in unread:
            nodes = _nodes(file)
            names.update(_imports(file, nodes))
            roots.update((cwd / each).resolve() for each in _SearchPath(file, nodes, given).additions())
        read |= unread
        roots = set(filter(os.path.isdir, roots))
        wanted = {(root, name) for package, name in names for root in ([package] if package else roots)}
        for root, name in wanted - tried:
            for file in _module_files(root, name):
                if _is_own(real := file.resolve()) and real not in adapter:
                    found[file.relative_to(root).as_posix()].add(real)
        tried |= wanted
        unread = set().union(*found.values()) - read
    return found


def search_path(pythonpath: str, cwd: Path, *, same_python: bool) -> list[Path]:
    """Where the model's process looks for modules. Our own path has the folders of editable installs."""
    return [cwd / entry for entry in (".", *pythonpath.split(os.pathsep), *(sys.path if same_python else ()))]


def _is_own(file: Path) -> bool:
    return _INSTALLED.isdisjoint(file.parts) and not file.is_relative_to(_STANDARD_LIBRARY)


def _nodes(file: Path) -> list[ast.AST]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(ast.walk(ast.parse(file.read_bytes())))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []


def _imports(file: Path, nodes: Sequence[ast.AST]) -> Iterator[tuple[Path | None, str]]:
    """Each dotted name that may be a module, with the folder that it is relative to, if any."""
    for node in nodes:
        match node:
            case ast.Import(names=aliases):
                yield from ((None, alias.name) for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level) if level <= len(file.parents):
                package = file.parents[level - 1] if level else None
                yield from ((package, f"{module}.{alias.name}" if module else alias.name) for alias in aliases)
            case ast.Call(args=[ast.Constant(value=str(name)), *_]) if _called(node) in ("import_module", "__import__"):
                yield file.parent if name.startswith(".") else None, name.lstrip(".")


def _module_files(folder: Path, name: str) -> Iterator[Path]:
    """The files that importing this name runs: its own, and those of the packages on the way."""
    for part in itertools.takewhile(str.isidentifier, name.split(".")):
        yield from filter(os.path.isfile, [folder / f"{part}.py", folder / part / "__init__.py"])
        if not os.path.isdir(folder := folder / part):  # noqa: PTH112
            return


def _called(call: ast.Call) -> str:
    return str(getattr(call.func, "attr", getattr(call.func, "id", "")))


class _SearchPath:
    """Works out the folders that one file adds to `sys.path`."""

    def __init__(self, file: Path, nodes: Sequence[ast.AST], given: Mapping[str, str]) -> None:
        self._file, self._nodes, self._given = file, nodes, given
        self._assigned: dict[str, list[ast.expr]] = defaultdict(list)
        for node in nodes:
            match node:
                case (
                    ast.Assign(targets=[ast.Name(id=name)], value=value)
                    | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
                    | ast.For(target=ast.Name(id=name), iter=value)
                ):
                    self._assigned[name].append(value)

    def additions(self) -> Iterator[str]:
        """The folders. For one that only running the code would tell, all those within two levels of the file."""
        for node in self._nodes:
            match node:
                case (
                    ast.Call(func=ast.Attribute(value=target), args=[*_, value])
                    | ast.AugAssign(target=target, value=value)
                    | ast.Assign(targets=[ast.Subscript(value=target)], value=value)
                    | ast.Assign(targets=[target], value=value)
                ) if self._is_sys_path(target) or (isinstance(node, ast.Call) and _called(node) == "addsitedir"):
                    nearby = (each for level in ("[!.]*/", "[!.]*/[!.]*/") for each in self._file.parent.glob(level))
                    yield from self._values(value, frozenset()) or map(str, nearby)

    @staticmethod
    def _is_sys_path(node: ast.expr) -> bool:
        return isinstance(node, ast.Attribute) and node.attr == "path" and ast.unparse(node.value).endswith("sys")

    def _values(self, node: ast.expr, seen: frozenset[str]) -> list[str]:
        """The paths that an expression may stand for."""

        def any_of(nodes: Iterable[ast.expr], seen: frozenset[str] = seen) -> list[str]:
            return [value for each in nodes for value in self._values(each, seen)][:_MOST_VALUES]

        def joined(nodes: Iterable[ast.expr], separator: str) -> list[str]:
            choices = itertools.product(*(self._values(each, seen) for each in nodes))
            return [separator.join(parts) for parts in itertools.islice(choices, _MOST_VALUES)]

        def above(node: ast.expr, levels: int) -> list[str]:
            return [os.path.normpath(Path(each, *[".."] * levels)) for each in any_of([node])]

        def named(name: object) -> list[str]:
            return [self._given[name]] if isinstance(name, str) and name in self._given else []

        match node:
            case ast.Constant(value=str(text)):
                return [os.path.expanduser(text)] if "\0" not in text else []  # noqa: PTH111
            case ast.Name(id="__file__"):
                return [str(self._file)]
            case ast.Name(id=name) if name not in seen:
                return named(name) + any_of(self._assigned[name], seen | {name})
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.BoolOp(values=items):
                return any_of(items)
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
            case ast.Call(args=[ast.Constant(value=key), *default]) if _called(node) in ("get", "getenv", "pop"):
                return named(key) or any_of(default)
            case ast.Call(args=[inner]) if _called(node) == "dirname":
                return above(inner, 1)
            case ast.Call() if _called(node) in ("cwd", "getcwd"):
                return ["."]
            case ast.Call() if _called(node) == "home":
                return [str(Path.home())]
            case ast.Call(func=ast.Attribute(value=inner), args=args) if not args or _called(node) == "joinpath":
                return joined([inner, *args], "/")
            case ast.Call(args=[_, *_] as args):
                return joined(args, "/")
        return []
