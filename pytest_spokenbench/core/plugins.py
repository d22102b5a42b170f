"""Finds the metrics, benchmarks, judges and transcribers of other packages, and versions them by their code."""

import ast
import hashlib
import importlib
import inspect
import re
import sys
import traceback
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, TypeVar

from pytest_spokenbench.core.errors import InputError

T = TypeVar("T")
PluginKind = Literal["model", "metric", "benchmark", "judge", "transcriber"]
_REFERENCE = re.compile(
    r"(?!(?:anthropic|openai|gemini|funasr):)(?P<module>.+\.py|[^\W\d]\w*(?:\.\w+)*):(?P<attribute>[^\W\d]\w*)"
)
"""`module:attribute` or `file.py:attribute`, unless it starts with one of our own prefixes."""


def installed(kind: PluginKind) -> dict[str, EntryPoint]:
    """The entry points of the group `pytest_spokenbench.<kind>s`, by name."""
    found: dict[str, EntryPoint] = {}
    for point in sorted(entry_points(group=f"pytest_spokenbench.{kind}s"), key=lambda point: point.name):
        if (first := found.setdefault(point.name, point)).value != point.value:
            raise InputError(
                f"Two packages provide the {kind} {point.name}: {first.value} and {point.value}. Uninstall one."
            )
    return found


def is_plugin(kind: PluginKind, spec: str) -> bool:
    """Whether `spec` names an entry point, `file.py:attribute`, or `module:attribute` with a module that exists."""
    if not (found := _REFERENCE.fullmatch(located(spec, Path.cwd()))):
        return spec in installed(kind)
    return found["module"].endswith(".py") or find_spec(found["module"].partition(".")[0]) is not None


def located(spec: str, folder: Path) -> str:
    """`module:attribute` with the module's full path, if it lies in `folder`. Anything else stays as it is."""
    if not (found := _REFERENCE.fullmatch(spec)):
        return spec
    module = found["module"]
    stem = Path(module.removesuffix(".py")).expanduser() if module.endswith(".py") else Path(*module.split("."))
    for path in (folder / f"{stem}.py", folder / stem / "__init__.py"):
        if path.is_file():
            return f"{path}:{found['attribute']}"
    return spec


def resolve(kind: PluginKind, spec: str, expected: type[T]) -> T:
    """The object that `spec` names. A subclass of `expected` is called with no arguments to make one."""
    points = installed(kind)
    if spec in points:
        module, attribute = points[spec].module, points[spec].attr or ""
    elif reference := _REFERENCE.fullmatch(located(spec, Path.cwd())):
        module, attribute = reference["module"], reference["attribute"]
    else:
        choices = f", or one that is installed: {', '.join(points)}" if points else ""
        raise InputError(f"There is no {kind} {spec!r}. Give module:attribute{choices}.")
    try:
        found = getattr(_import(module), attribute)
        found = found() if isinstance(found, type) and issubclass(found, expected) else found
    except (Exception, SystemExit) as error:
        raise InputError(f"The {kind} {spec} cannot be loaded.\n{user_traceback(error)}") from error
    if not isinstance(found, expected):
        fix = "Decorate the function with @metric(...)" if kind == "metric" else f"Subclass {expected.__name__}"
        raise InputError(f"{spec} is not a {kind}. {fix}, from pytest_spokenbench.")
    return found


def user_traceback(error: BaseException) -> str:
    """The error's traceback without the frames of this package and of Python's own library."""
    report = traceback.TracebackException.from_exception(error)
    ours, library = str(Path(__file__).parents[1]), str(Path(inspect.__file__).parent)
    report.stack[:] = [
        frame
        for frame in report.stack
        if not frame.filename.startswith((f"{ours}/", "<frozen"))
        and (not frame.filename.startswith(library) or "site-packages" in frame.filename)
    ]
    return "".join(report.format()).strip()[-4000:]


def code_version(extension: Any, declared: object = "") -> str:
    """The version that a function or class declares, or else a hash of its code.

    The hash covers the definition and whatever it uses from its own file, directly or not. It leaves out comments,
    docstrings, layout and the `@metric(...)` line, none of which can change a result.
    """
    if declared:
        return str(declared)
    try:
        extension = inspect.unwrap(extension)
        statements = ast.parse(inspect.getsource(sys.modules[extension.__module__])).body
        name = extension.__qualname__.partition(".")[0]
    except (OSError, TypeError, KeyError, AttributeError) as error:
        raise InputError(f"The source of {extension!r} cannot be read, so give it a `version`.") from error
    definitions = [_definition(statement) for statement in statements]
    # A lambda has no name to be found by, so the whole file stands for it.
    wanted = {name} if name.isidentifier() else {each for defines, _, _ in definitions for each in defines}
    while more := {each for defines, uses, _ in definitions if defines & wanted for each in uses} - wanted:
        wanted |= more
    code = "\n".join(text for defines, _, text in definitions if defines & wanted)
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()[:8]


def _definition(statement: ast.stmt) -> tuple[set[str], set[str], str]:
    """The names that a top-level statement defines or changes, those that it uses, and its code in a standard form."""
    for node in ast.walk(statement):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            node.body = node.body[ast.get_docstring(node) is not None :]
            node.decorator_list = [each for each in node.decorator_list if not _is_metric_decorator(each)]
    uses = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        defines = {statement.name}
    elif isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        defines = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    else:
        defines = set() if ast.unparse(statement).startswith("if __name__") else uses
    return defines, uses, ast.unparse(statement)


def _is_metric_decorator(node: ast.expr) -> bool:
    return ast.unparse(node.func if isinstance(node, ast.Call) else node).rpartition(".")[2] == "metric"


def _import(module: str) -> Any:
    """Imports a module by name or by path. A path's folder goes last on `sys.path`, so that it hides nothing."""
    if not module.endswith(".py"):
        return importlib.import_module(module)
    path = Path(module).resolve(strict=True)
    folder, names = path.parent, [] if path.stem == "__init__" else [path.stem]
    while (folder / "__init__.py").is_file():
        folder, names = folder.parent, [folder.name, *names]
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    imported = importlib.import_module(".".join(names))
    if not imported.__file__ or Path(imported.__file__).resolve() != path:
        raise ImportError(f"{path} has the name of the installed module {imported.__name__}. Rename the file.")
    return imported
