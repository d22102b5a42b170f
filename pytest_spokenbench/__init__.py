"""Score spoken dialogue models with pytest. The names here are the whole Python interface.

This module also loads in every pytest run and inside a model's own environment. So it needs only Python 3.9 and its
standard library. A name's module is imported only when that name is used, and is found in the imports below.
"""

from pathlib import Path
from typing import TYPE_CHECKING

from pytest_spokenbench.models.contract import Message, Part, Reply

if TYPE_CHECKING:
    from pytest_spokenbench.answers.choices import extract_choice
    from pytest_spokenbench.answers.conclusions import extract_conclusion
    from pytest_spokenbench.answers.refusals import read_refusal
    from pytest_spokenbench.api import Comparison, Results, compare, evaluate, load_run
    from pytest_spokenbench.benchmarks.base import Benchmark
    from pytest_spokenbench.benchmarks.context import Score, ScoringContext
    from pytest_spokenbench.benchmarks.evidence import with_source
    from pytest_spokenbench.benchmarks.tables import Grid, Leaderboard
    from pytest_spokenbench.core.errors import InputError, Skipped, StopRun, Unscored
    from pytest_spokenbench.core.records import Aggregate, Record
    from pytest_spokenbench.core.responses import Replay, Response, ToolCall, Utterance
    from pytest_spokenbench.core.samples import Dataset, Input, Sample, Tool, Turn
    from pytest_spokenbench.files.hub import download_dataset
    from pytest_spokenbench.files.tables import Row, find_tables, read_table
    from pytest_spokenbench.files.unpack import unpack_archive
    from pytest_spokenbench.judges.base import Case, Judge, Verdict
    from pytest_spokenbench.judges.rubrics import Rubric
    from pytest_spokenbench.measure.asr.plugin import Transcriber
    from pytest_spokenbench.metrics import metric
    from pytest_spokenbench.runs.summary import Summary
    from pytest_spokenbench.text.markup import without_markup

__all__ = [
    "Aggregate", "Benchmark", "Case", "Comparison", "Dataset", "Grid", "Input", "InputError", "Judge", "Leaderboard",
    "Message", "Part", "Record", "Replay", "Reply", "Response", "Results", "Row", "Rubric", "Sample", "Score",
    "ScoringContext", "Skipped", "StopRun", "Summary", "Tool", "ToolCall", "Transcriber", "Turn", "Unscored",
    "Utterance", "Verdict", "compare", "download_dataset", "evaluate", "extract_choice", "extract_conclusion",
    "find_tables", "load_run", "metric", "read_refusal", "read_table", "unpack_archive", "with_source",
    "without_markup",
]  # fmt: skip
__version__ = "0.3.0"

if not TYPE_CHECKING:  # A type checker would take every mistyped name for one that this supplies.

    def __getattr__(name):
        import ast
        import importlib
        import random

        for node in ast.walk(ast.parse(Path(__file__).read_bytes())) if name in __all__ else ():
            if isinstance(node, ast.ImportFrom) and any(alias.name == name for alias in node.names):
                # Importing rich draws a random number, which would shift the seeded training run that calls us.
                state = random.getstate()
                found = globals()[name] = getattr(importlib.import_module(node.module), name)
                random.setstate(state)
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return [*__all__, "__version__"]
