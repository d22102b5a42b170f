"""Gives a page addresses for a run's audio, pictures and video, so that they travel with it."""

import os
import re
import secrets
from collections.abc import Callable
from pathlib import Path
from urllib.parse import quote

from msgspec.structs import replace

from pytest_spokenbench.core.records import Record, TurnRecord
from pytest_spokenbench.core.samples import MediaKind
from pytest_spokenbench.files.paths import link_or_copy
from pytest_spokenbench.report.html import faults
from pytest_spokenbench.world.changes import as_text, findings

_VALUE_CHARS = 2_000
MISSING = ""
"""The address of a file that a record names and the run folder no longer has."""

MediaAddress = Callable[[MediaKind, str], str]
"""From a kind and a path in a record, to what a page puts in `src`."""


def new_edition() -> str:
    """A name for one writing of a page. Each address has it, so that no cached file of an earlier one is used."""
    return secrets.token_hex(4)


def for_page(record: Record, address: MediaAddress) -> Record:
    """The record with addresses in place of paths, and without what no page shows.

    A world's state becomes the detail `changes`, which has the place and both values of each change, as text.
    The details `hear` and `leaks` say where the dialogue went wrong.
    """

    def shown(turn: TurnRecord) -> TurnRecord:
        inputs = tuple(replace(part, path=address(part.kind, part.path)) if part.path else part for part in turn.inputs)
        return replace(turn, inputs=inputs, said=None, audio=turn.audio and address("audio", turn.audio))

    details: dict[str, object] = {"hear": faults.turn_to_hear(record), "leaks": faults.leaks(record)}
    if record.ending and record.ending.state:
        found = findings({}, record.ending.state)
        details["changes"] = [
            (each.place, *(as_text(v, _VALUE_CHARS) for v in (each.before, each.after))) for each in found
        ]
    return replace(
        record,
        turns=tuple(map(shown, record.turns)),
        greeting=record.greeting and shown(record.greeting),
        ending=record.ending and replace(record.ending, state=None),
        details={name: value for name, value in details.items() if value or name == "changes"},
        hash="",
        item="",
    )


class LinkedMedia:
    """Addresses relative to the folder `page`. Given a `store`, files are hard-linked or else copied into it."""

    def __init__(self, find: Callable[[str], Path], page: Path, store: Path | None, edition: str) -> None:
        self._edition = edition
        self._find = find
        self._page = page.resolve()
        self._store = store and store.resolve() / edition
        self._addresses: dict[str, str] = {}

    @property
    def missing(self) -> int:
        return sum(address == MISSING for address in self._addresses.values())

    def __call__(self, _kind: MediaKind, relative: str) -> str:
        if relative not in self._addresses:
            self._addresses[relative] = self._place(self._find(relative))
        return self._addresses[relative]

    def _place(self, source: Path) -> str:
        if not source.is_file():
            return MISSING
        if not self._store:
            return f"{quote(os.path.relpath(source, self._page))}?{self._edition}"
        suffix = source.suffix.lower() if re.fullmatch(r"\.[A-Za-z0-9]{1,5}", source.suffix) else ""
        target = self._store / f"{len(self._addresses)}{suffix}"
        self._store.mkdir(parents=True, exist_ok=True)
        link_or_copy(source, target)
        return quote(os.path.relpath(target, self._page))
