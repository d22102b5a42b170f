"""What every judge is asked, and what it answers."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable

from msgspec import Struct

from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.judges.rubrics import Rubric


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

    rubric: Rubric
    exchanges: tuple[Exchange, ...]
    language: str
    context: dict[str, str] = {}
    """What fills the rubric's own placeholders, by name."""
    criteria: dict[str, str] = {}
    """For `criteria`: the text of each yes-or-no criterion, by id."""
    rival: tuple[Exchange, ...] = ()
    """For `battle`: the second side. `exchanges` is the first."""
    audio: bytes | None = None
    """A WAV file, for a judge that hears."""


class Verdict(Struct, frozen=True, omit_defaults=True):
    """What a judge found."""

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
    cached_tokens: int = 0
    """Those of the input tokens that the provider read from its prompt cache, at a lower price."""


class Judge(ABC):
    """Gives a verdict on a case. Subclass it, and name the subclass with `--judge` or `--audio-judge`."""

    name: str = ""
    """It goes into signatures. The default is the name of the class."""
    version: str = ""
    """Raise it whenever a verdict may change. The default is a hash of the class's code."""
    hears: bool = False
    """Whether it judges `case.audio`, and so can be the `--audio-judge`."""

    @abstractmethod
    def judge(self, case: Case) -> Verdict | Awaitable[Verdict]:
        """The verdict. It may be `async`. Raise Unscored to give up on one case, and StopRun if none can succeed."""


class JudgeClient(ABC):
    """A judge as the engine uses it: the local one, a hosted or open model, or a user's `Judge`."""

    name: str

    @property
    def usage(self) -> Usage:
        """What it has cost so far."""
        return Usage()

    @abstractmethod
    async def signature(self, rubric: Rubric) -> Signature:
        """The `judge` and `rubric` parts of a signature. Makes no paid call. Raises Skipped for a rubric beyond it."""

    async def check(self) -> None:  # noqa: B027
        """Raises StopRun for a bad key or model id, before the model under test loads."""

    @abstractmethod
    async def judge(self, case: Case) -> Verdict:
        """Raises Unscored when it gives up on this case, and StopRun when no case can succeed."""

    async def close(self) -> None:  # noqa: B027
        """Closes its connections."""
