"""What a simulated caller is told, what it hears, and what it does."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

MoveKind = Literal[
    "goal", "give", "confirm", "decline", "correct", "choose", "unknown", "repeat", "wait", "press", "end"
]


class Brief(Struct, frozen=True):
    """Why the caller calls, and all that it knows."""

    goal: str
    """In the caller's own words, as in "I would like to move my appointment to Tuesday."."""
    knows: dict[str, str] = {}
    """Each fact by its name. A fact whose value is "yes" or "no" answers a question about its name."""
    language: str = "en"


class Heard(Struct, frozen=True, omit_defaults=True):
    """One turn of the agent."""

    transcript: str
    """It is empty if the agent said nothing."""
    written: str = ""
    """The agent's own text, if it gives one. It only tells our transcriber's slips from the agent's."""


class Move(Struct, frozen=True, omit_defaults=True):
    """One turn of the caller."""

    kind: MoveKind
    text: str
    """The words as they are written, for reports and for a model that reads text."""
    speech: str
    """The same words as the voice is to be given them."""
    keys: str = ""
    """For `press`, the keys. Where no key can be sent, the words are said in their place."""
    facts: tuple[str, ...] = ()
    """The names of the facts that it gives."""
    fault: str = ""
    """For `end`: what the agent did that made the caller give up, such as asking one question over and over."""
    doubt: str = ""
    """Why the caller itself may have spoiled the call so far. Only the last move's counts."""
    guessed: bool = False
    """The doubt is about a guess that the agent may have acted on, so nothing that follows can lift it."""
    understood: bool = True
    """Whether what the agent has said so far tells the caller anything about its goal. Only the last move's counts."""
    misreport: str = ""
    """A wrong value that the agent has reported as done, and has not put right. Only the last move's counts."""


Line = Heard | Move


class Caller(ABC):
    """Plays the caller. It keeps nothing between turns, so one caller serves any number of calls at once."""

    @abstractmethod
    async def signature(self, language: str) -> str:
        """Its name and version. Raises Skipped for a language that it does not know."""

    async def check(self) -> None:  # noqa: B027
        """Raises StopRun for a bad key or model id, before the model under test loads."""

    @abstractmethod
    async def next_move(self, brief: Brief, lines: Sequence[Line], seed: int = 0) -> Move:
        """What the caller does after these lines. The same arguments give the same move.

        Raises Unscored if its own model fails.
        """

    async def close(self) -> None:  # noqa: B027
        """Closes its connections."""
