"""Removes the keys that an earlier release stored in a run, as that run is read."""

from typing import Any, TypeVar

import msgspec

from pytest_spokenbench.core.records import ModelInfo, Record
from pytest_spokenbench.providers.masking import masked_model
from pytest_spokenbench.providers.secrets import KEY_SHAPES, REDACTED, known_keys, not_words, without_values

T = TypeVar("T")

_TEXT_FIELDS = {"name", "notes", "text", "transcript", "reason", "failure", "log", "metric_errors", "details"}
"""Ids, hashes and paths stay as they are, or the run would no longer pair with others."""


class OldKeys:
    """The keys that a stored model was given, and that it may have echoed anywhere. False if there are none."""

    def __init__(self, stored: ModelInfo) -> None:
        found = masked_model(stored)[1]
        self._has_placeholder = REDACTED in repr(stored)
        """The key behind a placeholder can be told only by its shape, or by this process having it too."""
        self._keys = not_words(found.keys | found.suspects | (known_keys() if self._has_placeholder else set()))

    def __bool__(self) -> bool:
        return self._has_placeholder or bool(self._keys)

    def removed_from(self, entry: T) -> T:
        """A manifest, a record or a stored reply with the keys removed from its text."""
        if not self:
            return entry
        keys = self._keys
        if self._has_placeholder and isinstance(entry, Record):
            asked = " ".join(text for turn in entry.turns for text in (turn.question, *turn.references))
            written = " ".join(turn.text or "" for turn in entry.turns)
            keys = {key for key in (*keys, *KEY_SHAPES.findall(written)) if key not in asked}
        line = msgspec.json.encode(entry).decode()
        if without_values(line, keys) == line:
            return entry
        return msgspec.convert(_without(keys, msgspec.to_builtins(entry), is_text=False), type(entry))


def _without(keys: set[str], node: Any, *, is_text: bool) -> Any:
    if isinstance(node, dict):
        return {name: _without(keys, child, is_text=is_text or name in _TEXT_FIELDS) for name, child in node.items()}
    if isinstance(node, list | tuple):
        return [_without(keys, child, is_text=is_text) for child in node]
    return without_values(node, keys) if is_text and isinstance(node, str) else node
