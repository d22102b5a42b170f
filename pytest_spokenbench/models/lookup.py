"""Finds the adapter that `--model` names, without importing it."""

from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.plugins import installed
from pytest_spokenbench.core.settings import OBJECT, ModelSettings

REPLAY = "replay:"
SERVED = {"openai:": "openai", "openai-realtime:": "openai", "openai-live:": "openai", "gemini:": "gemini"}
"""The prefixes of the built-in models that run behind an API, each with its provider."""
DIALLED = ("twilio:", "websocket:")
"""The prefixes of the built-in models that are an agent at the URL which follows."""
_BUILT_IN = {
    "cascade": "cascade",
    "parrot": "parrot",
    "openai:": "openai_chat",
    "openai-realtime:": "openai_realtime",
    "openai-live:": "openai_live",
    "gemini:": "gemini",
    "hf:": "hf",
    "twilio:": "twilio",
    "websocket:": "websocket",
}


class Adapter(Struct, frozen=True):
    """How the host imports an adapter: by `file` if there is one, else by `module`."""

    module: str | None = None
    file: str | None = None
    folder: str | None = None
    """Goes first on `sys.path`."""
    attribute: str | None = None
    target: str | None = None
    """The ID of a built-in such as `openai:ID`."""
    source: str | None = None
    """The file or package whose content is the adapter's version."""


def find_adapter(settings: ModelSettings) -> Adapter:
    """Looks for a built-in, a file, an entry point and a module in the working folder, in that order."""
    spec = settings.spec
    if spec.startswith(OBJECT):
        return Adapter()
    name, colon, target = spec.partition(":")
    if name + colon in _BUILT_IN and (target or not colon):
        module = _BUILT_IN[name + colon]
        source = Path(__file__).with_name("builtin") / f"{module}.py"
        if settings.cwd and target and Path(target).exists():
            target = str(Path(target).absolute())
        return Adapter(f"{__package__}.builtin.{module}", target=target or None, source=str(source))
    if f"{name}:" in (*_BUILT_IN, REPLAY) and (colon or not _in_folder(spec, Path.cwd())):
        what = "wss://example.com/media" if f"{name}:" in DIALLED else "NAME"
        raise InputError(f"--model={spec} needs what to run after a colon, as in --model={name}:{what}.")
    if name in ("ws", "wss") and colon:
        raise InputError("--model needs the agent's protocol before its address: twilio:URL or websocket:URL.")
    folders = [Path.cwd(), *([Path(settings.cwd)] if settings.cwd else [])]
    if spec.endswith(".py"):
        for path in (folder / Path(spec).expanduser() for folder in folders):
            if path.is_file():
                return Adapter(file=str(path), folder=str(path.parent), source=str(path))
        raise InputError(f"--model={spec}: there is no such file in {Path.cwd()}. Check the path.")
    if point := installed("model").get(spec):
        return Adapter(point.module, attribute=point.attr, source=_installed_source(point.module))
    for folder in folders:
        if found := _in_folder(spec, folder):
            return found
    if settings.python and all(part.isidentifier() for part in spec.split(".")):
        return Adapter(spec)
    known = [name + "ID" * name.endswith(":") for name in _BUILT_IN if name not in DIALLED]
    known += [f"{name}URL" for name in DIALLED]
    known += [f"{REPLAY}PATH", *installed("model")]
    raise InputError(
        f"--model={spec}: there is no {spec}.py in {Path.cwd()}. Give a module in that folder, the path of a .py "
        f"file, or one of {', '.join(known)}. `spokenbench init` writes an example adapter."
    )


def _in_folder(spec: str, folder: Path) -> Adapter | None:
    parts = spec.split(".")
    if not all(parts) or "/" in spec:
        return None
    package = folder.joinpath(*parts)
    if (package / "__init__.py").is_file():
        return Adapter(spec, folder=str(folder), source=str(package))
    if (file := package.with_suffix(".py")).is_file():
        return Adapter(spec, file=str(file) if len(parts) == 1 else None, folder=str(folder), source=str(file))
    return None


def _installed_source(module: str) -> str | None:
    top, *rest = module.split(".")
    found = find_spec(top)
    if found is None or found.origin is None or not rest:
        return found.origin if found else None
    adapter = _in_folder(".".join(rest), Path(found.origin).parent)
    return adapter.source if adapter else None
