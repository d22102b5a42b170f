"""Compares the change in a world's state with the change that a case states."""

import json
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.responses import StateChange
from pytest_spokenbench.world.matching import ANY, IGNORED, NULL, TRUTH_VALUES, is_as_stated, is_list

_MAX_STORED_CHARS = 1 << 20
_UNSTATED: Any = object()
ABSENT: Any = object()
"""The value of a key that is not there."""


class Finding(NamedTuple):
    """One value that the case states, or one that changed although the case does not state it."""

    path: tuple[str, ...]
    before: Any
    after: Any
    stated: Any = _UNSTATED

    @property
    def place(self) -> str:
        return ".".join(self.path)

    @property
    def is_stated(self) -> bool:
        return self.stated is not _UNSTATED

    @property
    def has_changed(self) -> bool:
        return _differ(self.before, self.after)

    @property
    def holds(self) -> bool:
        """Whether the value is as stated. A `null` is also met by a key that is gone, and ANY only by a change."""
        if not self.is_stated or (self.stated == ANY and not self.has_changed):
            return False
        if self.after is ABSENT:
            return bool(self.stated == NULL)
        if isinstance(self.before, bool) and str(self.stated).lower() in TRUTH_VALUES:
            return self.after is TRUTH_VALUES[self.stated.lower()]  # The text "false" would count as true.
        return is_as_stated(self.stated, self.after)


def findings(stated: dict[str, Any], change: StateChange) -> list[Finding]:
    """Every stated value, and every other one that changed."""
    return list(_within((), stated, change.before, change.after))


def demands_a_change(stated: dict[str, Any]) -> bool:
    """Whether it states anything but values that are ignored."""
    return bool(list(_within((), stated, {}, {})))


def why_untestable(stated: dict[str, Any], before: dict[str, Any]) -> str:
    """Why the state that a world has before a call cannot show whether the stated change is made, or ""."""
    if unknown := [name for name in stated if name not in before]:
        return f"`state` names {unknown[0]}, and the world has only {', '.join(before)}. Correct the case"
    idle = findings(stated, StateChange(before, before))
    if idle and all(each.holds for each in idle):
        return (
            "the world is as `state` says before the call begins, so an agent that does nothing would pass. "
            "State only what changes, and have the world reset its server if it has one"
        )
    if place := next(_vain_removals((), stated, before), ""):
        return f"`state` removes {place}, which the world does not have. Correct the case, and state only what changes"
    return ""


def state_change(stated: dict[str, Any], before: dict[str, Any], after: dict[str, Any]) -> StateChange:
    """The two states without the entries that neither changed nor are stated. Raises Unscored if that is too much."""
    change = StateChange(*_pruned(stated, before, after))
    if len(json.dumps([change.before, change.after])) > _MAX_STORED_CHARS:
        raise Unscored(f"what changed in the world is over the limit of {_MAX_STORED_CHARS:,} characters")
    return change


def as_text(value: Any, limit: int = 120) -> str:
    return "nothing" if value is ABSENT else one_line(json.dumps(value, ensure_ascii=False), limit)


def _vain_removals(path: tuple[str, ...], stated: dict[str, Any], before: Any) -> Iterator[str]:
    """The places that the world lacks, and of which the case states only that something in them is gone."""
    old = _entries(before)
    for key, inner in stated.items():
        if key not in old:
            idle = list(_compared((), inner, ABSENT, ABSENT))
            if idle and all(each.holds for each in idle):
                yield ".".join((*path, key))
        elif _has_parts(inner):
            yield from _vain_removals((*path, key), inner, old[key])


def _within(path: tuple[str, ...], stated: dict[str, Any], before: Any, after: Any) -> Iterator[Finding]:
    """The findings in a mapping, or in a list whose entries are named by the places that they had before."""
    old = _entries(before)
    if before is not ABSENT and before is not None and type(before) is not type(after):
        yield Finding(path, before, after)
    readings = [_entries(after)]
    if isinstance(after, list) and (gone := {key for key in old if stated.get(key) == NULL}):
        # If the entries were taken out, those behind them have moved up.
        places = (place for place in map(str, count()) if place not in gone)
        readings.append(dict(zip(places, after, strict=False)))
    found = [list(_among(path, stated, old, new)) for new in readings]
    yield from min(found, key=lambda reading: sum(not each.holds for each in reading))


def _among(
    path: tuple[str, ...], stated: dict[str, Any], old: dict[str, Any], new: dict[str, Any]
) -> Iterator[Finding]:
    named = {key: key for key in stated}
    if ANY in stated:
        added = [key for key in new if key not in old and key not in stated]
        fitting = (key for key in added if all(each.holds for each in _compared((), stated[ANY], ABSENT, new[key])))
        named[ANY] = next(fitting, added[0] if added else ANY)
    for key, found in named.items():
        if key == ANY and found not in new:
            yield Finding((*path, key), ABSENT, ABSENT, stated[key])
        else:
            yield from _compared((*path, key), stated[key], old.get(found, ABSENT), new.get(found, ABSENT))
    for key in old | new:
        if key not in named.values():
            yield from _differences((*path, key), old.get(key, ABSENT), new.get(key, ABSENT))


def _compared(path: tuple[str, ...], stated: Any, before: Any, after: Any) -> Iterator[Finding]:
    if _has_parts(stated):
        yield from _within(path, stated, before, after)
    elif stated != IGNORED:
        yield Finding(path, before, after, stated)


def _differences(path: tuple[str, ...], before: Any, after: Any) -> Iterator[Finding]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences((*path, key), before.get(key, ABSENT), after.get(key, ABSENT))
    elif _differ(before, after):
        yield Finding(path, before, after)


def _differ(one: Any, other: Any) -> bool:
    """Whether two values differ. Python takes true for 1, and this does not."""
    if one != other:
        return True
    if isinstance(one, dict):
        return any(_differ(each, other[key]) for key, each in one.items())
    if isinstance(one, list):
        return any(map(_differ, one, other))
    return isinstance(one, bool) != isinstance(other, bool)


def _pruned(stated: Any, before: Any, after: Any) -> tuple[Any, Any]:
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return before, after
    old, new = {}, {}
    for key in before | after:
        inner = stated.get(key, _UNSTATED)
        pair = before.get(key, ABSENT), after.get(key, ABSENT)
        if inner is _UNSTATED and not _differ(*pair):
            continue
        if inner is _UNSTATED or _has_parts(inner):
            pair = _pruned({} if inner is _UNSTATED else inner, *pair)
        if key in before:
            old[key] = pair[0]
        if key in after:
            new[key] = pair[1]
    return old, new


def _has_parts(stated: Any) -> bool:
    """Whether it names parts of a value, rather than giving the whole value. An empty mapping is a whole value."""
    return isinstance(stated, dict) and bool(stated) and not is_list(stated)


def _entries(value: Any) -> dict[str, Any]:
    if isinstance(value, list):
        return {str(place): each for place, each in enumerate(value)}
    return value if isinstance(value, dict) else {}
