"""A blind listening test: which pair comes next, and what a voter's choice does. Only the file says what was voted."""

import secrets
import sys
from collections import Counter
from datetime import UTC, datetime
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from pytest_spokenbench import audio
from pytest_spokenbench.arena.ballots import Ballot, Dialogue, missing_audio, tag_of
from pytest_spokenbench.arena.pairs import Arena
from pytest_spokenbench.arena.votes import Choice, Vote, VoteFile, battle_of
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.formatting import counted

_MOST_NAMED = 5
_DIALOGUES_KEPT = 4
_UNREADABLE = (audio.AudioError, InputError, OSError)


class Action(Struct):
    """A choice that a page sends."""

    ballot: str
    choice: Choice | Literal["skip", "back"]
    replaces: Choice | None = None
    """The vote that the page shows on this ballot. A vote that the voter has not been shown is never replaced."""


class VotingSession:
    """Presents one pair after another to one voter, in any number of tabs, and stores the votes. Not thread-safe."""

    def __init__(self, arena: Arena, path: Path, voter: str) -> None:
        if len({run.manifest.spoken for run in arena.runs.values()}) > 1:
            raise InputError("A text-only run beside one that speaks cannot be voted on blind. Give runs of one kind.")
        answered = [pair for pair in arena.pairs if any(side.answered for side in pair.sides)]
        problems = {pair.key: problem for pair in answered if (problem := missing_audio(pair))}
        for problem, count in Counter(problems.values()).most_common(_MOST_NAMED):
            print(f"Left out {counted(count, 'pair')}: {problem!r}", file=sys.stderr)
        self.path, self.voter = path, voter
        self._file = VoteFile(path)
        self._unplayable = len(problems)
        self._by_key = {pair.key: pair for pair in answered if pair.key not in problems}
        self._pairs = {tag_of(pair): pair for pair in self._by_key.values()}
        """The pairs that can be played, by their tags, in the order that they come."""
        self._next: Ballot | None = None
        self._tag_voted_on = cache(self._find_tag)
        self._dialogue = lru_cache(_DIALOGUES_KEPT)(self._read_dialogue)
        with self._file.locked():
            self._file.votes()

    def state(self) -> dict[str, Any]:
        """The next ballot and the counts, as the page gets them."""
        with self._file.locked():
            votes = self._own_votes()
        return self._state(self._next_ballot(votes), votes)

    def act(self, action: Action) -> dict[str, Any]:
        """Carry out a choice, and return the state that follows. Doing so twice is the same as doing it once.

        `recorded` is the ballot's vote on disk. `conflict` says that the choice was not carried out, because the pair
        has a vote that the page did not show or the ballot is not one of ours.
        """
        ballot = self._find_ballot(action.ballot)
        tag = tag_of(ballot.pair) if ballot else ""
        with self._file.locked():
            votes = self._own_votes()
            conflict = not ballot and action.choice != "back"
            if ballot and action.choice == "skip":
                self._pairs[tag] = self._pairs.pop(tag)
            elif ballot and action.choice != "skip" and action.choice != "back":
                conflict = tag in votes and ballot.winner_of(votes[tag]) != action.replaces
                if not conflict:
                    self._file.add(self._vote(ballot, action.choice, votes.get(tag)))
                    votes = self._own_votes()
        shown = (action.choice == "back" and self._last_ballot(votes)) or self._next_ballot(votes)
        recorded = ballot.winner_of(votes[tag]) if ballot and tag in votes else None
        return {**self._state(shown, votes), "recorded": recorded, "conflict": conflict}

    def clip(self, ballot_id: str, name: str) -> bytes | None:
        try:
            return self._dialogue(ballot_id).clips.get(name)
        except _UNREADABLE:
            return None

    def close(self) -> None:
        """Make sure that the file still has every vote that was confirmed."""
        if self._file.added:
            with self._file.locked():
                self._file.votes()

    def _state(self, ballot: Ballot | None, votes: dict[str, Vote]) -> dict[str, Any]:
        vote = ballot and votes.get(tag_of(ballot.pair))
        shown = ballot and {
            "id": ballot.id,
            "dataset": ballot.pair.dataset.key,
            "instructions": ballot.pair.instructions,
            "turns": self._dialogue(ballot.id).turns,
            "winner": vote and ballot.winner_of(vote),
        }
        counts = {"voted": len(votes), "left": len(self._pairs.keys() - votes), "unplayable": self._unplayable}
        return {"ballot": shown, **counts, "restored": self._file.restored, "can_go_back": bool(votes) and not vote}

    def _vote(self, ballot: Ballot, winner: Choice, earlier: Vote | None) -> Vote:
        record, (a, b) = ballot.pair.first.record, ballot.heard
        return Vote(
            sample=record.id,
            hash=record.hash,
            a=a,
            b=b,
            winner=winner,
            voter=self.voter,
            time=datetime.now(UTC).isoformat(timespec="microseconds"),
            id=earlier.id if earlier else secrets.token_hex(8),
        )

    def _own_votes(self) -> dict[str, Vote]:
        """This voter's votes on disk, by the tags of their pairs."""
        own = (vote for vote in self._file.votes() if vote.voter == self.voter)
        return {tag: vote for vote in own if (tag := self._tag_voted_on(vote)) in self._pairs}

    def _next_ballot(self, votes: dict[str, Vote]) -> Ballot | None:
        """The first pair with no vote. It keeps its sides while it waits, so every tab shows it alike."""
        for pair in [pair for tag, pair in self._pairs.items() if tag not in votes]:
            kept = self._next and self._next.pair is pair and self._find_ballot(self._next.id)
            if ballot := self._playable(kept or Ballot.shuffled(pair, self.voter)):
                self._next = ballot
                return ballot
        return None

    def _last_ballot(self, votes: dict[str, Vote]) -> Ballot | None:
        """The pair that was voted on last, here or else before, with its sides as they were."""
        tags = [tag for tag in (*votes, *map(self._tag_voted_on, self._file.added)) if tag in votes]
        if not tags:
            return None
        pair = self._pairs[tags[-1]]
        swapped = votes[tags[-1]].a.run != pair.first.name
        return self._playable(Ballot(pair, swapped, self.voter, secrets.token_hex(8)))

    def _playable(self, ballot: Ballot) -> Ballot | None:
        """The ballot if its recordings can be read. Otherwise its pair is left out from now on."""
        try:
            self._dialogue(ballot.id)
        except _UNREADABLE as error:
            del self._pairs[tag_of(ballot.pair)]
            self._unplayable += 1
            print(f"Left out 1 pair: {str(error)!r}", file=sys.stderr)
            return None
        return ballot

    def _find_ballot(self, ballot_id: str) -> Ballot | None:
        try:
            return Ballot.with_id(ballot_id, self._pairs, self.voter)
        except _UNREADABLE:
            return None

    def _find_tag(self, vote: Vote) -> str:
        try:
            battle = battle_of(vote, self._by_key)
        except _UNREADABLE:
            return ""
        return tag_of(battle.pair) if battle else ""

    def _read_dialogue(self, ballot_id: str) -> Dialogue:
        if not (ballot := Ballot.with_id(ballot_id, self._pairs, self.voter)):
            raise InputError("Its replies have changed.")
        return ballot.dialogue()
