"""What a run stores. These shapes are a released format: add fields with defaults, and never change one."""

from typing import Any, Literal

from msgspec import Struct

from pytest_spokenbench.core.samples import Dataset, MediaKind
from pytest_spokenbench.core.settings import Selection

FORMAT = 1

Status = Literal["scored", "failed", "unscored", "skipped"]
STATUSES: tuple[Status, ...] = ("scored", "failed", "unscored", "skipped")
Signature = dict[str, str]


class InputRecord(Struct, frozen=True, omit_defaults=True):
    kind: MediaKind
    text: str | None = None
    path: str | None = None
    """Relative to the run folder. None when the file was not kept."""


class TurnRecord(Struct, frozen=True, omit_defaults=True):
    question: str = ""
    references: tuple[str, ...] = ()
    inputs: tuple[InputRecord, ...] = ()
    text: str | None = None
    """What the model wrote."""
    transcript: str | None = None
    """What it was heard to say; for a text-only model, what it wrote."""
    audio: str | None = None
    """Relative to the run folder."""
    duration_s: float | None = None
    first_audio_s: float | None = None
    total_s: float | None = None


class VerdictRecord(Struct, frozen=True, omit_defaults=True):
    """One verdict behind a score: a judge's grade, or one criterion of a rubric."""

    label: str
    score: float
    reason: str = ""
    votes: tuple[float, ...] = ()


class Record(Struct, frozen=True, omit_defaults=True):
    """One line of `samples.jsonl`."""

    id: str
    dataset: str
    status: Status
    score: float | None
    """0 to 100. A `failed` sample has 0; an `unscored` or `skipped` one has None."""
    transcript: str | None
    reason: str
    hash: str = ""
    """Of the input and the reference. Empty when the sample was never read."""
    item: str = ""
    turns: tuple[TurnRecord, ...] = ()
    metrics: dict[str, float] = {}
    """See `runs.metrics`. Timings are among them."""
    verdicts: tuple[VerdictRecord, ...] = ()
    flags: tuple[str, ...] = ()
    """Any of `estimate`, `unparsed`, `silent` and `no_audio`."""
    details: dict[str, Any] = {}
    """What a benchmark's own figures or the arena need later."""
    log: str = ""
    """What the model printed."""


class DatasetInfo(Struct, frozen=True, omit_defaults=True):
    dataset: Dataset
    signature: Signature = {}
    """Empty for a dataset that nothing could measure."""
    size: int = 0
    """Samples in the data, selected or not."""


class ModelInfo(Struct, frozen=True, omit_defaults=True):
    """What was evaluated. `--resume` and `merge` require it to be the same."""

    spec: str
    options: dict[str, str] = {}
    """A secret's value is replaced by a placeholder."""
    checkpoint: str | None = None
    checkpoint_hash: str | None = None
    adapter_hash: str | None = None
    seed: int = 0
    env: dict[str, str] = {}
    """From `--model-env`, without secrets and without the choice of GPUs."""
    python: str | None = None
    cwd: str | None = None


class Manifest(Struct, frozen=True, kw_only=True):
    """`run.json`: what the run set out to do. Written before the first sample, so a killed run still opens."""

    format: int = FORMAT
    name: str
    created: str
    """ISO 8601, in UTC."""
    version: str = ""
    model: ModelInfo
    spoken: bool = True
    """False for a text-only model."""
    concurrency: int = 1
    """Replies in flight while latency was measured."""
    selection: Selection = Selection()
    datasets: dict[str, DatasetInfo] = {}
    """Every dataset in the data, selected or not, in the benchmarks' order."""
    selected: dict[str, list[str]] = {}
    """The ids that the run was to score, by dataset."""
    deselected: dict[str, list[str]] = {}
    """The ids that were in the data but left out by a selection, by dataset."""
    usage: dict[str, dict[str, int]] = {}
    """Requests and tokens, by judge."""
    notes: tuple[str, ...] = ()
    """What a reader of the scores must know, such as how the run differs from a paper."""
