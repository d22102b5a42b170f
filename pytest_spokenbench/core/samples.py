"""Plain records of what a benchmark asks and what a model answered. They describe media without loading it."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import SampleError

MediaKind = Literal["text", "audio", "image", "video", "speech", "keys"]
"""A model never gets "speech": by then it is "audio". "keys" are presses of a telephone's keys."""
WRITTEN = ("text", "speech", "keys")
"""The kinds of input whose value is no path."""
KEYS = re.compile(r"[0-9*#]{1,40}")
"""What a caller may press in one turn."""
Source = Literal["starter", "official", "custom"]
Span = tuple[float, float]
"""A start and an end, in seconds."""
OWN = "own"
"""The first part of the keys of a user's own tests, where a benchmark's name would be."""
CUSTOM = "custom"
"""The first part of the key of the aggregate over a user's own datasets."""
SILENCE = "silence"
"""The condition that takes the questions' audio away. It is meant to lower the score, so no fall under it is gated."""

_LANGUAGE_NAMES = {
    **dict.fromkeys(("english", "eng", "英文", "英语"), "en"),
    **dict.fromkeys(("chinese", "mandarin", "zho", "cmn", "cn", "中文", "汉语"), "zh"),
}


class Dataset(Struct, frozen=True, omit_defaults=True):
    """Samples that share one score, such as `uro/Repeat`."""

    key: str
    mode: str = ""
    """Which score rule of its benchmark applies."""
    language: str = ""
    """The language that a model must know, as an ISO 639-1 code. Empty if it may be any."""
    tags: dict[str, str] = {}
    """Facets such as track and capability. Their order, widest first, is that of a `--datasets` group."""
    source: Source = "official"
    condition: str = ""
    """What follows the `@` in its key, such as `phone`. A benchmark is shown only datasets without one."""
    live: bool = False
    """Whether any of its samples is a live conversation."""
    size: int = 0
    """How many samples it has, where its benchmark's aggregates weigh it by that."""
    chance: float | None = None
    """The expected score of a random guess, where its questions have options."""
    has_caller: bool = False
    """Whether the simulated caller makes any of its samples' turns."""

    @property
    def benchmark(self) -> str:
        return benchmark_of(self.key)

    @property
    def clean(self) -> "Dataset":
        """The dataset as its benchmark loaded it."""
        return replace(self, key=self.key.removesuffix(f"@{self.condition}"), condition="") if self.condition else self

    @property
    def is_silenced(self) -> bool:
        return is_silence(self.condition)

    def under(self, condition: str) -> "Dataset":
        return replace(self, key=under(self.key, condition), condition=condition)


class Input(Struct, frozen=True, array_like=True):
    """One part of a turn: the text itself, the path of a media file, or for "speech", the words to synthesise."""

    kind: MediaKind
    value: str


class Turn(Struct, frozen=True, omit_defaults=True):
    """What the user says once. Only `inputs` reach the model."""

    inputs: tuple[Input, ...]
    question: str = ""
    references: tuple[str, ...] = ()

    @classmethod
    def pressing(cls, keys: str) -> "Turn":
        return cls((Input("keys", keys),), f"(presses {keys})")


class Tool(Struct, frozen=True, omit_defaults=True):
    """A function that the model may call."""

    name: str
    description: str = ""
    parameters: dict[str, Any] = {}
    """A JSON Schema of its arguments."""
    returns: Any = None
    """The JSON value that the model gets back from every call."""


class ToolCall(Struct, frozen=True, omit_defaults=True):
    """One call that the model made."""

    name: str
    arguments: dict[str, Any] = {}
    result: Any = None
    """What the model got back."""
    parallel: bool = False
    """Whether it is in one round with the call before it: the model made both before it saw either's result."""


class Cue(Struct, frozen=True, omit_defaults=True):
    """When one input of a live conversation is heard."""

    delay_s: float = 0.0
    """From the end of the previous input's sound."""
    after_reply: bool = False
    """The delay counts from when the model starts to speak instead."""


class Script(Struct, frozen=True, omit_defaults=True):
    """Makes a sample a live conversation, in which the inputs of its one turn are played into a microphone."""

    task: str
    """What the model should do, such as `pause`."""
    cues: tuple[Cue, ...]
    """One for each input. Where the task has an overlap, that is the last input, unless it is `marked`."""
    listen_s: float
    """For how long, at most, the microphone stays open after the last input."""
    marked: Span | None = None
    """Where a whole recording's annotation puts the overlap, or (as both numbers) the end of the user's turn."""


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


class CallPlan(Struct, frozen=True, omit_defaults=True):
    """Makes a sample a call, whose turns are chosen as it goes on. The sample's one turn is the caller's goal."""

    knows: dict[str, str] = {}
    """The facts that the simulated caller may give, by name."""
    most_turns: int = 0
    """How often the simulated caller speaks at most. It is 0 where a user's own test does the talking."""


class World(Struct, frozen=True, omit_defaults=True):
    """A user's object that is made anew for each call. Its methods are tools, and its attributes are the state."""

    spec: str
    """`module:attribute`, with the module's path where that is known."""
    source_hash: str = ""
    tools: tuple[str, ...] = ()
    """The names of its methods. With none, it only reads the state of a server."""
    state: dict[str, Any] = {}
    """What is to change, as it was typed."""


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
    """Whether the simulated caller made sense of any reply."""
    state: StateChange | None = None
    scored: dict[int, str] = {}
    """In a test's own call, the mode in which each scored reply is scored, by its place among the turns."""


class Variant(Struct, frozen=True, omit_defaults=True):
    """How a run puts a sample to the model, where it does so in several ways."""

    original: str = ""
    """The sample's id as its benchmark loaded it."""
    voice: str = ""
    """The voice of its "speech" inputs, as `--voices` names it."""
    condition: str = ""
    """The name of what degrades its audio."""
    repeat: int = 1
    again: int = 0
    """Which of the extra replies this is, when the gate asks again."""


class Sample(Struct, frozen=True, omit_defaults=True):
    """One benchmark item, which is one test."""

    id: str
    dataset: Dataset
    turns: tuple[Turn, ...]
    details: dict[str, Any] = {}
    """Whatever else the score rule needs, as JSON values. Part of the sample's hash, so it holds no paths."""
    item: str = ""
    """Shared by samples that ask the same thing in different ways: they are selected and resampled together."""
    tags: tuple[str, ...] = ()
    """Words that become pytest markers of this sample's test, and that its record keeps."""
    tools: tuple[Tool, ...] = ()
    """What the model may call in any turn."""
    needs_tools: bool = True
    """With False, a model that cannot call tools is asked without them, and is not skipped."""
    variant: Variant = Variant()
    """Set by the run, never by a benchmark."""
    script: Script | None = None
    call: CallPlan | None = None
    world: World | None = None

    @property
    def is_written(self) -> bool:
        """Whether it has words that a voice must speak."""
        return any(part.kind == "speech" for turn in self.turns for part in turn.inputs)

    @property
    def takes_conditions(self) -> bool:
        """Whether its audio may be degraded. A live conversation is timed on clean audio."""
        return self.script is None

    @property
    def seed_name(self) -> str:
        """What the model's seeds are made from. It is the same under every condition, and differs between repeats."""
        name = repeated(self.variant.original or self.id, self.variant.repeat)
        return f"{name} again {self.variant.again}" if self.variant.again else name

    @property
    def question(self) -> str:
        """What the user says in the last turn."""
        return self.turns[-1].question

    @property
    def references(self) -> tuple[str, ...]:
        """The acceptable answers to the last turn."""
        return self.turns[-1].references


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


def benchmark_of(key: str) -> str:
    """The benchmark's name in a key or a sample id: `uro` in `uro/Repeat/1`."""
    return key.partition("/")[0]


def under(name: str, condition: str) -> str:
    """A key or a sample id under a condition: `uro/Repeat@phone`. The clean condition has no name."""
    return f"{name}@{condition}" if condition else name


def is_silence(condition: str) -> bool:
    """Whether what follows an `@` is the condition `silence`, in any voice."""
    return condition.rpartition("+")[2] == SILENCE


def repeated(sample_id: str, repeat: int) -> str:
    """The id of one of a sample's repeats: `uro/Repeat/1#2`. The first keeps the sample's id."""
    return f"{sample_id}#{repeat}" if repeat > 1 else sample_id


def language_code(written: str) -> str | None:
    """`en` for `EN`, `en-US` or `English`; None for what is not a language code."""
    name = written.strip().lower()
    code = _LANGUAGE_NAMES.get(name) or name.replace("_", "-").partition("-")[0]
    return code if len(code) in (2, 3) and code.isascii() and code.isalpha() else None
