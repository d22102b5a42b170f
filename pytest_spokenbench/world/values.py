"""Reads a user's objects as JSON values: a world's state, and the results of tools."""

import datetime
import inspect
import json
import math
import sys
from collections import deque
from collections.abc import Mapping, Set, ValuesView
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from functools import cached_property
from pathlib import PurePath
from types import MemberDescriptorType, SimpleNamespace
from typing import Any
from uuid import UUID

from pytest_spokenbench.files.text import storable

_MAX_DEPTH = 32
_LIBRARIES = {*sys.stdlib_module_names, "msgspec", "pydantic"}
"""What a class inherits from these is neither a tool nor state."""


class Unreadable(Exception):
    """A value cannot be written as JSON, so a change in it could not be seen."""


def members(kind: type) -> dict[str, Any]:
    """The public members that the user's own code gives a class, as they stand in it."""
    own = (each for each in reversed(kind.__mro__) if each.__module__.partition(".")[0] not in _LIBRARIES)
    found = {name: member for each in own for name, member in vars(each).items() if not name.startswith("_")}
    return {name: member for name, member in found.items() if name != "model_config"}


def is_method(member: Any) -> bool:
    """Whether a class's member is a method, however it is decorated."""
    return not inspect.isclass(member) and (callable(member) or isinstance(member, classmethod))


def is_cached(member: Any) -> bool:
    """Whether a class's member is a property that keeps its first value."""
    return isinstance(member, cached_property) or hasattr(getattr(member, "fget", None), "cache_clear")


def attributes(owner: Any) -> dict[str, Any]:
    """An object's public attributes and properties."""
    found = {name: value for name, value in getattr(owner, "__dict__", {}).items() if not name.startswith("_")}
    for name, member in members(type(owner)).items():
        if isinstance(member, MemberDescriptorType):
            found[name] = getattr(owner, name, None)
        elif isinstance(member, cached_property):
            # To fill the cache would hide every later change.
            found[name] = found[name] if name in found else member.func(owner)
        elif isinstance(member, property) or not (is_method(member) or inspect.isclass(member)):
            found[name] = getattr(owner, name)
    return found


def as_json(value: Any, path: tuple[str, ...]) -> Any:
    """A copy of the value that JSON can hold. Raises Unreadable, which names the part by its `path`."""
    if len(path) > _MAX_DEPTH:
        raise Unreadable(f"{'.'.join(path[:4])} is nested too deeply, or refers to itself")
    if isinstance(value, Enum):
        return as_json(value.value, path)
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, float | Decimal | Fraction):
        return float(value) if math.isfinite(value) else str(value)
    if isinstance(value, str | UUID | PurePath | datetime.timedelta):
        return storable(str(value))
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return _mapping(value, path)
    if isinstance(value, list | tuple | deque | Set | ValuesView):
        entries = [as_json(each, (*path, str(place))) for place, each in enumerate(value)]
        return sorted(entries, key=json.dumps) if isinstance(value, set | frozenset) else entries
    if hasattr(value, "tolist"):
        return as_json(value.tolist(), path)
    is_users = isinstance(value, SimpleNamespace) or type(value).__module__.partition(".")[0] not in _LIBRARIES
    if is_users and (found := attributes(value)):
        return _mapping(found, path)
    raise Unreadable(f"{'.'.join(path)} is a {type(value).__name__}, which JSON cannot hold")


def _mapping(value: Mapping[Any, Any], path: tuple[str, ...]) -> dict[str, Any]:
    found = {}
    for key, each in value.items():
        name = written if isinstance(written := as_json(key, path), str) else json.dumps(written)
        if name in found:
            raise Unreadable(f"{'.'.join(path)} has two keys that are both written {name}")
        found[name] = as_json(each, (*path, name))
    return found
