"""Removes the keys that an earlier release stored in a run, as that run is read."""

from collections.abc import Collection
from typing import Any, TypeVar

import msgspec

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.providers.masking import masked_model
from pytest_spokenbench.providers.secrets import not_words, without_values

T = TypeVar("T")

_TEXT_FIELDS = {"name", "notes", "text", "transcript", "reason", "failure", "log", "metric_errors", "details"}
"""Ids, hashes and paths stay as they are, or the run would no longer pair with others."""


def old_keys(stored: ModelInfo) -> set[str]:
    """The keys that stand unmasked in a stored manifest. The model may have echoed them anywhere."""
    found = masked_model(stored)[1]
    return not_words(found.keys | found.suspects)


def without_old_keys(entry: T, keys: Collection[str]) -> T:
    """A manifest, a record or a stored reply with these keys removed from its text."""

    def cleaned(node: Any, is_text: bool) -> Any:
        if isinstance(node, dict):
            return {name: cleaned(child, is_text or name in _TEXT_FIELDS) for name, child in node.items()}
        if isinstance(node, list | tuple):
            return [cleaned(child, is_text) for child in node]
        return without_values(node, keys) if is_text and isinstance(node, str) else node

    return msgspec.convert(cleaned(msgspec.to_builtins(entry), False), type(entry)) if keys else entry
