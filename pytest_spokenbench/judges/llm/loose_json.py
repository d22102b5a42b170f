"""Parses JSON objects as language models write them: fenced, amid prose, with comments or trailing commas."""

import json
import re
from typing import Any


class UnreadableVerdict(Exception):
    """A judge's answer holds no single clear verdict. The message says what is wrong with it."""


_START = re.compile(r'\{\s*(?:"|//|/\*)')
_STRING = r'"(?:[^"\\]|\\.)*+(?:"|\Z)'
_TOKEN = re.compile(_STRING + r"|//[^\n]*|/\*.*?(?:\*/|\Z)|[{}]", re.S)
_STRING_OR_LAST_COMMA = re.compile(rf"({_STRING})|,(?=\s*[}}\]])", re.S)


def split_objects(text: str) -> tuple[list[dict[str, Any]], str]:
    """Split a text into its outermost JSON objects, with their keys in lower case, and the prose around them.

    An object with no `reason` in the middle of a sentence is a quotation, and is in neither. Nothing is completed:
    an object that is cut short or malformed makes the whole text Unreadable.
    """
    objects, prose, position = [], [], 0
    while start := _START.search(text, position):
        prose.append(text[position : start.start()])
        source, position = _without_comments(text, start.start())
        try:
            value = json.loads(_STRING_OR_LAST_COMMA.sub(r"\1", source), strict=False, object_pairs_hook=_folded)
        except (ValueError, RecursionError):
            raise UnreadableVerdict("its JSON is malformed") from None
        if "reason" in value or not text[position:].partition("\n")[0].strip("` \t\r"):
            objects.append(value)
    return objects, "\n".join([*prose, text[position:]])


def _without_comments(text: str, start: int) -> tuple[str, int]:
    """Return the object that opens at `start`, without its comments, and the position of its end."""
    kept, depth, position = [], 0, start
    for token in _TOKEN.finditer(text, start):
        kept.append(text[position : token.start() if token[0][0] == "/" else token.end()])
        position = token.end()
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return "".join(kept), position
    raise UnreadableVerdict("its JSON is cut short")


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    folded: dict[str, Any] = {}
    for key, value in pairs:
        if folded.setdefault(key.strip().lower(), value) != value:
            raise UnreadableVerdict("it gives two values for one field")
    return folded
