"""Plain records of what a model answered. They describe its audio without loading it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import SampleError
from pytest_spokenbench.core.samples import Sample, Span, Turn


class ToolCall(Struct, frozen=True, omit_defaults=True):
    """One call that the model made."""

    name: str
    arguments: dict[str, Any] = {}
    result: Any = None
    """What the model got back."""
    parallel: bool = False
    """Whether it is in one round with the call before it: the model made both before it saw either's result."""


class Timeline(Struct, frozen=True, omit_defaults=True):
    """Who spoke when in a live conversation. The reply's audio is on the same clock, as a listener heard it."""

    starts: tuple[float, ...]
    """When each input began to play. The other fields are known once the reply is transcribed."""
    played_s: float = 0.0
    """When the last input ended."""
    question: tuple[Span, ...] = ()
    overlap: Span | None = None
    """The speech that was to come while the model answered."""
    model: tuple[Span, ...] = ()
    said_before: str = ""
    said_after: str = ""
    """The model's words before and after the end of the question, or of an interruption."""
    cuts: tuple[float, ...] = ()
    """When the model dropped audio that it had queued. Known from the start."""
    asks_how_long: bool = False
    """Whether the question asks for a length of time, so that "One minute" is its answer and no holding line."""


class StateChange(Struct, frozen=True):
    """A world's attributes before and after a call, less those that neither changed nor are named by the case."""

    before: dict[str, Any]
    after: dict[str, Any]


class Ending(Struct, frozen=True, omit_defaults=True):
    """How a call, or a dialogue with a world, ended."""

    by: Literal["script", "test", "caller", "agent", "limit"] = "script"
    fault: str = ""
    """What the agent did that kept the call from its proper end."""
    doubt: str = ""
    """Why the simulated caller may have spoiled the call."""
    understood: bool = True
    """Whether the simulated caller made sense of what the agent told it about its goal."""
    state: StateChange | None = None
    scored: dict[int, str] = {}
    """In a test's own call, the mode in which each scored reply is scored, by its place among the turns."""
    misreport: str = ""
    """A wrong value that the agent reported as done, and did not put right."""
    turns_before_doubt: int = 0
    """How many replies the agent had given before the move that is in doubt."""
    changed_before_doubt: tuple[str, ...] = ()
    """The places in the world that had changed by then, although the case does not state them."""


class Utterance(Struct, frozen=True, omit_defaults=True):
    """The model's reply to one turn."""

    text: str | None = None
    """What the model wrote."""
    audio: str | None = None
    """The path of what it said, as 16-bit WAV."""
    duration_s: float | None = None
    first_audio_s: float | None = None
    """From the request to the first sound, leading silence included."""
    total_s: float | None = None
    transcript: str = ""
    """What it said, once that is transcribed. For a text-only model, what it wrote."""
    first_hearing: str = ""
    """The transcript before a second hearing took words from the model's text. Empty if it took none."""
    spoken_language: str | None = None
    """The language of the speech, if the transcriber detected one with confidence."""
    tool_calls: tuple[ToolCall, ...] = ()
    """Those that it made in this turn, in order."""
    timeline: Timeline | None = None
    cut_by: str | None = None
    """The model option whose limit cut the reply short, or `filter`."""
    hung_up: bool = False
    """Whether the model ended the call with this reply."""
    greeting: "Utterance | None" = None
    """In the first reply, what the model said before anyone spoke to it. It is no answer."""
    asked: Turn | None = None
    """In a call, the turn that it answers."""
    ending: Ending | None = None
    """In the last reply of a call, or of a dialogue with a world."""

    def with_audio(self, moved: Callable[[str], str]) -> "Utterance":
        """The reply with another path for each of its audio files."""
        return replace(
            self, audio=self.audio and moved(self.audio), greeting=self.greeting and self.greeting.with_audio(moved)
        )

    @property
    def is_empty(self) -> bool:
        """Whether it has neither a sound nor a written word."""
        return self.first_audio_s is None and not (self.text or "").strip()

    @property
    def audio_files(self) -> list[str]:
        return [each.audio for each in (self.greeting, self) if each and each.audio]


class Response(Struct, frozen=True):
    """A sample with the model's reply to each of its turns. The properties are those of the last reply."""

    sample: Sample
    turns: tuple[Utterance, ...]
    spoken: bool
    """False for a text-only model, which is scored on what it wrote."""

    @classmethod
    def of(cls, sample: Sample, turns: Sequence[Utterance], spoken: bool) -> "Response":
        """The response with the turns that were really asked, which in a call are known only afterwards."""
        asked = tuple(turn.asked for turn in turns if turn.asked)
        return cls(replace(sample, turns=asked) if asked else sample, tuple(turns), spoken)

    @property
    def greeting(self) -> Utterance | None:
        return self.turns[0].greeting

    @property
    def ending(self) -> Ending | None:
        return self.turns[-1].ending

    @property
    def transcript(self) -> str:
        return self.turns[-1].transcript

    @property
    def text(self) -> str | None:
        return self.turns[-1].text

    @property
    def audio(self) -> Path | None:
        return Path(path) if (path := self.turns[-1].audio) else None

    @property
    def duration_s(self) -> float | None:
        return self.turns[-1].duration_s

    @property
    def first_audio_s(self) -> float | None:
        return self.turns[-1].first_audio_s

    @property
    def total_s(self) -> float | None:
        return self.turns[-1].total_s

    @property
    def tool_calls(self) -> tuple[ToolCall, ...]:
        return self.turns[-1].tool_calls

    def after_each_turn(self) -> list["Response"]:
        """The dialogue as it stood after each of its turns."""
        return [
            Response(replace(self.sample, turns=self.sample.turns[:end]), self.turns[:end], self.spoken)
            for end in range(1, len(self.turns) + 1)
        ]


class Replay(Struct, frozen=True):
    """One model's earlier replies, for `--model=replay:PATH`."""

    replies: dict[str, tuple[Utterance, ...] | SampleError]
    """By sample id: the reply to each turn, with audio in any format, or the error that the sample met then."""
    spoken: bool
    concurrency: int = 1
    """Replies in flight when their latency was measured."""
    hashes: dict[str, str] = {}
    """The hash that each sample had then, where it is known."""
    timed_by: dict[str, str] = {}
    """For live conversations, their `clock` and `turn_detection`."""
