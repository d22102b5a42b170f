"""People's votes: the vote file, with a line for each choice, and the blind listening test that fills it."""

import secrets
import sys
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from pytest_spokenbench import audio
from pytest_spokenbench.arena.battles import Battle
from pytest_spokenbench.arena.pairs import Arena, Pair
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted
from pytest_spokenbench.core.records import FORMAT
from pytest_spokenbench.files.text import parse_row, read_text
from pytest_spokenbench.measure.delivery import levelled
from pytest_spokenbench.runs.folder import convert_stored
from pytest_spokenbench.runs.journal import Journal, complete_lines

Choice = Literal["a", "b", "tie"]
_LEADS = {"a": 1.0, "b": 0.0, "tie": 0.5}
_MOST_NAMED = 5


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


def voted_battles(path: Path, arena: Arena) -> list[Battle]:
    """The battles in a vote file. Votes on other replies are left out, with a note in the arena."""
    if not (votes := read_votes(path)):
        raise InputError(f"{path}: there are no votes here. Check the path, or cast some with `spokenbench vote`.")
    if not (battles := _battles_of(votes, arena.pairs)):
        raise InputError(f"{path}: no vote is on these replies. Give the runs that were heard, under the same names.")
    if others := len(votes) - len(battles):
        arena.notes.append(f"Left out: {counted(others, 'vote')} on other runs, samples or replies.")
    return battles


def _battles_of(votes: Sequence[Vote], pairs: Sequence[Pair]) -> list[Battle]:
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


@dataclass
class Ballot:
    """A pair as it is presented. Its names are random, so they tell nothing of a run."""

    pair: Pair
    heard: list[VotedSide]
    id: str = field(default_factory=secrets.token_hex)
    turns: list[dict[str, dict[str, str]]] = field(default_factory=list)
    clips: dict[str, bytes] = field(default_factory=dict)
    winner: Choice | None = None
    """The vote that it has had."""


class VotingSession:
    """Presents one pair after another to one voter, and stores the votes. Not thread-safe."""

    def __init__(self, arena: Arena, path: Path, voter: str) -> None:
        if len({run.manifest.spoken for run in arena.runs.values()}) > 1:
            raise InputError("A text-only run beside one that speaks cannot be voted on blind. Give runs of one kind.")
        own = [vote for vote in read_votes(path) if vote.voter == voter]
        answered = [pair for pair in arena.pairs if any(side.answered for side in pair.sides)]
        problems = {pair.key: problem for pair in answered if (problem := _missing_audio(pair))}
        for problem, count in Counter(problems.values()).most_common(_MOST_NAMED):
            print(f"Left out {counted(count, 'pair')}: {problem!r}", file=sys.stderr)
        playable = [pair for pair in answered if pair.key not in problems]
        self._unplayable = len(problems)
        self._voted = {battle.pair.key for battle in _battles_of(own, playable)}
        self._waiting = deque(pair for pair in playable if pair.key not in self._voted)
        self._voter = voter
        self._ballot: Ballot | None = None
        self._last: Ballot | None = None
        # Only now, since `read_votes` has refused a file of any other kind.
        path.parent.mkdir(parents=True, exist_ok=True)
        self._journal = Journal(path, sync=True)

    def state(self) -> dict[str, Any]:
        """The current ballot and the counts, as the page gets them."""
        while self._ballot is None and self._waiting:
            pair = self._waiting.popleft()
            try:
                self._ballot = _ballot(pair)
            except (audio.AudioError, InputError, OSError) as error:
                self._unplayable += 1
                print(f"Left out 1 pair: {str(error)!r}", file=sys.stderr)
        ballot = self._ballot
        shown = ballot and {
            "id": ballot.id,
            "dataset": ballot.pair.dataset.key,
            "instructions": ballot.pair.instructions,
            "turns": ballot.turns,
            "winner": ballot.winner,
        }
        left = len(self._waiting) + bool(ballot and ballot.pair.key not in self._voted)
        counts = {"voted": len(self._voted), "left": left, "unplayable": self._unplayable}
        return {"ballot": shown, **counts, "can_go_back": self._last is not None}

    def clip(self, name: str) -> bytes | None:
        return self._ballot.clips.get(name) if self._ballot else None

    def is_current(self, ballot_id: str) -> bool:
        """Whether this ballot is the one on show, so that a second tab or a double click cannot vote on another."""
        return ballot_id == (self._ballot.id if self._ballot else "")

    def vote(self, winner: Choice) -> None:
        """Record a vote on the current ballot. It is on disk when this returns."""
        if ballot := self._ballot:
            record, (a, b) = ballot.pair.first.record, ballot.heard
            now = datetime.now(UTC).isoformat(timespec="seconds")
            vote = Vote(sample=record.id, hash=record.hash, a=a, b=b, winner=winner, voter=self._voter, time=now)
            self._journal.append(vote)
            self._voted.add(ballot.pair.key)
            ballot.winner = winner
            self._last, self._ballot = ballot, None

    def skip(self) -> None:
        """Put the pair last. One that came back to be changed keeps its vote, and can come back again."""
        if self._ballot and self._ballot.winner:
            self._last = self._ballot
        elif self._ballot:
            self._waiting.append(self._ballot.pair)
        self._ballot = None

    def go_back(self) -> None:
        """Present the last pair again, with the same sides. A new vote on it replaces the old."""
        if self._last:
            if self._ballot:
                self._waiting.appendleft(self._ballot.pair)
            self._ballot, self._last = self._last, None
            self._ballot.id = secrets.token_hex()

    def close(self) -> None:
        self._journal.close()


def _missing_audio(pair: Pair) -> str:
    """Which recording of the pair is not there, or "" if all are."""
    for side in pair.sides:
        try:
            rounds = side.rounds()
        except InputError as error:
            return str(error)
        for each in rounds:
            if side.run.manifest.spoken and each.reply and not each.reply_audio:
                return f"{side.run.folder}: kept the words of a reply, and not its audio"
            if each.reply_audio and not each.reply_audio.is_file():
                return f"{each.reply_audio}: is missing"
    return ""


def _ballot(pair: Pair) -> Ballot:
    sides = secrets.SystemRandom().sample(pair.sides, 2)
    ballot = Ballot(pair, [VotedSide(side.name, side.fingerprint()) for side in sides])
    asked = max(sides, key=lambda side: side.answered).rounds()
    columns = {"user": _cells(ballot, [(each.question_audio, each.question) for each in asked])}
    for letter, side in zip("ab", sides, strict=True):
        spoken = side.run.manifest.spoken
        replies = [(each.reply_audio, "" if spoken else each.reply) for each in side.rounds()]
        columns[letter] = _cells(ballot, replies or [(None, "")] * len(asked))
    ballot.turns = [dict(zip(columns, cells, strict=False)) for cells in zip(*columns.values(), strict=False)]
    return ballot


def _read(path: Path) -> audio.Clip:
    try:
        return audio.read(path)
    except audio.AudioError as error:
        raise InputError(f"{path}: {error}") from error


def _cells(ballot: Ballot, turns: list[tuple[Path | None, str]]) -> list[dict[str, str]]:
    """One speaker's turns. The audio is levelled and written anew, which also drops any tag that names a model."""
    clips = iter(levelled([_read(path) for path, _ in turns if path]))
    cells = []
    for path, text in turns:
        if path and (clip := next(clips)).duration_s:
            ballot.clips[name := secrets.token_hex(16)] = clip.wav()
            cells.append({"audio": f"audio/{name}"})
        else:
            cells.append({"text": text})
    return cells
