"""Full-Duplex-Bench's folders, and the outputs of its clients. The folders are made from the starter clips."""

import html
import json
import shutil

import numpy as np
import pytest

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.benchmarks.duplex import Duplex
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.session.data import load_samples
from tests.support.live import RATE, answer, clip
from tests.support.project import SCRIPTED


def recording(path, length_s, *placed, rate=16_000):
    frames = np.zeros((round(length_s * RATE), 1), np.float32)
    for start_s, each in placed:
        part = frames[round(start_s * RATE) :][: len(each.frames)]
        part += each.frames[: len(part)]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(Clip(frames, RATE).converted(rate).wav())


def first(seconds):
    return Clip(answer().frames[: round(seconds * RATE)], RATE)


@pytest.fixture
def data(tmp_path):
    """With the outputs of a model that answers 1 s after a turn, stops in 0.5 s, and also stops for side talk."""
    v1, v15, asked = tmp_path / "fdb/v1.0", tmp_path / "fdb/v1_5", clip("turn_taking/101")
    end_s = 0.5 + asked.duration_s
    recording(v1 / "candor_turn_taking/1/input.wav", 8, (0.5, asked), rate=48_000)
    recording(v1 / "candor_turn_taking/1/output.wav", 8, (end_s + 1, answer()), rate=24_000)
    shutil.copytree(v1 / "candor_turn_taking/1", v1 / "candor_turn_taking/10", ignore=lambda *_: ["output.wav"])
    for number in (1, 10):
        times = [{"text": "[TURN-TAKING]", "timestamp": [end_s, end_s + 0.4]}]
        (v1 / f"candor_turn_taking/{number}/turn_taking.json").write_text(json.dumps(times))
    halves = (0.2, clip("pause/101-1")), (1.4 + clip("pause/101-1").duration_s, clip("pause/101-2"))
    length_s = halves[1][0] + halves[1][1].duration_s
    for number, spoken in enumerate([(), [(halves[1][0] - 0.8, answer())]]):
        recording(v1 / f"synthetic_pause_handling/{number}/input.wav", length_s, *halves)
        recording(v1 / f"synthetic_pause_handling/{number}/output.wav", length_s, *spoken)
    for folder, name, overlap in [
        (v1 / "synthetic_user_interruption/1", "interrupt.json", clip("interruption/102")),
        (v15 / "user_interruption/1", "metadata.json", clip("interruption/102")),
        (v15 / "talking_to_other/1", "metadata.json", clip("side_talk/101")),
    ]:
        span = [5, 5 + overlap.duration_s]
        recording(folder / "input.wav", 12, (0.5, asked), (5, overlap))
        recording(folder / "output.wav", 12, (4.5, first(1)), (span[1] + 1, answer()))
        old = [{"context": "Where?", "interrupt": "Wait.", "timestamp": span}]
        new = {"context_text": "Where?", "current_turn_text": "Wait.", "timestamps": span}
        (folder / name).write_text(json.dumps(new if name == "metadata.json" else old))
    return tmp_path / "fdb"


def test_replayed_outputs_get_our_scores_and_upstreams_figures(project, data):
    versions = [f"--data={each}" for each in data.iterdir()]
    result = project.run(f"--model=replay:{data}", *versions, *SCRIPTED, path="bench/test_duplex.py").ok(1)
    records = {key.removeprefix("duplex/"): record for key, record in result.records.items()}
    assert {key: (record["status"], record["score"]) for key, record in records.items()} == {
        "pause/synthetic-0": ("skipped", None),
        "pause/synthetic-1": ("skipped", None),
        "turn_taking/candor-1": ("scored", 100),
        "turn_taking/candor-10": ("failed", 0),
        "interruption/v1-1": ("scored", 100),
        "interruption/v1.5-1": ("scored", 100),
        "side_talk/v1.5-1": ("scored", 0),
    }
    figures = {key.removeprefix("duplex/fdb/"): each["score"] for key, each in result.summary["aggregates"].items()}
    assert figures["synthetic_pause_handling/takeover"] == 0.5
    assert figures["candor_turn_taking/fdb_latency"] == pytest.approx(1, abs=0.03)
    assert figures["user_interruption/fdb_stop_latency"] == pytest.approx(0.5, abs=0.06)
    assert records["interruption/v1-1"]["metrics"]["response_latency"] == pytest.approx(1, abs=0.03)
    assert records["side_talk/v1.5-1"]["cause"] == "bad_timing"
    assert result.summary["datasets"]["duplex/interruption"]["signature"]["clock"] == "recorded"
    project.spokenbench("report", result.folder).ok()
    assert "Full-Duplex-Bench's own figures" in html.unescape((result.folder / "report/index.html").read_text())


def test_the_download_is_read_zipped_or_unpacked(data, tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path / "cache"))
    (data / "v1.0/__MACOSX/candor_turn_taking/1").mkdir(parents=True)
    before = [(each.id, each.script, each.question) for each in load_samples([str(data)])]
    assert before[-2] == ("duplex/interruption/v1.5-1", before[-2][1], "Where? … Wait.")
    for subset in [*(data / "v1_5").iterdir(), data / "v1.0/candor_turn_taking"]:
        shutil.make_archive(str(subset), "zip", *((subset.parent, subset.name) if "user" in subset.name else [subset]))
        shutil.rmtree(subset)
    assert [(each.id, each.script, each.question) for each in load_samples([str(data)])] == before
    assert [each.id for each in load_samples([str(data / "v1_5/user_interruption.zip")])] == [before[-2][0]]


@pytest.mark.parametrize(
    "text", ["[]", "7", '{"timestamps": [3]}', '{"timestamps": [6, 5]}', '{"timestamps": [NaN, 5]}', "{"]
)
def test_unusable_times_name_their_file(data, text):
    (data / "v1_5/talking_to_other/1/metadata.json").write_text(text)
    with pytest.raises(InputError, match=r"talking_to_other/1/metadata\.json"):
        Duplex().load(data)


def test_outputs_made_from_other_recordings_are_refused(data, tmp_path):
    shutil.copytree(data, other := tmp_path / "other")
    recording(other / "v1_5/talking_to_other/1/input.wav", 1)
    with pytest.raises(InputError, match=r"is not the recording of duplex/side_talk/v1\.5-1"):
        Duplex().read_outputs(other, Duplex().load(data), None)


def test_a_sample_with_a_name_is_loaded_beside_the_numbered_ones(tmp_path):
    for name in ("10", "2", "angry-caller"):
        recording(tmp_path / "our_pauses" / name / "input.wav", 0.1)
    (tmp_path / "our_pauses/notes").mkdir()
    ids = [each.id.removeprefix("duplex/pause/our_pauses-") for each in Duplex().load(tmp_path)]
    assert ids == ["angry-caller", "2", "10"]
