"""Checks the options and turns them into Settings, once for each run, wherever they came from."""

import math
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from pytest_spokenbench.benchmarks import benchmarks
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import (
    MeasureSettings,
    ModelSettings,
    Preset,
    QuestionSettings,
    Selection,
    Settings,
    StopSettings,
)
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.session.corrections import corrections_file
from pytest_spokenbench.session.option_reader import OptionReader
from pytest_spokenbench.session.options import Options
from pytest_spokenbench.session.thresholds import read_thresholds

_SCORING_OPTIONS = (
    "data", "conditions", "voices", "repeats", "preset", "judge", "audio-judge", "votes", "rubrics", "asr", "mos",
    "emotion", "voice-reference", "metric", "judge-key-env", "corrections",
)  # fmt: skip
_MOST_REPEATS = 100
_STALL_S = 1800.0


def read_settings(options: Options, tests: Sequence[str] = ("bench/",), *, needs_judge: bool = True) -> Settings:
    """Raises InputError for an option that is wrong. `tests` are the paths that pytest was given.

    Without `needs_judge`, a preset that asks for an LLM judge may still lack one, as while its models are downloaded.
    """
    read = OptionReader(options)
    if read.value("diagnose") and read.value("unload-model"):
        raise InputError("--diagnose asks the model again after scoring, and --unload-model frees it before. Drop one.")
    for name in ("max-drop", "strict-gate"):
        if read.is_typed(name) and not read.value("baseline"):
            raise InputError(f"--{name} needs something to compare with. Add --baseline.")
    model = _model(read)
    settings = Settings(
        model=model,
        measure=_measure(read, needs_judge=needs_judge),
        selection=_selection(read),
        questions=_questions(read),
        baseline=read.path("baseline"),
        corrections=corrections_file(options),
        thresholds=read_thresholds(options),
        gate_is_typed=any(map(read.is_typed, ("baseline", "min-score", "max-value"))),
        stop=_stop(read),
        stall_s=read.seconds("stall-timeout", max(_STALL_S, 2 * model.timeout_s)),
        data=tuple(str(read.path("data", entry)) for entry in read.value("data") or ()),
        out=read.path("out"),
        runs=str(options.folder / "runs"),
        name=read.value("name"),
        resume=bool(read.value("resume")),
        ray=_ray(read.value("ray")),
        arguments=options.arguments,
        scoring_arguments=(*tests, *_scoring_arguments(options)),
    )
    _require_text(settings)
    return settings


def _scoring_arguments(options: Options) -> Iterator[str]:
    """The options that decide how replies are scored, as they were typed."""
    for name in _SCORING_OPTIONS:
        has_prefix = any(word.partition("=")[0] == f"--spokenbench-{name}" for word in options.arguments)
        typed = options.typed.get(name, [])
        for value in typed if isinstance(typed, list) else [typed]:
            yield f"--{'spokenbench-' if has_prefix else ''}{name}={value}"


def _require_text(settings: Settings) -> None:
    """Refuses a name that Python could not decode, since no run could store it."""
    try:
        msgspec.json.encode(settings)
    except UnicodeEncodeError as error:
        shown = f"The path {storable(error.object)}" if error.object.startswith(os.sep) else "An option"
        fix = "Rename it in UTF-8" if sys.getfilesystemencoding() == "utf-8" else "Set PYTHONUTF8=1"
        raise InputError(f"{shown} is not text in this locale. {fix}.") from None


def _selection(read: OptionReader) -> Selection:
    if (repeats := read.count("repeats") or 1) > _MOST_REPEATS:
        raise InputError(f"--repeats={repeats}: the limit is {_MOST_REPEATS}.")
    return Selection(
        datasets=read.names("datasets"), limit=read.count("limit"), shard=_shard(read.value("shard")), repeats=repeats
    )


def _stop(read: OptionReader) -> StopSettings:
    """An `early_stop` in a settings file waits for a gate, so that the run which makes the baseline can share it."""
    gated = bool(read.value("baseline") or read.merged("min-score"))
    if read.is_typed("early-stop") and not gated:
        raise InputError("--early-stop needs a gate that could fail. Add --baseline or --min-score.")
    deadline = None
    if (budget := read.value("time-budget")) is not None:
        found = re.fullmatch(r"(?:(\d*\.?\d+)h)? ?(?:(\d*\.?\d+)m(?:in)?)? ?(?:(\d*\.?\d+)s)?", budget.strip().lower())
        seconds = (
            sum(float(n or 0) * unit for n, unit in zip(found.groups(), (3600, 60, 1), strict=True)) if found else 0
        )
        if not 0 < seconds < math.inf:
            raise InputError(f"--time-budget={budget}: give a time with its unit, such as 90s, 20m or 1h30m.")
        deadline = time.time() + seconds
    return StopSettings(early=gated and bool(read.value("early-stop")), deadline=deadline)


def _questions(read: OptionReader) -> QuestionSettings:
    voices = (str(read.path("voices", each)) if each.endswith(".onnx") else each for each in read.names("voices"))
    return QuestionSettings(
        voices=tuple(dict.fromkeys(voices)), conditions=read.names("conditions"), folder=str(read.folder("conditions"))
    )


def _ray(address: str | None) -> str | None:
    if address and not re.fullmatch(r"auto|([\w.-]+|\[[0-9a-fA-F:]+\]):\d{1,5}", address):
        raise InputError("--ray takes the head's HOST:PORT, as `ray start` printed it, or auto. It takes no URL.")
    return address


def _model(read: OptionReader) -> ModelSettings:
    model_options, cwd = read.pairs("model-option"), read.path("model-cwd")
    if "checkpoint" in model_options:
        raise InputError("--model-option=checkpoint=...: pass --checkpoint=PATH instead, so that the run records it.")
    if cwd and not Path(cwd).is_dir() and not read.value("ray"):
        raise InputError(f"--model-cwd: {cwd} is not a folder. Check the path.")
    checkpoint = read.path_or_id("checkpoint")
    if checkpoint and cwd and Path(cwd, checkpoint).exists():
        checkpoint = str(Path(cwd, checkpoint))
    devices = tuple(
        part.strip().removeprefix("cuda:") for part in (read.value("devices") or "").split(",") if part.strip()
    )
    replicas = read.count("replicas")
    if replicas and replicas < len(devices):
        raise InputError(f"--replicas={replicas} would leave some of the {len(devices)} --devices idle. Raise it.")
    return ModelSettings(
        spec=(read.value("model") or "").strip(),
        options=model_options,
        checkpoint=checkpoint,
        python=_python(read),
        cwd=cwd,
        env=read.pairs("model-env"),
        devices=tuple(_device(device, "devices") for device in devices),
        replicas=replicas,
        concurrency=read.count("concurrency"),
        timeout_s=read.seconds("timeout-per-reply", 300.0),
        seed=read.count("seed", 0) or 0,
        unload=bool(read.value("unload-model")),
        clock=read.choice("duplex-clock", "wall", "steps"),
        turn_detection={"none": None, "silero": "silero"}[read.choice("turn-detection", "none", "silero")],
    )


def _measure(read: OptionReader, *, needs_judge: bool) -> MeasureSettings:
    presets = {"quick": Preset()} | {name: each for b in benchmarks().values() for name, each in b.presets.items()}
    name, device = read.value("preset") or "quick", read.value("measure-device")
    if name not in presets:
        raise InputError(f"--preset={name}: choose {' or '.join(presets)}.")
    hosted = "anthropic" if presets[name].needs_llm_judge else None  # It has no weights.
    return presets[name].resolve(
        name,
        asr=read.plugin(read.path_or_id("asr")),
        mos=read.value("mos") and read.value("mos").lower(),
        emotion=read.path_or_id("emotion"),
        voice_reference=read.path("voice-reference"),
        diagnose=read.value("diagnose"),
        metrics=tuple(read.plugin(spec.strip()) for entry in read.merged("metric") for spec in entry.split(",")),
        judge=read.plugin(read.value("judge")) or (hosted if not needs_judge else None),
        audio_judge=read.plugin(read.value("audio-judge")),
        votes=read.count("votes"),
        rubrics=read.path("rubrics"),
        judge_concurrency=read.count("judge-concurrency"),
        judge_key_env=read.value("judge-key-env"),
        caller=read.value("caller"),
        caller_key_env=read.value("caller-key-env"),
        device=device and _device(device.removeprefix("cuda:"), "measure-device"),
    )


def _device(device: str, option: str) -> str:
    if not re.fullmatch(r"\d+|cpu|(GPU|MIG)-[\w/-]+", device):
        raise InputError(f"--{option}: {device!r} is not a GPU. Give its number or UUID, or cpu.")
    return device


def _python(read: OptionReader) -> str | None:
    """Links are left as they are: following a virtual environment's `python` would leave the environment."""
    if (path := read.path("model-python")) is None:
        return None
    for candidate in (path, f"{path}/bin/python", read.value("model-python")):
        if found := shutil.which(candidate):
            return str(Path(found).absolute())
    if read.value("ray"):
        return path  # Only the nodes need to have it, and they check.
    raise InputError(f"--model-python: there is no Python at {path}. Give the program, or its environment's folder.")


def _shard(written: str | None) -> tuple[int, int] | None:
    if written is None:
        return None
    if written == "slurm":
        return _slurm_shard()
    found = re.fullmatch(r"(\d{1,6})/(\d{1,6})", written.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard={written}: give I/N with I from 1 to N, as in --shard=1/4, or `slurm`.")
    return int(found[1]), int(found[2])


def _slurm_shard() -> tuple[int, int]:
    try:
        task, count = (int(os.environ[f"SLURM_ARRAY_TASK_{name}"]) for name in ("ID", "COUNT"))
        first, step = (
            int(os.environ.get(f"SLURM_ARRAY_TASK_{name}", default)) for name, default in (("MIN", 0), ("STEP", 1))
        )
        last = int(os.environ.get("SLURM_ARRAY_TASK_MAX", first + (count - 1) * step))
    except (KeyError, ValueError):
        raise InputError(
            "--shard=slurm: this is not a task of a job array. Submit it with sbatch --array=1-N."
        ) from None
    if step < 1 or last != first + (count - 1) * step or not first <= task <= last:
        raise InputError(
            "--shard=slurm: the array's tasks are not evenly spaced. Use --array=1-N, or pass --shard=I/N."
        )
    return (task - first) // step + 1, count
