"""Imports an adapter, calls its loader, and reads what the model declares."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.models.contract import Message, Reply
from pytest_spokenbench.models.host.messages import LoadRequest

_KINDS = ("text", "audio", "image", "video", "keys")
_SERVED = "pytest_spokenbench.models.builtin._served"


def import_loader(adapter: dict[str, str | None]) -> Any:
    """Import the adapter and return its `load`, or an equivalent if it follows URO-Bench's template."""
    if adapter["folder"]:
        sys.path.insert(0, adapter["folder"])
    file = adapter["file"]
    module = _import_file(Path(file)) if file else importlib.import_module(str(adapter["module"]))
    if adapter["attribute"]:
        return getattr(module, adapter["attribute"])
    if callable(getattr(module, "load_sdm", None)) and callable(getattr(module, "respond", None)):
        return _template_loader(module)
    if not callable(getattr(module, "load", None)):
        raise InputError(
            f"{module.__file__}: has no function `load`. Define load(checkpoint=None, **options), which returns the "
            "model; `spokenbench init` writes an example."
        )
    return module.load


def bind_arguments(loader: Callable[..., Any], request: LoadRequest) -> inspect.BoundArguments:
    """Match the checkpoint and options to the loader's parameters. Raises InputError for any that do not fit."""
    signature = inspect.signature(loader)
    given: dict[str, str | None] = dict(request["options"])
    checkpoint = signature.parameters.get("checkpoint")
    if request["checkpoint"] is not None or (checkpoint and checkpoint.default is checkpoint.empty):
        given["checkpoint"] = request["checkpoint"]
    target = [] if request["adapter"]["target"] is None else [request["adapter"]["target"]]
    parameters = list(signature.parameters.values())[len(target) :]
    names = [each.name for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    if not any(each.kind is each.VAR_KEYWORD for each in parameters):
        for name in given:
            if name not in names:
                typed = "--checkpoint" if name == "checkpoint" else f"the option {name!r}"
                takes = ", ".join(names) or "nothing"
                raise InputError(f"The model's loader does not accept {typed}; it takes {takes}. Remove or rename it.")
    try:
        return signature.bind(*target, **given)
    except TypeError as error:
        raise InputError(f"The model's loader cannot be called: {error}. Pass --model-option=KEY=VALUE.") from None


def read_capabilities(model: Any) -> dict[str, Any]:
    """Read the attributes that the model declares. Raises InputError for one that makes no sense."""
    batched = callable(getattr(model, "respond_batch", None))
    responds = batched or callable(getattr(model, "respond", None))
    converses = callable(getattr(model, "converse", None))
    if not responds and not converses:
        raise InputError(f"`load` returned {type(model).__name__}. Return an object with respond(conversation).")
    inputs = _names(model, "inputs")
    if inputs and not set(inputs) <= set(_KINDS):
        raise InputError(f"The model declares inputs = {inputs}. Choose from {', '.join(_KINDS)}.")
    return {
        "languages": _names(model, "languages"),
        "inputs": inputs,
        "input_rate": _count(model, "input_rate"),
        "input_channels": _count(model, "input_channels"),
        "single_turn": _flag(model, "single_turn"),
        "text_only": _flag(model, "text_only"),
        "speaks_first": _is_declared(model, "speaks_first"),
        "real_time": _is_declared(model, "real_time"),
        "concurrency": _count(model, "concurrency"),
        "batch_size": (_count(model, "batch_size") or 8) if batched else None,
        "device": _device(model),
        "plain_options": _names(model, "plain_options") if getattr(model, "plain_options", None) else None,
        "responds": responds,
        "converses": converses,
        "served": any(each.__module__ == _SERVED for each in type(model).__mro__),
        "tools": takes_tools(model, "respond") or takes_tools(model, "respond_batch"),
    }


def takes_tools(model: Any, method: str) -> bool:
    """Whether the model declares `tools = True` and this method accepts them. It may have `tools` for its own ends."""
    try:
        if model.tools is not True:
            return False
        inspect.signature(getattr(model, method)).bind_partial([], tools=[])
    except Exception:
        return False
    return True


def _import_file(path: Path) -> Any:
    # A file named like a module already in use, such as `queue.py`, must not take that module's place.
    name = f"_adapter_{path.stem}" if path.stem in sys.modules or not path.stem.isidentifier() else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    assert spec.loader is not None
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


class _TemplateModel:
    """Wraps a module written to URO-Bench's template, which keeps its model in globals and replies with a file."""

    inputs = ("audio",)

    def __init__(self, module: Any) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        if name in ("languages", "input_rate", "input_channels", "single_turn", "text_only", "plain_options"):
            return getattr(self._module, name)
        raise AttributeError(name)

    def respond(self, conversation: Sequence[Message]) -> Iterator[Reply]:
        question = conversation[-1].audio
        with tempfile.TemporaryDirectory(dir=Path(str(question)).parent) as folder:
            output = Path(folder, "reply.wav")
            text = self._module.respond(question, str(output))
            yield Reply(audio=output if output.exists() else None, text=text)


def _template_loader(module: Any) -> Callable[..., Any]:
    def load(*args: Any, **options: Any) -> _TemplateModel:
        module.load_sdm(*args, **options)
        return _TemplateModel(module)

    load.__signature__ = inspect.signature(module.load_sdm)  # type: ignore[attr-defined]
    return load


def _names(model: Any, attribute: str) -> list[str] | None:
    value = getattr(model, attribute, None)
    if value is None:
        return None
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    if not isinstance(names, (list, tuple, set, frozenset)) or not names or not all(isinstance(n, str) for n in names):
        raise InputError(f"The model declares {attribute} = {value!r}. Give a list of strings, or leave it out.")
    return sorted(name.lower() for name in names)


def _count(model: Any, attribute: str) -> int | None:
    value = getattr(model, attribute, None)
    if value is not None and (not str(value).isdecimal() or int(value) < 1):
        raise InputError(f"The model declares {attribute} = {value!r}. Give a whole number above 0, or leave it out.")
    return None if value is None else int(value)


def _device(model: Any) -> str | None:
    """Where the model says that it runs. An adapter may have a `device` for its own ends, which must not stop it."""
    try:
        return None if model.device is None else str(model.device)[:40]
    except Exception:
        return None


def _is_declared(model: Any, attribute: str) -> bool:
    """Whether the attribute is True. An adapter may have one of that name for its own ends."""
    return getattr(model, attribute, None) is True


def _flag(model: Any, attribute: str) -> bool:
    value = getattr(model, attribute, None)
    if value not in (None, True, False):
        raise InputError(f"The model declares {attribute} = {value!r}. Give True or False.")
    return bool(value)
