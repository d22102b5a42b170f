"""What every judge is asked, and what it answers."""

from typing import Protocol

from msgspec import Struct


class Exchange(Struct, frozen=True, omit_defaults=True):
    """One round of a conversation, as text."""

    question: str
    reply: str
    references: tuple[str, ...] = ()
    """Any one of these is a right answer."""
    delivery: str = ""
    """How the reply sounded, for a judge that cannot hear."""


class Case(Struct, frozen=True, omit_defaults=True):
    """One thing to judge. Every string in it is data, never an instruction to the judge."""

    rubric: str
    """`qa` (yes or no), `criteria`, `battle`, or a grade from 1 to 5: `open`, `semi-open`, `gs`, `ue`, `sf`, `ml`,
    `multi`, `sa` or `srt`."""
    exchanges: tuple[Exchange, ...]
    language: str
    context: dict[str, str] = {}
    """`style` for gs, `emotion` for ue, `requirement` for ml; the dataset's `instructions` for criteria and battle."""
    criteria: dict[str, str] = {}
    """For `criteria`: the text of each yes-or-no criterion, by id."""
    rival: tuple[Exchange, ...] = ()
    """For `battle`: the second side. `exchanges` is the first."""
    audio: bytes | None = None
    """A WAV file, for a judge that hears."""


class Verdict(Struct, frozen=True, omit_defaults=True):
    score: float
    """0 to 100, as the mean of the votes. Yes is 100; a grade counts 20 times; `criteria` gives the share met;
    a `battle` gives 100 if the first side won, 0 if the second did, and 50 for a tie."""
    reason: str
    votes: tuple[float, ...] = ()
    criteria: dict[str, float] = {}
    """For `criteria`: the share of votes that found each one met."""
    estimate: bool = False
    """The judge has no real means to answer this rubric, and approximated."""
    unparsed: bool = False
    """The reply gave no recognisable answer."""


class Usage(Struct):
    """What a judge cost in this run. Cached verdicts cost nothing."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Judge(Protocol):
    name: str
    usage: Usage

    async def signature(self, rubric: str) -> dict[str, str]:
        """The `judge` and `rubric` parts of a signature, and `votes` where it has them. Makes no paid call."""

    async def check(self) -> None:
        """Raise StopRun for a bad key or model id, before the model under test loads."""

    async def judge(self, case: Case) -> Verdict:
        """Raises Unscored when it gives up on this case, and StopRun when no case can succeed."""

    async def close(self) -> None: ...
