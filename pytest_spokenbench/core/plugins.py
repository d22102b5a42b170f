"""Finds the metrics, benchmarks, judges and transcribers of other packages."""

import importlib
import inspect
import re
import sys
import traceback
from asyncio import CancelledError
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, TypeVar

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.versions import note_origin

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
    if spec.startswith("local+"):
        return f"local+{located(spec.removeprefix('local+'), folder)}"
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
        with users_code():
            found = getattr(imported := _import(module), attribute)
            if isinstance(found, type) and issubclass(found, expected):
                found = found()
            else:
                note_origin(found, imported.__name__, attribute)
    except Exception as error:
        package = points[spec].dist if spec in points else None
        fix = f" Repair or uninstall the package {package.name}." if package else ""
        raise InputError(f"The {kind} {spec} cannot be loaded.{fix}\n{user_traceback(error)}") from error
    if not isinstance(found, expected):
        fix = "Decorate the function with @metric(...)" if kind == "metric" else f"Subclass {expected.__name__}"
        raise InputError(f"{spec} is not a {kind}. {fix}, from pytest_spokenbench.")
    return found


def is_reference(spec: str) -> bool:
    """Whether it has the form `module:attribute` or `file.py:attribute`."""
    return bool(_REFERENCE.fullmatch(spec))


def import_reference(spec: str) -> tuple[ModuleType, Any]:
    """The module and the attribute that `module:attribute` names. Raises whatever the import does."""
    module, _, attribute = spec.rpartition(":")
    imported = _import(module)
    return imported, getattr(imported, attribute)


@contextmanager
def users_code() -> Iterator[None]:
    """Turns whatever a user's code raises, such as `pytest.skip` or `sys.exit`, into an error that is handled.

    asyncio would otherwise lose the task, end the whole process, or for StopIteration never deliver it.
    """
    try:
        yield
    except BaseException as error:
        is_ordinary = isinstance(error, Exception) and not isinstance(error, StopIteration)
        if is_ordinary or isinstance(error, CancelledError | KeyboardInterrupt | GeneratorExit):
            raise
        raise RuntimeError(f"it raised {type(error).__name__}: {error}").with_traceback(error.__traceback__) from None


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
