"""The vote file, which has a line for each choice that a person made, and the battles that its votes stand for."""

import contextlib
import fcntl
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Literal

from msgspec import Struct

from pytest_spokenbench.arena.battles import Battle
from pytest_spokenbench.arena.pairs import Arena, Pair, PairKey
from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import FORMAT
from pytest_spokenbench.files.text import fold_keys, parse_row
from pytest_spokenbench.runs.folder import convert_stored
from pytest_spokenbench.runs.journal import Journal, complete_lines

Choice = Literal["a", "b", "tie"]
_LEADS = {"a": 1.0, "b": 0.0, "tie": 0.5}


class VotedSide(Struct, frozen=True):
    run: str
    replies: str
    """The fingerprint of the replies that the voter was given."""


class Vote(Struct, frozen=True, kw_only=True):
    """One line of the vote file. The format is released, so add fields with defaults and never change one."""

    format: int = FORMAT
    sample: str
    hash: str
    a: VotedSide
    """The side that was presented first."""
    b: VotedSide
    winner: Choice
    voter: str = ""
    time: str = ""
    """ISO 8601, in UTC."""
    id: str = ""
    """Random, and kept when the vote is changed. It keeps unnamed voters apart when their files are joined."""

    @property
    def subject(self) -> tuple[str, str, frozenset[VotedSide]]:
        """What was voted on, in whichever order it was presented."""
        return self.sample, self.hash, frozenset((self.a, self.b))


def read_votes(path: Path) -> list[Vote]:
    """Read each voter's last vote on each pair, in the order cast."""
    votes, last = [], 0
    for last, line in complete_lines(path):
        votes.append(convert_stored(fold_keys(parse_row(line.decode(), path, last)), Vote, f"{path}:{last}"))
    # A last line that is not JSON is dropped as half written, which someone's typing or another kind of file is not.
    lines = path.read_text("utf-8-sig", "replace").split("\n") if path.is_file() else []
    if len(lines) > last and (tail := lines[-1].strip(" \t\0")) and not _is_half_written(tail):
        raise InputError(
            f"{path}:{len(lines)}: not valid JSON. Fix that line, or give --vote-file another path if this is not a "
            "vote file."
        )
    return list({(vote.voter or vote.id, vote.subject): vote for vote in votes}.values())


def _is_half_written(line: str) -> bool:
    return '{"format"'.startswith(line[:9]) and line.count("{") > line.count("}")


class VoteFile:
    """A vote file that other servers add to, and that people edit, replace or delete, while it is in use."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.added: list[Vote] = []
        self.restored = 0
        """How many of the added votes had gone from the file, and were written again."""
        self._votes: list[Vote] = []
        self._content = b""

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other servers out of the file that is at the path now. Raises InputError if it cannot be used."""
        try:
            if self.path.exists() and not self.path.is_file():
                raise InputError(f"{self.path}: is not a regular file. Give --vote-file another path.")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                yield
        except (OSError, StopRun) as error:
            cause = error if isinstance(error, OSError) else error.__cause__
            why = getattr(cause, "strerror", cause)
            raise InputError(f"{self.path}: cannot be written ({why}). Check its disk and permissions.") from error

    def votes(self) -> list[Vote]:
        """The votes on disk, after writing again any that were added here and have gone. Needs the lock."""
        times = {(vote.id or vote.voter, vote.subject): vote.time for vote in self._read()}
        added = {(vote.id or vote.voter, vote.subject): vote for vote in self.added}
        # An edit to a vote's winner or voter leaves its id and time alone, and so stands.
        for vote in [vote for key, vote in added.items() if times.get(key, "") < vote.time]:
            self._append(vote)
            self.restored += 1
        return self._read()

    def add(self, vote: Vote) -> None:
        """Put a vote on disk. Needs the lock, and `votes` first, which refuses a file of any other kind."""
        self._append(vote)
        self.added.append(vote)

    def _read(self) -> list[Vote]:
        if (content := self.path.read_bytes()) != self._content:
            self._votes, self._content = read_votes(self.path), content
        return self._votes

    def _append(self, vote: Vote) -> None:
        with contextlib.closing(Journal(self.path, sync=True)) as journal:
            journal.append(vote)


def voted_battles(path: Path, arena: Arena) -> list[Battle]:
    """The battles in a vote file. Votes on other replies are left out, with a note in the arena."""
    if not (votes := read_votes(path)):
        raise InputError(f"{path}: there are no votes here. Check the path, or cast some with `spokenbench vote`.")
    pairs = {pair.key: pair for pair in arena.pairs}
    if not (battles := [battle for vote in votes if (battle := battle_of(vote, pairs))]):
        raise InputError(f"{path}: no vote is on these replies. Give the runs that were heard, under the same names.")
    if others := len(votes) - len(battles):
        arena.notes.append(f"Left out: {counted(others, 'vote')} on other runs, samples or replies.")
    return battles


def battle_of(vote: Vote, pairs: Mapping[PairKey, Pair]) -> Battle | None:
    """Convert a vote to a battle, or to None if it was cast on another sample or other replies."""
    first, second = sorted((vote.a, vote.b), key=lambda side: side.run)
    pair = pairs.get((vote.sample, first.run, second.run))
    if pair is None or pair.first.record.hash != vote.hash:
        return None
    if [side.fingerprint() for side in pair.sides] != [first.replies, second.replies]:
        return None
    lead, swapped = _LEADS[vote.winner], first is vote.b
    return Battle(pair, 1 - lead if swapped else lead, (lead,), swapped=swapped)
