"""What a run stores. These shapes are a released format: add fields with defaults, and never change one."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterable
from fnmatch import fnmatch
from pathlib import PurePosixPath
from typing import Any, ClassVar, Literal

from msgspec import Struct, field
from msgspec.structs import replace

from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, MetricDefinition
from pytest_spokenbench.core.responses import Ending, Timeline, ToolCall
from pytest_spokenbench.core.samples import OWN, Dataset, Input, MediaKind, benchmark_of, under
from pytest_spokenbench.core.settings import Selection

FORMAT = 1

Status = Literal["scored", "failed", "unscored", "skipped"]
STATUSES: tuple[Status, ...] = ("scored", "failed", "unscored", "skipped")
Cause = Literal["silent", "wrong_language", "cut_off", "spoke_badly", "misheard", "wrong_answer", "bad_timing"]
CheckKind = Literal["demand", "prohibition"]
"""A model that samples may miss a demand by chance, so it is asked again. Breaking a prohibition once is enough."""
PARTIAL = "partial"
"""The flag of a record whose score leaves out criteria that the judge could not perceive."""
CORRECTED = "corrected"
"""The flag of a record whose score a correction changed."""
IN_DOUBT = "in_doubt"
"""The flag of a call in which broken checks were set aside, since the simulated caller may have caused them."""
NO_REPLY = "replies"
"""The label of the check that a case breaks when the model gives no reply of its own."""
UNDERSTOOD = "understood"
"""The detail of a case's record that says how each of its expected values was read."""
TIMING = "timing"
"""The label of the verdict on a live conversation's timing."""
WITHIN = "within"
"""The label of the verdict on how long a case's replies took."""
Signature = dict[str, str]
"""What measured a dataset, part by part, such as `asr` and `judge`."""


def made_by_tests(key: str) -> bool:
    """Whether the samples behind a key or an id are made as a user's tests run, and not listed by data beforehand."""
    return benchmark_of(key) == OWN


class InputRecord(Struct, frozen=True, omit_defaults=True):
    """One part of a question."""

    kind: MediaKind
    text: str | None = None
    path: str | None = None
    """Relative to the run folder. None when the file was not kept."""


class Mark(Struct, frozen=True, array_like=True):
    """Where in a reply a speech check found a fault."""

    check: str
    start_s: float
    end_s: float


class Waveform(Struct, frozen=True, omit_defaults=True):
    """Enough of a reply's audio to draw it."""

    peaks: bytes
    """The peak of each of up to 120 equal stretches, with full scale at 255. JSON has them in Base64."""
    marks: tuple[Mark, ...] = ()


class TurnRecord(Struct, frozen=True, omit_defaults=True):
    """One question with the model's reply to it."""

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
    spoken_language: str | None = None
    """The language of the speech. None if it is too short, mixed or unclear, or if the transcriber cannot tell."""
    tool_calls: tuple[ToolCall, ...] = ()
    waveform: Waveform | None = None
    timeline: Timeline | None = None
    cut_by: str | None = None
    """The model option whose limit cut the reply short, or `filter`."""
    hung_up: bool = False
    said: Input | None = None
    """In a call, the words as the voice was given them, or the keys that were pressed."""


class VerdictRecord(Struct, frozen=True, omit_defaults=True):
    """One verdict behind a score: a judge's grade, or one criterion of a rubric."""

    label: str
    score: float
    reason: str = ""
    votes: tuple[float, ...] = ()


class Diagnosis(Struct, frozen=True):
    """What the model answered when `--diagnose` asked the question in writing, and what that would have scored."""

    answer: str
    score: float


class Corrected(Struct, frozen=True, omit_defaults=True):
    """What a record had before a correction changed it, and why it was changed."""

    judge_score: float
    judge_reason: str
    why: str = ""
    judge_broken: dict[str, CheckKind] | None = None
    judge_cause: Cause | None = None
    with_text_score: bool = False
    """Whether `text_score` was the judge's score too, and was changed with it."""


class Record(Struct, frozen=True, omit_defaults=True):
    """All that a run knows about one sample: a line of `samples.jsonl`, or of `own-tests.jsonl`."""

    id: str
    dataset: str
    status: Status
    score: float | None
    """0 to 100. A `failed` sample has 0; an `unscored` or `skipped` one has None.

    So has the reply in a user's own test that does not ask for its correctness.
    """
    transcript: str | None
    reason: str
    hash: str = ""
    """Of the input and the reference. Empty when the sample was never read."""
    item: str = ""
    turns: tuple[TurnRecord, ...] = ()
    metrics: dict[str, float] = {}
    """By name. The manifest has their definitions."""
    verdicts: tuple[VerdictRecord, ...] = ()
    flags: tuple[str, ...] = ()
    """Any of `estimate`, `unparsed`, `silent`, `no_audio`, `cut_by_<option>` and `wrong_language`.

    The last means that in at least one turn, `spoken_language` is not the language that the dataset expects.
    """
    details: dict[str, Any] = {}
    """What a benchmark's own figures or the arena need later."""
    log: str = ""
    """What the model printed."""
    metric_errors: dict[str, str] = {}
    """The error of each metric that could not be measured, by name. It is never the model's fault."""
    test: str = ""
    """For a reply in a user's own test, that test's pytest id."""
    declined: bool = False
    """The sample is skipped because the model cannot take it, so `--resume` need not ask again."""
    pending: bool = False
    """The sample is selected, and nothing is known of it yet."""
    cause: Cause | None = None
    """Why a scored sample lost points."""
    diagnosis: Diagnosis | None = None
    tags: tuple[str, ...] = ()
    repeat: int = 1
    """Which of the sample's `--repeats` this is."""
    broken: dict[str, CheckKind] | None = None
    """For a case of a suite, the checks that it broke, by label. None for any other sample."""
    pairing_hash: str = ""
    """The hash without what may change between two runs that are compared, such as tools. Empty if it is `hash`."""
    greeting: TurnRecord | None = None
    """What the model said before the first question."""
    ending: Ending | None = None
    """For a call or a dialogue with a world, how it ended and what it changed."""
    corrected: Corrected | None = None
    reply_key: str = ""
    """What corrections know the reply by, in a record that is kept without its turns."""

    @classmethod
    def start(cls, sample_id: str, dataset: str, test: str = "") -> "Record":
        """The pending record that every sample begins with."""
        reason = "the run ended before this sample was scored; continue it with --resume"
        return cls(sample_id, dataset, "unscored", None, None, reason, test=test, pending=True)

    def with_status(self, status: Status, reason: str = "") -> "Record":
        """The record with this status, and with the score that the status itself gives: 0 if failed, else None."""
        score, flags = 0.0 if status == "failed" else None, tuple(each for each in self.flags if each != CORRECTED)
        return replace(self, status=status, score=score, reason=reason, pending=False, flags=flags, corrected=None)

    @property
    def first_id(self) -> str:
        """The id of the sample's first repeat."""
        return self.id.removesuffix(f"#{self.repeat}") if self.repeat > 1 else self.id

    @property
    def test_id(self) -> str:
        """For a reply in a user's own test, its id without its number, condition and repeat."""
        return re.sub(r"(:\d+)?(@[^\]/]*)?(#\d+)?$", "", self.id)

    @property
    def question_hash(self) -> str:
        """What two runs' records of the same question share."""
        return self.pairing_hash or self.hash

    @property
    def greeting_and_turns(self) -> tuple[TurnRecord, ...]:
        return (self.greeting, *self.turns) if self.greeting else self.turns

    @property
    def is_silent(self) -> bool:
        return "silent" in self.flags or "no_audio" in self.flags

    @property
    def counts(self) -> bool:
        """Whether the sample goes into the means, as a `scored` or `failed` one does."""
        return self.status in ("scored", "failed")

    @property
    def made_by_tests(self) -> bool:
        return made_by_tests(self.dataset)


class Aggregate(Struct, frozen=True):
    """A weighted sum of dataset scores. A benchmark defines each of its own over the datasets that have a score."""

    key: str
    weights: dict[str, float]
    """By dataset key. They sum to 1 for a mean, and to 0 for a difference."""
    members: frozenset[str]
    """Every dataset that belongs in it by the benchmark's protocol, present or not."""
    has_metrics: bool = False
    """Whether each metric is summarised and gated for it too, as `<key>/<metric>`."""

    @classmethod
    def mean(
        cls, key: str, members: Iterable[str], present: Iterable[str], *, has_metrics: bool = False
    ) -> "Aggregate":
        """The unweighted mean of those `members` that are `present`."""
        members = frozenset(members)
        used = [dataset for dataset in present if dataset in members]
        return cls(key, {dataset: 1 / len(used) for dataset in used}, members, has_metrics)

    def under(self, condition: str) -> "Aggregate":
        """The same sum over the datasets under a condition."""
        weights = {under(key, condition): weight for key, weight in self.weights.items()}
        members = frozenset(under(key, condition) for key in self.members)
        return Aggregate(under(self.key, condition), weights, members, self.has_metrics)

    @property
    def is_mean(self) -> bool:
        return all(weight >= 0 for weight in self.weights.values())

    def weights_over(self, present: Container[str]) -> dict[str, float]:
        """The weights when only these datasets have a score. A mean is rescaled, and a difference is then empty."""
        kept = {key: weight for key, weight in self.weights.items() if key in present}
        if len(kept) == len(self.weights):
            return kept
        total = math.fsum(kept.values())
        return {key: weight / total for key, weight in kept.items()} if self.is_mean and total else {}


class BenchmarkInfo(Struct, frozen=True):
    """What it takes to report and gate a benchmark from another package where that package is not installed."""

    title: str
    aggregates: tuple[Aggregate, ...] = ()


class DatasetInfo(Struct, frozen=True, omit_defaults=True):
    """A dataset as one run found and measured it."""

    dataset: Dataset
    signature: Signature = {}
    """Empty for a dataset that nothing could measure."""
    size: int = 0
    """Samples in the data, selected or not."""
    test_files: tuple[str, ...] = ()
    """The files of the tests that ran it, from pytest's root folder."""


class ModelInfo(Struct, frozen=True, omit_defaults=True):
    """What was evaluated. `--resume` and `merge` require it to be the same."""

    spec: str
    options: dict[str, str] = {}
    """Keys are a placeholder, and values that are not known to be plain a hash."""
    checkpoint: str | None = None
    checkpoint_hash: str | None = None
    adapter_hash: str | None = None
    seed: int = 0
    env: dict[str, str] = {}
    """From `--model-env`, as hashes, without the choice of GPUs."""
    python: str | None = None
    cwd: str | None = None
    files: dict[str, dict[str, str]] = {}
    """File hashes from before the model first loaded: by the option, variable or path that names them, or `imports`."""

    IMPORTS: ClassVar = "imports"
    WEIGHTS: ClassVar = (".safetensors", ".pt", ".pth", ".bin", ".ckpt", ".onnx", ".gguf", ".npz", ".h5", ".nemo")

    def differing_file(self, other: "ModelInfo") -> str:
        """The first file that differs between the two, or "".

        One that only one of them has counts only in a folder of weights, since elsewhere the model may have written it.
        """
        for origin in sorted(self.files.keys() & other.files.keys()):
            ours, theirs = self.files[origin], other.files[origin]
            has_weights = any(name.endswith(self.WEIGHTS) for name in ours | theirs)
            for name in sorted(ours | theirs if has_weights else ours.keys() & theirs.keys()):
                if ours.get(name) != theirs.get(name):
                    return f"{name} (from {origin})"
        return ""


class EarlyStop(Struct, frozen=True):
    """Why a run ended before its last sample."""

    by: Literal["gate", "time"]
    reason: str
    left: int
    """How many samples never ran. They are among the deselected ones."""
    stuck: tuple[str, ...] = ()
    """Those of them on which the model had failed, or was stuck, when the time ran out."""


class Scope(Struct, frozen=True, omit_defaults=True):
    """Where pytest looked for tests and what it found, which tells a test that is gone from one that is left out."""

    paths: tuple[str, ...] = ()
    """The folders and whole files that it was given, from its root folder."""
    ignored: tuple[str, ...] = ()
    """The paths and patterns that it was told to ignore."""
    own_tests: tuple[str, ...] = ()
    """The id of each of the user's own tests that it found, selected or not."""
    untested: tuple[str, ...] = ()
    """The chosen samples for which it found no test. They are among the deselected ones."""

    def covers(self, file: str) -> bool:
        def is_under(paths: Iterable[str]) -> bool:
            return any(PurePosixPath(file).is_relative_to(path) or fnmatch(file, path) for path in paths)

        return is_under(self.paths) and not is_under(self.ignored)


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
    shared_hardware: bool | None = None
    """Whether a measuring model was at work on the model's processor or GPU during a reply. None if it is not known."""
    hardware: str = ""
    """What the model ran on. Empty if it is not known."""
    selection: Selection = Selection()
    scope: Scope = Scope()
    narrowed_by: str = ""
    """The pytest option, such as `--lf`, that chose the samples by their results in an earlier run."""
    watched: bool = False
    """Whether `--early-stop` looked at the results along the way, which uses up some of the false-alarm budget."""
    stopped_early: EarlyStop | None = None
    scoring_arguments: tuple[str, ...] = ()
    """The tests, data and measuring models as they were typed, with which other replies can be scored alike."""
    datasets: dict[str, DatasetInfo] = {}
    """Every dataset in the data, selected or not, in the benchmarks' order."""
    selected: dict[str, list[str]] = {}
    """The ids that the run was to score, by dataset."""
    deselected: dict[str, list[str]] = {}
    """The ids that were in the data but left out by a selection, by dataset."""
    metrics: dict[str, MetricDefinition] = field(default_factory=BUILT_IN_METRICS.copy)
    """Every metric that a record may have, in the order in which they are shown."""
    benchmarks: dict[str, BenchmarkInfo] = {}
    """Those that came from other packages, by name."""
    command: tuple[str, ...] = ()
    """pytest's arguments, without secrets."""
    libraries: dict[str, str] = {}
    """The versions of Python and of the libraries that measure."""
    devices: dict[str, str] = {}
    """Where each measuring model that was loaded ran, and the model itself if it says so, by name."""
    usage: dict[str, dict[str, int]] = {}
    """Requests and tokens, by judge."""
    notes: tuple[str, ...] = ()
    """What a reader of the scores must know, such as how the run differs from a paper."""


def total_usage(parts: Iterable[dict[str, dict[str, int]]]) -> dict[str, dict[str, int]]:
    """Adds up the requests and tokens of each judge."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for judge, counts in (entry for part in parts for entry in part.items()):
        totals[judge].update(counts)
    return {judge: dict(counts) for judge, counts in totals.items()}
