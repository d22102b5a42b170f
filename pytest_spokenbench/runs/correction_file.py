"""The file of a team's corrections: one JSON object on each line."""

import contextlib
import fcntl
import json
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import Record, Signature
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.files.text import fold_keys, parse_row, peek, read_text, storable
from pytest_spokenbench.providers.secrets import redact
from pytest_spokenbench.runs.reply_keys import Exchange, context_of, key_of

DEFAULT_NAME = "spokenbench-corrections.jsonl"
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_OTHER_SCALES_UP_TO = 10
_REPLY_NUMBERS = re.compile(r"(?:#\d+)?(?: again \d+)?$")
"""The end of the id of a repeat, and of a further reply that the gate asked for."""


class Correction(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """The score that a person gives to one reply to one sample."""

    sample: str
    """Its id, without a condition or a repeat."""
    score: float
    why: str = ""
    question: str = ""
    references: tuple[str, ...] = ()
    reply: str
    earlier: tuple[Exchange, ...] = ()
    """The turns before the last."""
    judge_score: float
    rubric: str = ""
    """Where one verdict made the whole score, its rubric, or the kind of a case's check."""
    hash: str
    """Of the sample's input and reference."""
    context: str = ""
    """A hash of what else the score rests on, such as tool calls."""
    key: str = ""
    """The reply's key, where a secret was taken out of the words from which it follows."""

    @classmethod
    def of(cls, record: Record, signature: Signature, score: float, why: str) -> "Correction":
        """The correction of a record that has its judge's score."""
        assert record.score is not None
        *earlier, last = map(Exchange.of, record.turns)
        return cls(
            sample=sample_name(record),
            score=score,
            why=why.strip(),
            question=last.question,
            references=last.references,
            reply=last.reply,
            earlier=tuple(earlier),
            judge_score=record.score,
            rubric=record.verdicts[0].label.partition(" ")[0] if len(record.verdicts) == 1 else "",
            hash=record.question_hash,
            context=context_of(record, signature),
        ).without_secrets()

    @property
    def exchanges(self) -> list[Exchange]:
        return [*self.earlier, Exchange(self.question, self.references, self.reply)]

    @property
    def reply_key(self) -> str:
        return self.key or key_of(self.exchanges, self.context)

    def without_secrets(self) -> "Correction":
        *earlier, last = (
            Exchange(_safe(each.question), tuple(map(_safe, each.references)), _safe(each.reply))
            for each in self.exchanges
        )
        safe = replace(self, why=_safe(self.why), earlier=tuple(earlier), **msgspec.structs.asdict(last))
        return safe if safe.exchanges == self.exchanges else replace(safe, key=self.reply_key)


def sample_name(record: Record) -> str:
    """The record's id without its condition and repeat, and in a user's own test, without its number."""
    name = _REPLY_NUMBERS.sub("", record.id)
    if record.made_by_tests:
        return replace(record, id=name).test_id
    _, at, condition = record.dataset.partition("@")
    return name.removesuffix(at + condition)


def require_scale(score: float, place: str) -> None:
    """Raises InputError for a score that is out of range, or that looks like a share, a grade or a yes."""
    if not (score == 0 or _OTHER_SCALES_UP_TO < score <= 100):
        doubt = f", and {score:g} looks like another scale's" if 0 < score <= _OTHER_SCALES_UP_TO else ""
        raise InputError(f"{place}: scores run from 0 to 100{doubt}. A right reply gets 100, and a wrong one 0.")


def holds_corrections(path: Path) -> bool:
    """Whether a file of labels is one of corrections. A fault in it is left for its reader to name."""
    return path.is_file() and '"judge_score"' in peek(path, 1 << 20).lower()


def read_corrections(path: Path) -> dict[int, Correction]:
    """The corrections by their line. Of several for one reply, the last counts. Raises InputError."""
    latest = {}
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        if line.startswith(_CONFLICT_MARKS):
            raise InputError(
                f"{path}:{number}: is the mark of a merge conflict. Delete the marks, and keep the lines of both sides."
            )
        if line:
            found = _correction(parse_row(line, path, number), f"{path}:{number}")
            latest[found.sample, found.hash, found.reply_key] = number, found
    return dict(sorted(latest.values(), key=lambda entry: entry[0]))


def add_correction(path: Path, correction: Correction) -> None:
    """Adds a line, in the file's own encoding and line ends. Commands that run at once take turns."""
    path = path.resolve()
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        with contextlib.suppress(OSError):  # Some network disks cannot lock.
            fcntl.flock(folder, fcntl.LOCK_EX)
        data = path.read_bytes() if path.exists() and read_corrections(path) else b""
        encoding = json.detect_encoding(data)
        text = data.decode(encoding)
        end = "\r\n" if "\r\n" in text else "\n"
        text += end if text and not text.endswith(("\n", "\r")) else ""
        write_atomically(path, (text + _line(correction) + end).encode(encoding))
    finally:
        os.close(folder)


def write_corrections(path: Path, corrections: Iterable[Correction]) -> None:
    write_atomically(path, "".join(f"{_line(each)}\n" for each in corrections).encode())


def _correction(row: dict[str, Any], place: str) -> Correction:
    try:
        found = msgspec.convert(fold_keys(row), Correction, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(f"{place}: {error}. Fix the line, or delete it and run spokenbench correct again.") from error
    require_scale(found.score, place)
    found = replace(found, sample=found.sample.strip(), hash=found.hash.strip(), context=found.context.strip())
    return found.without_secrets()


def _line(correction: Correction) -> str:
    return msgspec.json.format(msgspec.json.encode(correction), indent=0).decode()


def _safe(text: str) -> str:
    return redact(storable(text))
