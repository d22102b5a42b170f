"""A pair as a voter gets it: in a random order, under names that tell nothing of a run, with levelled audio."""

import hashlib
import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import msgspec

from pytest_spokenbench import audio
from pytest_spokenbench.arena.pairs import Pair, Side
from pytest_spokenbench.arena.votes import Choice, Vote, VotedSide
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.measure.delivery import levelled

_OTHER_WAY: dict[Choice, Choice] = {"a": "b", "b": "a", "tie": "tie"}


class Dialogue(NamedTuple):
    turns: list[dict[str, dict[str, str]]]
    """For each turn and speaker, the `text` or the address of the `audio`."""
    clips: dict[str, bytes]


@dataclass
class Ballot:
    """A pair in one order, for one voter. Its id is enough to find it again, so it outlives a server."""

    pair: Pair
    swapped: bool
    voter: str
    salt: str

    @classmethod
    def shuffled(cls, pair: Pair, voter: str) -> Self:
        return cls(pair, bool(secrets.randbits(1)), voter, secrets.token_hex(8))

    @classmethod
    def with_id(cls, ballot_id: str, pairs: dict[str, Pair], voter: str) -> Self | None:
        """The ballot with this id, or None if it was for other replies or another voter. `pairs` are by their tags."""
        tag, salt, *_ = [*ballot_id.split("-"), ""]
        orders = [cls(pairs[tag], swapped, voter, salt) for swapped in (False, True) if tag in pairs]
        return next((ballot for ballot in orders if ballot.id == ballot_id), None)

    @property
    def sides(self) -> tuple[Side, ...]:
        return self.pair.sides[::-1] if self.swapped else self.pair.sides

    @cached_property
    def heard(self) -> list[VotedSide]:
        return [VotedSide(side.name, side.fingerprint()) for side in self.sides]

    @cached_property
    def id(self) -> str:
        seal = _digest([self.salt, self.voter, self.pair.first.record.hash, self.heard])
        return f"{tag_of(self.pair)}-{self.salt}-{seal}"

    def winner_of(self, vote: Vote) -> Choice:
        """A vote on this pair in this ballot's terms, since it may have been cast with the sides the other way."""
        return vote.winner if vote.a.run == self.sides[0].name else _OTHER_WAY[vote.winner]

    def dialogue(self) -> Dialogue:
        """Read the turns. The audio is levelled and written anew, which also drops any tag that names a model."""
        asked = max(self.sides, key=lambda side: side.answered).rounds()
        columns = {"user": [(each.question_audio, each.question) for each in asked]}
        for letter, side in zip("ab", self.sides, strict=True):
            replies = [(each.reply_audio, "" if side.run.manifest.spoken else each.reply) for each in side.rounds()]
            columns[letter] = replies or [(None, "")] * len(asked)
        dialogue = Dialogue([{} for _ in range(min(map(len, columns.values())))], {})
        for speaker, said in columns.items():
            clips = iter(levelled([_read(path) for path, _ in said if path]))
            for number, (turn, (path, text)) in enumerate(zip(dialogue.turns, said, strict=False)):
                if path and (clip := next(clips)).duration_s:
                    dialogue.clips[name := f"{speaker}{number}"] = clip.wav()
                    turn[speaker] = {"audio": f"audio/{self.id}/{name}"}
                else:
                    turn[speaker] = {"text": text}
        return dialogue


def tag_of(pair: Pair) -> str:
    """A name for the pair that does not show its runs."""
    return _digest(pair.key)


def missing_audio(pair: Pair) -> str:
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


def _read(path: Path) -> audio.Clip:
    try:
        return audio.read(path)
    except audio.AudioError as error:
        raise InputError(f"{path}: {error}") from error


def _digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]
