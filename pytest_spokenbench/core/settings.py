"""Everything that a run was asked for, as plain data that every process reads."""

import os
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.metrics import MetricDefinition

OBJECT = "object:"
"""With the name of its class, this stands for a model in the process that called `evaluate`."""


class ModelSettings(Struct, frozen=True, kw_only=True):
    """What to evaluate, and where it runs."""

    spec: str
    options: dict[str, str] = {}
    checkpoint: str | None = None
    python: str | None = None
    cwd: str | None = None
    env: dict[str, str] = {}
    devices: tuple[str, ...] = ()
    replicas: int | None = None
    concurrency: int | None = None
    timeout_s: float = 300.0
    seed: int = 0
    unload: bool = False
    """Generate every reply and free the model before any measuring model loads."""
    clock: str = "wall"
    """What times a live conversation: `wall` or `steps`."""
    turn_detection: str | None = None
    """What tells a turn-based model, in a live conversation, when the user speaks."""

    @property
    def portable_env(self) -> dict[str, str]:
        """The variables that hold on any machine, which the choice of GPUs does not."""
        return {name: value for name, value in self.env.items() if name != "CUDA_VISIBLE_DEVICES"}

    @property
    def timed_by(self) -> dict[str, str]:
        """The parts that these settings add to the signature of live conversations."""
        return {"clock": self.clock, "turn_detection": self.turn_detection or "none"}


class MeasureSettings(Struct, frozen=True, kw_only=True):
    """What measures the replies, with the preset already applied. The defaults are the preset `quick`."""

    asr: str = "openai/whisper-small"
    asr_by_language: dict[str, str] = {}
    """Transcribers that take the place of `asr` for some languages."""
    literal: bool = False
    """Whether a transcript is taken as it is written, as in the papers: no second hearing, and homophones differ."""
    mos: str = "distill-mos"
    emotion: str | None = None
    """None is the default model, without which the samples that need one are skipped."""
    voice_reference: str | None = None
    """A recording of the voice that the replies should have."""
    diagnose: bool = False
    """Whether a question that lost points is asked again in writing."""
    metrics: tuple[str, ...] = ()
    """The user's own, as `--metric` names them."""
    judge: str = "local"
    audio_judge: str | None = None
    votes: int = 1
    audio_votes: int = 1
    rubrics: str | None = None
    """A folder of rubric files that replace ours by name."""
    judge_concurrency: int = 8
    judge_key_env: str | None = None
    """The variable with the key of a judge at an address of its own, or one for each judge with a comma between."""
    caller: str = "local"
    """What plays a suite's `caller`."""
    caller_key_env: str | None = None
    device: str | None = None
    """The GPU of the measuring models, or "cpu"."""
    named: tuple[str, ...] = ()
    """The settings that the user gave. A model named in one is checked even if no selected sample needs it."""
    notes: tuple[str, ...] = ()
    """What the preset has to say about a run made with these settings."""


class Preset(Struct, frozen=True):
    """A named choice of measuring models, such as those of a paper."""

    defaults: MeasureSettings = MeasureSettings()
    needs_llm_judge: bool = False
    note: str = ""
    """How a run still differs from the paper. `{judge}` stands for the run's judge."""

    def resolve(self, name: str, **options: Any) -> MeasureSettings:
        """The preset's settings, replaced by each of the user's options that is not None."""
        given = {option: value for option, value in options.items() if value is not None}
        settings = replace(self.defaults, **given, named=tuple(given))
        if self.needs_llm_judge and settings.judge.partition(":")[0].strip().lower() == "local":
            raise InputError(
                f"--preset={name} needs an LLM judge, as the papers used. "
                "Add --judge=hf:ID, anthropic[:ID], openai:ID or gemini:ID."
            )
        replaced = [f"--{o}={given[o]} replaces the paper's." for o in ("asr", "mos", "emotion", "votes") if o in given]
        return replace(
            settings,
            asr_by_language={} if "asr" in given else settings.asr_by_language,
            audio_votes=given.get("votes", settings.audio_votes),
            notes=(" ".join([self.note.format(judge=settings.judge), *replaced]),) if self.note else (),
        )


class Selection(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Which samples to run, beside pytest's own `-k` and `-m`."""

    datasets: tuple[str, ...] = ()
    limit: int | None = None
    shard: tuple[int, int] | None = None
    repeats: int = 1


class QuestionSettings(Struct, frozen=True, kw_only=True):
    """How the questions sound."""

    voices: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    """As typed."""
    folder: str = ""
    """What the paths in `conditions` are relative to."""


class Thresholds(Struct, frozen=True, kw_only=True):
    """What the gate lets through."""

    by_metric: dict[str, float] = {}
    """The drops that the user allows on a metric, or on SCORE, wherever no key says otherwise."""
    by_key: dict[str, float] = {}
    floors: dict[str, float] = {}
    ceilings: dict[str, float] = {}
    allow_lost: int = 0
    """How many samples may be newly missing, skipped, failed or unscored."""
    strict: bool = False
    """Whether an inconclusive comparison fails."""

    @property
    def has_limits(self) -> bool:
        """Whether something is checked that needs no baseline."""
        return bool(self.floors or self.ceilings)

    def as_options(self) -> list[str]:
        """The options that give these thresholds."""
        drops = (self.by_metric | self.by_key).items()
        options = [f"--max-drop={f'{key}=' if key else ''}{amount!r}" for key, amount in drops]
        options += [f"--min-score={key}={floor!r}" for key, floor in self.floors.items()]
        options += [f"--max-value={key}={ceiling!r}" for key, ceiling in self.ceilings.items()]
        options += [f"--allow-lost={self.allow_lost}"] if self.allow_lost else []
        return [*options, "--strict-gate"] if self.strict else options

    def allowed(self, metric: str, definition: MetricDefinition) -> float | None:
        """The drop that a metric is allowed in general. None if only a key can gate it."""
        return self.by_metric.get(metric, definition.max_drop)


class Caller(Struct, frozen=True):
    """How the engine reaches the process that called `evaluate`."""

    model_socket: str
    measuring_socket: str
    """Of the measuring process that the caller keeps between its runs."""
    measuring_pid: int


class StopSettings(Struct, frozen=True, kw_only=True):
    """When a run may end before its last sample."""

    early: bool = False
    """As soon as the gate is sure to fail."""
    deadline: float | None = None
    """In seconds since the epoch."""


class Settings(Struct, frozen=True, kw_only=True):
    """All the options of one run."""

    model: ModelSettings
    measure: MeasureSettings = MeasureSettings()
    selection: Selection = Selection()
    questions: QuestionSettings = QuestionSettings()
    baseline: str | None = None
    corrections: str | None = None
    """The team's file, if there is one."""
    thresholds: Thresholds = Thresholds()
    gate_is_typed: bool = False
    """Whether this run was told to check something, where a settings file speaks for every run."""
    stop: StopSettings = StopSettings()
    stall_s: float = 1800.0
    """How long the run may make no progress."""
    data: tuple[str, ...] = ()
    out: str | None = None
    runs: str = "runs"
    """Where a run with no `out` goes."""
    name: str | None = None
    resume: bool = False
    ray: str | None = None
    arguments: tuple[str, ...] = ()
    """The whole command line, which may hold keys."""
    scoring_arguments: tuple[str, ...] = ()
    """The tests, data and measuring models as they were typed."""
    caller: Caller | None = None

    @property
    def is_gated(self) -> bool:
        return self.baseline is not None or self.thresholds != Thresholds()

    @property
    def may_end_early(self) -> bool:
        return self.stop != StopSettings()


def cache_dir() -> Path:
    """Where measurements, converted weights and unpacked data are kept between runs."""
    if moved := os.environ.get("SPOKENBENCH_CACHE"):
        return Path(moved).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("spokenbench")
