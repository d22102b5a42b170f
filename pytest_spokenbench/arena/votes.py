"""The vote file: one line for each choice that a person made between two replies."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from pytest_spokenbench.arena.battles import Battle
from pytest_spokenbench.arena.pairs import Pair
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import FORMAT
from pytest_spokenbench.files.text import parse_row, read_text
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


def read_votes(path: Path) -> list[Vote]:
    """Read each voter's last vote on each pair, in the order cast."""
    rows = (parse_row(line.decode(), path, number) for number, line in complete_lines(path))
    votes = [convert_stored(row, Vote, f"{path}: vote {number}") for number, row in enumerate(rows, 1)]
    # Opening the journal would take someone else's one-line file for a half-written vote, and empty it.
    if not votes and path.exists() and not '{"format"'.startswith(read_text(path).strip()[:9]):
        raise InputError(f"{path}:1: not valid JSON, so this is not a vote file. Give --vote-file another path.")
    return list({(vote.voter, vote.sample, vote.hash, frozenset((vote.a, vote.b))): vote for vote in votes}.values())


def open_for_votes(path: Path) -> Journal:
    """Open the file for appending votes. Call `read_votes` first, which refuses a file of any other kind."""
    path.parent.mkdir(parents=True, exist_ok=True)
    return Journal(path, sync=True)


def battles_of(votes: Sequence[Vote], pairs: Sequence[Pair]) -> list[Battle]:
    """Convert votes to battles, leaving out those that were cast on other samples or replies."""
    by_key = {pair.key: pair for pair in pairs}
    battles = []
    for vote in votes:
        first, second = sorted((vote.a, vote.b), key=lambda side: side.run)
        pair = by_key.get((vote.sample, first.run, second.run))
        if pair is None or pair.first.record.hash != vote.hash:
            continue
        if [side.fingerprint() for side in pair.sides] == [first.replies, second.replies]:
            lead, swapped = _LEADS[vote.winner], first is vote.b
            battles.append(Battle(pair, 1 - lead if swapped else lead, (lead,), swapped=swapped))
    return battles
