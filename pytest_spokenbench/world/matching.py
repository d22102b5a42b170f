"""Compares a value as it was typed in a suite with a JSON value: a tool's argument, or a part of a world's state."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, time
from decimal import Decimal, InvalidOperation
from typing import Any

from pytest_spokenbench.text.normalise import tidy

IN_ORDER = "in_order"
"""The one key of a mapping around a list whose order counts."""
ANY_ORDER = "any_order"
"""The one key of a mapping around a list in a world's state whose order does not count."""
ANY = "<any>"
"""In a world's state, it stands for any new value, or for the key of one new entry."""
IGNORED = "<ignored>"
"""In a world's state, it stands for a value that may change or not."""
NULL = "null"
TRUTH_VALUES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def agrees(typed: Any, given: Any) -> bool:
    """Whether a tool's argument matches the typed value, which has only texts. Each is read as the type that was given.

    A given mapping may have further keys, and a list may be in any order.
    """
    if _wraps(typed, IN_ORDER) and isinstance(given, list):
        return len(typed[IN_ORDER]) == len(given) and all(map(agrees, typed[IN_ORDER], given))
    if isinstance(typed, dict):
        return isinstance(given, dict) and all(key in given and agrees(typed[key], given[key]) for key in typed)
    if isinstance(typed, list):
        return isinstance(given, list) and len(typed) == len(given) and not unpaired(typed, given, agrees)[0]
    if isinstance(given, str):
        return tidy(typed).casefold().split() == tidy(given).casefold().split()
    if isinstance(given, bool) or given is None:
        return bool(typed.lower() == json.dumps(given))
    try:
        # A code such as 0123 is not the number 123.
        is_code = typed[:1] == "0" and typed[1:2].isdigit()
        return isinstance(given, int | float) and not is_code and Decimal(typed) == Decimal(str(given))
    except InvalidOperation:
        return False


def is_as_stated(typed: Any, given: Any) -> bool:
    """Whether a part of a world's state is the typed value as a whole, with no further key and each list in order."""
    if typed == IGNORED:
        return True
    if typed == ANY:
        return given not in (None, "")
    if is_list(typed):
        entries = typed if isinstance(typed, list) else next(iter(typed.values()))
        if not isinstance(given, list) or len(entries) != len(given):
            return False
        if _wraps(typed, ANY_ORDER):
            return not unpaired(entries, given, is_as_stated)[0]
        return all(map(is_as_stated, entries, given))
    if isinstance(typed, dict):
        has_its_keys = isinstance(given, dict) and given.keys() == typed.keys()
        return has_its_keys and all(is_as_stated(typed[key], given[key]) for key in typed)
    if typed == NULL or given is None:
        return typed == NULL and given is None
    if isinstance(given, bool):
        return TRUTH_VALUES.get(typed.lower()) is given
    return agrees(typed, given) or _is_same_time(typed, given)


def is_list(typed: Any) -> bool:
    """Whether it is a list, bare or in a mapping that says whether its order counts."""
    return isinstance(typed, list) or _wraps(typed, IN_ORDER) or _wraps(typed, ANY_ORDER)


def _wraps(typed: Any, key: str) -> bool:
    return isinstance(typed, dict) and typed.keys() == {key} and isinstance(typed[key], list)


def _is_same_time(typed: str, given: Any) -> bool:
    """Whether both are ISO forms of one time, as 14:00 and 14:00:00 are."""
    if isinstance(given, str) and ":" in typed and ":" in given:
        for kind in (time, datetime):
            with suppress(ValueError):
                return kind.fromisoformat(typed) == kind.fromisoformat(given)
    return False


def sorted_lists(typed: Any) -> Any:
    """A typed argument, with each list whose order means nothing in one fixed order."""
    if _wraps(typed, IN_ORDER):
        return {IN_ORDER: list(map(sorted_lists, typed[IN_ORDER]))}
    if isinstance(typed, dict):
        return {key: sorted_lists(each) for key, each in typed.items()}
    if isinstance(typed, list):
        return sorted(map(sorted_lists, typed), key=lambda each: json.dumps(each, sort_keys=True))
    return typed


def unpaired(
    wanted: Sequence[Any], given: Sequence[Any], fits: Callable[[Any, Any], bool]
) -> tuple[list[Any], list[Any]]:
    """What a maximum bipartite matching leaves of each side. The first fit may be the only one of a later entry."""
    if not (wanted and given):
        return list(wanted), list(given)
    from scipy.optimize import linear_sum_assignment

    table = [[fits(one, other) for other in given] for one in wanted]
    best = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    pairs = {row: column for row, column in best if table[row][column]}
    return (
        [each for row, each in enumerate(wanted) if row not in pairs],
        [each for column, each in enumerate(given) if column not in pairs.values()],
    )
