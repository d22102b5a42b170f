"""Reads the model's settings in runs that other releases stored, whose rules for keys were not today's."""

import re
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from pytest_spokenbench.core.records import ModelInfo, Record
from pytest_spokenbench.providers.masking import HASHED, comparable, hashed, masked_model, secrets_in, variable_hashes
from pytest_spokenbench.providers.secrets import (
    KEY_SHAPES,
    REDACTED,
    known_keys,
    not_words,
    without_keys,
    without_values,
)

T = TypeVar("T")

_TEXT_FIELDS = {"name", "notes", "text", "transcript", "reason", "failure", "log", "metric_errors", "details"}
"""Ids, hashes and paths stay as they are, or the run would no longer pair with others."""


def shown_model(stored: ModelInfo, version: str) -> ModelInfo:
    """A stored model as it may be passed on: whole, but for the keys that release 0.1 left in it."""
    if not _stored_keys(version):
        return stored
    suspects = secrets_in(stored).suspects
    plain = [name.lower() for name, text in stored.options.items() if not any(each in text for each in suspects)]
    return masked_model(stored, plain)


def restated(stored: ModelInfo, given: ModelInfo, now: ModelInfo) -> ModelInfo:
    """The stored model, with each setting that is still the `given` one in the form that it has in `now`.

    The same value may have been readable then and be a hash now, or the other way round.
    """
    if stored == now:
        return stored
    old, new, found = comparable(stored), comparable(given), secrets_in(given)

    def is_same(name: str) -> bool:
        text = without_keys(without_values(given.options[name], found.keys))
        forms = (text, without_values(text, found.suspects))
        return old.options[name] == new.options[name] or any(_fits(name, stored.options[name], each) for each in forms)

    options = {name: now.options[name] for name in stored.options if name in now.options and is_same(name)}
    env = {
        name: now.env[name]
        for name, value in stored.env.items()
        if name in now.env and value in variable_hashes(name, without_values(given.env[name], found.keys))
    }
    return replace(
        stored,
        spec=now.spec if old.spec == new.spec else stored.spec,
        checkpoint=now.checkpoint if old.checkpoint == new.checkpoint else stored.checkpoint,
        options=stored.options | options,
        env=stored.env | env,
    )


def _fits(name: str, stored: str, given: str) -> bool:
    """Whether a text in which single words are hashes, such as a prompt with a key in it, was made from this one."""
    between = HASHED.split(stored)
    if not (found := re.fullmatch(r"(\S+?)".join(map(re.escape, between)), given)):
        return False
    for before, digest, word in zip(between, HASHED.findall(stored), found.groups(), strict=False):
        parameter = re.search(r"[?&#]([^=&#?]*)=$", before)
        if not any(hashed(salt, word) == digest for salt in ([parameter[1]] if parameter else [name, ""])):
            return False
    return True


def _stored_keys(version: str) -> bool:
    return version.startswith("0.1.") or not version


class OldKeys:
    """The keys that a stored model was given, and that it may have echoed anywhere. False if there are none."""

    def __init__(self, stored: ModelInfo, version: str) -> None:
        keys = set().union(*secrets_in(stored)) if _stored_keys(version) else set()
        self._has_placeholder = REDACTED in repr(stored)
        """The key behind a placeholder can be told only by its shape, or by this process having it too."""
        self._keys = not_words(keys | (known_keys() if self._has_placeholder else set()))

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
