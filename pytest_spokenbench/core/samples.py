"""Plain records of what a benchmark asks, and the forms of their keys. They describe media without loading it."""

import re
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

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
