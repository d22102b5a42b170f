"""Plain records of what a benchmark asks and what a model answered. They describe media without loading it."""

from typing import Any, Literal

from msgspec import Struct

MediaKind = Literal["text", "audio", "image", "video"]
Source = Literal["starter", "official", "custom"]

_LANGUAGE_NAMES = {
    **dict.fromkeys(("english", "eng", "英文", "英语"), "en"),
    **dict.fromkeys(("chinese", "mandarin", "zho", "cmn", "cn", "中文", "汉语"), "zh"),
}


class Dataset(Struct, frozen=True, omit_defaults=True):
    """Samples that share one score, such as `uro/Repeat`."""

    key: str
    mode: str
    """Which score rule of its benchmark applies."""
    language: str
    """The language that a model must know, as an ISO 639-1 code."""
    tags: dict[str, str] = {}
    """Facets such as track and capability. Each value becomes a pytest marker."""
    source: Source = "official"

    @property
    def benchmark(self) -> str:
        return self.key.partition("/")[0]


class Input(Struct, frozen=True, array_like=True):
    """One part of a turn: the text itself, or the path of a media file."""

    kind: MediaKind
    value: str


class Turn(Struct, frozen=True, omit_defaults=True):
    """What the user says once. Only `inputs` reach the model."""

    inputs: tuple[Input, ...]
    question: str = ""
    references: tuple[str, ...] = ()


class Sample(Struct, frozen=True, omit_defaults=True):
    """One benchmark item, which is one test."""

    id: str
    dataset: Dataset
    turns: tuple[Turn, ...]
    details: dict[str, Any] = {}
    """Whatever else the score rule needs, as JSON values. Part of the sample's hash, so it holds no paths."""
    item: str = ""
    """Shared by samples that ask the same thing in different ways: they are selected and resampled together."""

    @property
    def question(self) -> str:
        """What the user says in the last turn."""
        return self.turns[-1].question

    @property
    def references(self) -> tuple[str, ...]:
        """The acceptable answers to the last turn."""
        return self.turns[-1].references


class Utterance(Struct, frozen=True, omit_defaults=True):
    """The model's answer to one turn."""

    text: str | None = None
    """What the model wrote."""
    audio: str | None = None
    """The path of what it said, as 16-bit WAV."""
    duration_s: float | None = None
    first_audio_s: float | None = None
    """From the request to the first sound, leading silence included."""
    total_s: float | None = None


class Response(Struct, frozen=True):
    """The model's answers to every turn of a sample."""

    turns: tuple[Utterance, ...]
    spoken: bool
    """False for a text-only model, which is scored on what it wrote."""


class Recorded(Struct, frozen=True, omit_defaults=True):
    """An earlier answer to one sample, for `replay:`. Its audio may be in any format."""

    turns: tuple[Utterance, ...] = ()
    failure: str = ""
    """Why the model gave no answer then."""
    skipped: str = ""
    """Why the model was not asked then."""
    unscored: str = ""
    """Why its answer was lost, through no fault of its own."""


class Recording(Struct, frozen=True):
    """Earlier answers of one model, by sample id."""

    answers: dict[str, Recorded]
    spoken: bool
    concurrency: int = 1
    """Replies in flight when their latency was measured."""


def language_code(written: str) -> str | None:
    """`en` for `EN`, `en-US` or `English`; None for what is not a language code."""
    name = written.strip().lower()
    code = _LANGUAGE_NAMES.get(name) or name.replace("_", "-").partition("-")[0]
    return code if len(code) in (2, 3) and code.isascii() and code.isalpha() else None
