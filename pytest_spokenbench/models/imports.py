"""Finds the user's own modules that an adapter can import, by reading its source and running none of it."""

import ast
import itertools
import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pytest_spokenbench.models.source import Source, called

_INSTALLED = {"site-packages", "dist-packages", "pytest_spokenbench"}
_STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
_ANY = "*"
"""Ends a dotted name whose remainder only running the code would tell."""


def adapter_files(source: Path) -> set[Path]:
    """The adapter's file, or those of its package. An installed one has none of the user's own."""
    return set(filter(_is_own, (file.resolve() for file in (source.rglob("*.py") if source.is_dir() else [source]))))


def own_modules(
    adapter: set[Path], folders: Iterable[Path], cwd: Path, given: Mapping[str, str]
) -> dict[str, set[Path]]:
    """The files that the adapter's files import, at any depth, by their paths within their search folders.

    `folders` start the search path. `given` has the model's options and variables, which code may add to that path.
    A name that is in several folders gives each of its files.
    """
    roots = {folder.resolve() for folder in folders}
    names: set[tuple[Path | None, str]] = set()
    tried: set[tuple[Path, str]] = set()
    found: dict[str, set[Path]] = defaultdict(set)
    read: set[Path] = set()
    unread = adapter
    while unread:
        for source in (Source(file, given) for file in unread):
            names.update(_imports(source))
            roots.update((cwd / each).resolve() for each in _added_to_search_path(source))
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


def _imports(source: Source) -> Iterator[tuple[Path | None, str]]:
    """Each dotted name that may be a module, with the folder that it is relative to, if any."""
    file = source.file
    for node in source.nodes:
        match node:
            case ast.Import(names=aliases):
                yield from ((None, alias.name) for alias in aliases)
            case ast.ImportFrom(module=module, names=aliases, level=level) if level <= len(file.parents):
                package = file.parents[level - 1] if level else None
                yield from ((package, f"{module or ''}.{alias.name}".strip(".*")) for alias in aliases)
            case ast.Call(args=[argument, *_]) if called(node) in ("import_module", "__import__"):
                for name in source.values(argument) or [_known_package(argument) + _ANY]:
                    yield file.parent if name.startswith((".", _ANY)) else None, name.lstrip(".")


def _known_package(name: ast.expr) -> str:
    """The part of a computed name up to its last dot that is written out, as `voices.` is in `f"voices.{name}"`."""
    match name:
        case ast.Constant(value=str(text)):
            return text[: text.rfind(".") + 1]
        case ast.JoinedStr(values=[start, *_]) | ast.BinOp(left=start):
            return _known_package(start)
    return ""


def _module_files(folder: Path, name: str) -> Iterator[Path]:
    """The files that importing this name runs: its own, and those of the packages on the way."""
    for part in itertools.takewhile(str.isidentifier, name.split(".")):
        yield from filter(os.path.isfile, [folder / f"{part}.py", folder / part / "__init__.py"])
        if not os.path.isdir(folder := folder / part):  # noqa: PTH112
            return
    if name.endswith(_ANY) and _is_own(folder):
        packages = (each.parent.rglob("*.py") for each in folder.glob("*/__init__.py"))
        files = itertools.chain(folder.glob("*.py"), *packages)
        yield from (file for file in files if not file.name.startswith(("test_", "conftest")))


def _added_to_search_path(source: Source) -> Iterator[str]:
    """The folders that the file adds to `sys.path`. For one that cannot be told, all within two levels of the file."""
    for node in source.nodes:
        match node:
            case (
                ast.Call(func=ast.Attribute(value=target), args=[*_, value])
                | ast.AugAssign(target=target, value=value)
                | ast.Assign(targets=[ast.Subscript(value=target)], value=value)
                | ast.Assign(targets=[target], value=value)
            ) if _is_sys_path(target) or (isinstance(node, ast.Call) and called(node) == "addsitedir"):
                nearby = (each for level in ("[!.]*/", "[!.]*/[!.]*/") for each in source.file.parent.glob(level))
                yield from source.values(value) or map(str, nearby)


def _is_sys_path(node: ast.expr) -> bool:
    return isinstance(node, ast.Attribute) and node.attr == "path" and ast.unparse(node.value).endswith("sys")
