"""Broken voices through real runs: the default gate fails by the right checks, and passes a harmless change."""

import json
import re

import pytest

from perf.speech_faults import ANSWERS, FAULTS
from tests.support.project import CHEAP, REPOSITORY

pytestmark = pytest.mark.models

SENTENCES = {
    "Repeat-1": "The morning train was late, so we walked to the office.",
    "Repeat-2": "I don\u2019t think it\u2019s going to rain before the weekend.",
    "Repeat-3": "My sister keeps a small garden behind her house.",
    "Repeat-4": "We\u2019ll meet at the library and have lunch together.",
}
SAMPLES = 16


def test_faults_fail_the_gate_by_their_checks(project):
    """Four recordings serve all samples, so that Whisper hears each just once. The faults share three runs."""
    said = list(SENTENCES.items()) * (SAMPLES // len(SENTENCES))
    project.dataset([{"target_text": text} for _, text in said], "Repeat")
    replies = {1600 * row: [str(ANSWERS / f"{name}.ogg"), text] for row, (name, text) in enumerate(said, 1)}
    project.write("replies.json", json.dumps(replies))
    project.write("replayer.py", "from tests.support.replayer import load")
    options = ("--model=replayer", "--model-option=replies=replies.json", "--data=data", *CHEAP)

    def run(change, *more, **named):
        return project.run(
            *options, "-rf", f"--model-option=change={change}", *more, env={"PYTHONPATH": str(REPOSITORY)}, **named
        )

    good = run("same", out="good").ok()
    assert good.manifest["datasets"]["uro/Repeat"]["signature"]["metric:cut_off"] == "checks/2"
    run("softer+padded+resampled", "--baseline=good").ok()
    for change in ("rate+babble+stall+clipped+quiet", "fast+cut+muffled", "language"):
        result = run(change, "--baseline=good").ok(1)
        failed = set(re.findall(r"gate\[uro/Repeat/(\w+)", result.output))
        assert failed >= {FAULTS[name][0] for name in change.split("+")}, result.output
        marked = {
            mark[0] for record in result.records.values() for mark in record["turns"][0]["waveform"].get("marks", ())
        }
        assert marked >= failed & {"clipping", "longest_pause", "cut_off", "extra_speech"}

    # A run folder from before `bandwidth` existed is measured again, so it gates that check too.
    manifest = good.manifest
    del manifest["metrics"]["bandwidth"], manifest["datasets"]["uro/Repeat"]["signature"]["metric:bandwidth"]
    project.write("good/run.json", json.dumps(manifest).replace("checks/2", "checks/1"))
    records = good.records.values()
    for record in records:
        del record["metrics"]["bandwidth"]
    project.write("good/samples.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    assert "gate[uro/Repeat/bandwidth]" in run("fast+cut+muffled", "--baseline=good").ok(1).output
