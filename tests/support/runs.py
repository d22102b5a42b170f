"""Runs built from given scores, for tests of whatever reads a run folder."""

from pathlib import Path

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.benchmarks.uro.catalogue import DATASETS
from pytest_spokenbench.core.records import DatasetInfo, Manifest, ModelInfo, Record
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.runs import folder as folders
from pytest_spokenbench.runs.folder import Run, account_for

SIGNATURE = {"asr": "whisper-small", "normaliser": "en/1", "judge": "local/1", "output": "speech", "mos": "distillmos"}
NEVER_RAN = "never ran"
DESELECTED = "deselected"


def dataset_named(key):
    source = "custom" if key.startswith("own/") else "official"
    return DATASETS.get(key) or Dataset(key, "qa", "zh" if key.endswith("-zh") else "en", source=source)


def make_record(dataset_key, number, given):
    """`given` is a score, a status other than "scored", or a dict of Record fields."""
    fields = given if isinstance(given, dict) else {"status" if isinstance(given, str) else "score": given}
    status = fields.get("status", "scored")
    defaults = {
        "id": f"{dataset_key}/{number}",
        "dataset": dataset_key,
        "status": status,
        "score": 0.0 if status == "failed" else None,
        "transcript": f"reply {number}" if status == "scored" else None,
        "reason": f"{status} on purpose",
        "hash": f"{number:016x}",
    }
    return Record(**(defaults | fields))


def make_run(scores, *, folder=Path("run"), signature=SIGNATURE, **manifest):
    """A run in memory.

    `scores` maps a dataset key to its samples, whose ids count from 1. Each is what `make_record` takes,
    or NEVER_RAN (selected, with no line), or DESELECTED. Other keywords are Manifest fields.
    """
    datasets, selected, deselected, records = {}, {}, {}, []
    for key, samples in scores.items():
        datasets[key] = DatasetInfo(dataset_named(key), dict(signature), len(samples))
        for number, given in enumerate(samples, 1):
            record = make_record(key, number, given)
            (deselected if given == DESELECTED else selected).setdefault(key, []).append(record.id)
            if given not in (DESELECTED, NEVER_RAN):
                records.append(record)
    fields = {"name": folder.name, "created": "2026-01-01T00:00:00Z", "model": ModelInfo("mymodel")} | manifest
    made = Manifest(datasets=datasets, selected=selected, deselected=deselected, **fields)
    return Run(folder, made, account_for(made, records))


def write_run(folder, scores, **options):
    """`make_run`, as a folder with run.json, samples.jsonl and summary.json. The caller writes any audio."""
    run = make_run(scores, folder=folder, **options)
    folders.write_run(run, summary_of(run))
    return run
