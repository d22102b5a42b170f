"""The options of a run, and their values as they were given. Every pytest run imports this, so it stays light."""

import difflib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

OptionType = Literal["string", "linelist", "bool", "int", "float"]

OPTIONS: dict[str, tuple[OptionType, str, str]] = {
    "model": ("string", "SPEC", "a module, a .py file, an entry point, or a built-in such as cascade or openai:ID"),
    "model-option": ("linelist", "KEY=VALUE", "an argument for the model's loader; repeatable"),
    "checkpoint": ("string", "PATH", "the checkpoint for the model's loader"),
    "model-python": ("string", "PATH", "the Python, or the environment's folder, that runs the model"),
    "model-cwd": ("string", "DIR", "the model's working folder"),
    "model-env": ("linelist", "KEY=VALUE", "an environment variable for the model; repeatable"),
    "devices": ("string", "0,1", "GPUs for the model, with a replica on each"),
    "replicas": ("int", "N", "copies of the model (default: one for each device)"),
    "concurrency": ("int", "N", "replies in flight (default: 1 a replica, 8 for a hosted model)"),
    "timeout-per-reply": ("float", "S", "seconds until a reply fails (default 300)"),
    "seed": ("int", "N", "seeds every turn, with the sample's id (default 0)"),
    "unload-model": ("bool", "", "generate every reply and free the model before the measuring models load"),
    "duplex-clock": ("string", "wall|steps", "what times a live conversation (default wall)"),
    "turn-detection": ("string", "silero", "lets a turn-based model take part in live conversations"),
    "data": ("linelist", "PATH", "a folder or zip of benchmark data; repeatable (default: the starter set)"),
    "datasets": ("linelist", "GLOB,...", "only these datasets or groups, such as 'Repeat*' or uro/basic/en"),
    "limit": ("int", "N", "the same N samples of each dataset"),
    "shard": ("string", "I/N", "one part of N, counting from 1, or `slurm` to read it from a job array"),
    "conditions": ("linelist", "NAME,...", "each sample under each of these, such as clean,phone,babble:5+phone"),
    "voices": ("linelist", "VOICE,...", "the Piper voices that speak a suite's written questions"),
    "repeats": ("int", "N", "each sample under N seeds, counted as one (default 1)"),
    "ray": ("string", "ADDRESS", "run the replicas and measuring models on this Ray cluster: HOST:PORT or auto"),
    "preset": ("string", "quick|paper", "the measuring models (default quick: no key, no GPU)"),
    "judge": ("string", "SPEC", "local (default), hf:ID, anthropic[:ID], openai:ID, gemini:ID, yours, or local+SPEC"),
    "audio-judge": ("string", "SPEC", "a judge that hears: openai:ID or gemini:ID"),
    "votes": ("int", "N", "verdicts to average for each reply (default 1; 3 with --preset=paper)"),
    "rubrics": ("string", "DIR", "rubric files that replace ours by name"),
    "judge-concurrency": ("int", "N", "requests in flight to hosted judges (default 8)"),
    "judge-key-env": ("string", "NAME", "the environment variable with the key of a judge at an address of its own"),
    "caller": ("string", "SPEC", "what plays a suite's caller: local (default), or a model named as a judge is"),
    "caller-key-env": ("string", "NAME", "the environment variable with the key of a caller at an address of its own"),
    "asr": ("string", "ID", "what transcribes replies: a model, module:attribute or an entry point"),
    "mos": ("string", "NAME", "distill-mos, utmos or none"),
    "emotion": ("string", "ID", "the model that hears emotion"),
    "voice-reference": ("string", "FILE", "a recording of the voice to keep; adds the metric voice_similarity"),
    "diagnose": ("bool", "", "ask lost questions again in writing, to tell mishearing from not knowing"),
    "metric": ("linelist", "SPEC", "a metric for every reply, as module:attribute or an entry point; repeatable"),
    "measure-device": ("string", "N|cpu", "the GPU for the measuring models"),
    "out": ("string", "DIR", "the run folder (default: a new one under runs/)"),
    "name": ("string", "LABEL", "the run's label (default: its folder's name)"),
    "resume": ("bool", "", "continue the run in --out, or this model's latest under runs/"),
    "baseline": ("string", "PATH", "fail on a real drop from this run folder or baseline file"),
    "corrections": ("string", "FILE", "scores that overrule the judge (default: spokenbench-corrections.jsonl)"),
    "max-drop": ("linelist", "[KEY=]AMOUNT", "the drop that the gate lets through (default 2); repeatable"),
    "min-score": ("linelist", "KEY=VALUE", "a floor for a score; repeatable"),
    "max-value": ("linelist", "KEY=VALUE", "a ceiling for a figure such as first_audio:p95; repeatable"),
    "allow-lost": ("int", "N", "samples that may be missing, skipped, failed or unscored without failing the gate"),
    "strict-gate": ("bool", "", "fail when the gate is inconclusive"),
    "early-stop": ("bool", "", "end the run as soon as the gate is sure to fail"),
    "time-budget": ("string", "20m", "end the run after this long, with the verdict that the samples so far support"),
    "stall-timeout": ("float", "S", "seconds with no progress after which the run ends (default 1800)"),
}  # fmt: skip
"""By name: the type, the placeholder of the value, and the help."""
ADD_TO_SETTING = ("model-option", "model-env", "metric", "max-drop", "min-score", "max-value")
"""These add to the settings file's entries. Any other option replaces its setting."""


@dataclass(frozen=True)
class Options:
    """The values of the options by name, before they are checked. That of a `linelist` is a list."""

    typed: dict[str, Any]
    """From the command line or from keywords."""
    stored: dict[str, Any]
    """From the settings file."""
    file: Path | None
    """The settings file."""
    folder: Path
    """The working folder."""
    arguments: tuple[str, ...] = ()
    """The whole command line, which may hold keys."""
    root: Path | None = None
    """pytest's root folder, where pytest is running."""


def ini_name(name: str) -> str:
    return "spokenbench_" + name.replace("-", "_")


def nearest_option(flag: str, cutoff: float = 0.6) -> str:
    """The name of the option that a mistyped one, such as `--basline`, may stand for, or ""."""
    name = flag.removeprefix("--").removeprefix("spokenbench-")
    return next(iter(difflib.get_close_matches(name, OPTIONS, n=1, cutoff=cutoff)), "")


def argparse_settings(name: str) -> dict[str, Any]:
    """How argparse, or pytest's parser, is to take the option."""
    kind, metavar, _ = OPTIONS[name]
    if kind == "bool":
        return {"action": "store_true", "default": None}
    return {"action": "append" if kind == "linelist" else "store", "metavar": metavar, "default": None}
