"""What a session and pytest's workers ask the engine, and what it answers. Each message is one line of JSON."""

from typing import Any, Literal

from msgspec import Raw, Struct

from pytest_spokenbench.core.metrics import MetricDefinition
from pytest_spokenbench.core.records import Record, Status
from pytest_spokenbench.core.responses import ToolCall
from pytest_spokenbench.core.samples import Sample, Turn

Step = Literal["respond", "transcribe", "correctness", "speech", "metrics"]
_NOTHING = Raw(b"null")


class _Request(Struct, tag=True, frozen=True, omit_defaults=True):
    """The name of the class goes with it, which is how the engine tells them apart."""


class GetProgress(_Request, frozen=True):
    """Answered with `EngineProgress`."""


class Start(_Request, frozen=True):
    """Checks the set-up, loads the model, writes `run.json` and starts on the collected tests.

    Answered with the warnings to show at once.
    """

    folder: str
    narrowed_by: str = ""
    """The pytest option that chose the tests by their earlier results, if one did."""
    retries: bool = False
    """Whether pytest tries a failed test again."""


class Decline(_Request, frozen=True):
    """Says that the run will not start, so that a test which still asks for the model does not wait for ever."""

    reason: str


class GetFolder(_Request, frozen=True):
    """Answered with the run folder's path."""


class SettleCase(_Request, frozen=True):
    """Asks whether a case's test fails, which may take further replies. Answered with `CaseResult`."""

    record_id: str


class SettleFalls(_Request, frozen=True):
    """Once the tests are over, has the model asked again where the gate needs it.

    Answered with `Rescored`: the baseline's replies as this version's scorers score them.
    """


class Finish(_Request, frozen=True):
    """Completes `run.json`. Answered with the names of the measuring models that were loaded."""


class Admit(_Request, frozen=True):
    """In a run that may end early, asks whether a test is part of it. The answer waits until that is known."""

    record_id: str


class Respond(_Request, frozen=True):
    """Asks for the model's reply.

    For a sample that the engine planned for, the answer waits for every step that its tests need.
    """

    record: Record
    """As `Record.start` makes it."""
    sample: str | Sample
    """The id of a sample in the data, or a user's own recordings."""
    attempt: int = 1
    """Which try of the test this is, under `--reruns`. A later one gets a new record."""


class RunStep(_Request, frozen=True):
    """Asks for one more step on a reply."""

    record_id: str
    step: Step
    sample: Sample | None = None
    """A user's own recordings again, now with the reference to score against."""
    turn: int | None = None
    """In a test's own call, the place of the reply. The answer is then the call as it stood after that reply."""
    in_call: bool = False
    """Whether the test has a call open, so that the step cannot wait for the model to be idle."""


class OpenCall(_Request, frozen=True):
    """Begins a test's own call. It is answered with a `CallEvent`, as the next two are."""

    respond: Respond
    functions: tuple[str, ...] = ()
    """The tools that the test runs."""


class Say(_Request, frozen=True):
    """Takes the next turn of an open call."""

    record_id: str
    turn: Turn


class ToolResult(_Request, frozen=True):
    """Gives the result of the tool that the last `CallEvent` named."""

    record_id: str
    value: Any = None


class FinishCall(_Request, frozen=True):
    """Hangs up, if the call is still open. Answered with the `RecordUpdate` of the whole call."""

    record_id: str
    in_call: bool = False


class Attach(_Request, frozen=True):
    """Adds a value that a test measured itself."""

    record_id: str
    name: str
    definition: MetricDefinition
    value: float | None


class EndTest(_Request, frozen=True):
    """Says that pytest ended a test before it had its record."""

    record_id: str
    status: Status
    reason: str
    asked: bool = False
    """Whether the test got its reply. The engine does not know that of a record that it sent ahead."""


class Withdraw(_Request, frozen=True):
    """Says that a user's own test did not ask for this reply in its last try, so that it is no part of the run."""

    record_id: str


RecordRequest = Respond | RunStep | Attach | EndTest
"""Each of these is answered with a `RecordUpdate`."""
CallRequest = OpenCall | Say | ToolResult | FinishCall
RunRequest = GetProgress | Start | Decline | GetFolder | SettleCase | SettleFalls | Finish | Withdraw | Admit
EngineRequest = RunRequest | RecordRequest | CallRequest


class EngineProgress(Struct, frozen=True):
    """What the engine is doing, and how far it has come."""

    activity: str
    planned: int = 0
    replied: int = 0
    finished: int = 0
    seconds_left: float | None = None
    steps_taken: int = 0
    under_way: tuple[str, ...] = ()
    """The steps that have been under way for longest, each with its sample."""


class CaseResult(Struct, frozen=True):
    """What a case's test comes to, in pytest's words, and why."""

    outcome: Literal["passed", "failed", "xfailed", "xpassed"]
    reason: str = ""


class RecordUpdate(Struct, frozen=True, omit_defaults=True):
    """A record as it stands."""

    record: Record
    done: tuple[Step, ...] = ()
    """The steps that a test need not ask for again."""
    stored: bool = False
    """The run folder has this very record from before a `--resume`."""
    ahead: "tuple[RecordUpdate, ...]" = ()
    """The finished records of the samples that come next, so that their tests need not wait for a busy engine."""


class CallEvent(Struct, frozen=True, omit_defaults=True):
    """What happened next in a test's own call. With no field set, the model waits for the first turn."""

    greeting: str | None = None
    reply: Record | None = None
    """The call so far."""
    tool: ToolCall | None = None
    """The test is to run it, within `tool_limit_s`."""
    tool_limit_s: float = 0.0
    is_over: bool = False
    """The call broke off, and `FinishCall` gives the record that says why."""
    left_out: str = ""
    """Why this variant of the test is no part of the run."""


class EngineAnswer(Struct, frozen=True, omit_defaults=True):
    """The envelope of every answer."""

    value: Raw = _NOTHING
    stop: str = ""
    """Why the run cannot go on."""
    refused: str = ""
    """What is wrong with the request, in words for the author of the test."""
