"""Compares a value as it was typed in a suite with a JSON value: a tool's argument, or a part of a world's state."""

import json
from collections.abc import Callable, Sequence
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

from pytest_spokenbench.text.normalise import tidy

IN_ORDER = "in_order"
"""The one key of a mapping around a list whose order counts."""
ANY = "<any>"
"""In a world's state, it stands for any value, or for the key of one new entry."""


def agrees(typed: Any, given: Any, *, whole: bool = False) -> bool:
    """Whether the given value matches the typed one, which has only texts. Each is read as the type that was given.

    A given mapping may have further keys, unless it must match as a `whole`, in which ANY stands for any value.
    """
    inner = partial(agrees, whole=whole)
    if whole and typed == ANY:
        return True
    if is_ordered(typed) and isinstance(given, list):
        return len(typed[IN_ORDER]) == len(given) and all(map(inner, typed[IN_ORDER], given))
    if isinstance(typed, dict):
        if not isinstance(given, dict) or (whole and given.keys() != typed.keys()):
            return False
        return all(key in given and inner(typed[key], given[key]) for key in typed)
    if isinstance(typed, list):
        return isinstance(given, list) and len(typed) == len(given) and not unpaired(typed, given, inner)[0]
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


def is_ordered(typed: Any) -> bool:
    return isinstance(typed, dict) and typed.keys() == {IN_ORDER} and isinstance(typed[IN_ORDER], list)


def sorted_lists(typed: Any) -> Any:
    """A typed value, with each list whose order means nothing in one fixed order."""
    if is_ordered(typed):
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
