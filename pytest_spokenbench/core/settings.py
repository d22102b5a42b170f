"""Everything that a run was asked for, as plain data that every process reads."""

import os
from pathlib import Path
from typing import Literal

from msgspec import Struct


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


class MeasureSettings(Struct, frozen=True, kw_only=True):
    """Which models measure the replies. None leaves a part to the preset."""

    preset: Literal["quick", "paper"] = "quick"
    asr: str | None = None
    mos: str | None = None
    emotion: str | None = None
    judge: str = "local"
    audio_judge: str | None = None
    votes: int | None = None
    rubrics: str | None = None
    """A folder of rubric files that replace ours by name."""
    judge_concurrency: int = 8
    device: str | None = None
    """The GPU of the measuring models, or "cpu"."""


class Selection(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Which samples to run, beside pytest's own `-k` and `-m`."""

    datasets: tuple[str, ...] = ()
    limit: int | None = None
    shard: tuple[int, int] | None = None


class GateSettings(Struct, frozen=True, kw_only=True):
    """The regression gate's options, as typed."""

    baseline: str | None = None
    max_drop: tuple[str, ...] = ()
    min_score: tuple[str, ...] = ()
    allow_lost: int = 0
    """How many samples may be newly missing, skipped, failed or unscored."""
    strict: bool = False
    """Whether an inconclusive comparison fails."""


class Settings(Struct, frozen=True, kw_only=True):
    model: ModelSettings
    measure: MeasureSettings = MeasureSettings()
    selection: Selection = Selection()
    gate: GateSettings = GateSettings()
    data: tuple[str, ...] = ()
    out: str | None = None
    name: str | None = None
    resume: bool = False
    ray: str | None = None


def cache_dir() -> Path:
    """Where measurements, converted weights and unpacked data are kept between runs."""
    if moved := os.environ.get("SPOKENBENCH_CACHE"):
        return Path(moved).expanduser().absolute()
    from platformdirs import user_cache_path

    return user_cache_path("spokenbench")
