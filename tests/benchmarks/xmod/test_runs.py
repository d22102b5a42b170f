"""Whole pytest runs."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.benchmarks.xmod.data import question, write_lines
from tests.support.browser import browser, page, plays  # noqa: F401
from tests.support.project import STARTER

PERCEIVER = f"--model={Path(__file__).with_name('perceiver.py')}"
STARTER_XMOD = f"--data={STARTER / 'xmod'}"
WITH_AUDIO = ("audio_text", "audio_vision", "text_audio", "vision_audio")
ALWAYS_A = """
import os
from pytest_spokenbench import Reply

class Model:
    inputs = INPUTS
    text_only = True

    def respond(self, conversation):
        print(*(os.path.basename(part.path) for part in conversation[-1].parts if part.path))
        return Reply(text="A")

def load():
    return Model()
"""


def scores(result):
    return {key.removeprefix("xmod/"): each["score"] for key, each in result.summary["aggregates"].items()}


def test_a_model_that_looks_and_listens_is_far_above_chance(project, page):  # noqa: F811
    result = project.run(PERCEIVER, "--datasets=xmod", "-v").ok()
    assert Counter(result.statuses.values()) == {"scored": 156}
    found = scores(result)
    assert (found["spatial"], found["temporal"], found["spatial/all_six"]) == pytest.approx((100, 100, 100))
    assert found["overall"] > 55
    assert "mixed down" not in result.output
    for line in ("Measuring models loaded: none", "chance", "Right in all six", "A→T − T→A"):
        assert line in result.output

    project.spokenbench("report", result.folder).ok()
    page.goto((result.folder / "report/index.html").as_uri() + "#in=xmod/count/vision_text")
    assert page.locator('td.heat[data-key="xmod/spatial/audio_text"]').inner_text().strip() == "100.0"
    assert page.locator("tr.guide th").all_inner_texts() == ["chance"]
    assert plays(page.locator("video").first)


def test_a_mono_mix_leaves_it_at_chance_on_the_spatial_questions(project):
    result = project.run(PERCEIVER, STARTER_XMOD, "--model-option=channels=1", "-m", "stereo or temporal").ok()
    found = scores(result)
    assert [found[f"spatial/{direction}"] for direction in WITH_AUDIO] == pytest.approx([25] * 4)
    assert found["temporal"] == pytest.approx(100)
    assert "the stereo questions were mixed down" in result.output


def test_a_limit_keeps_whole_items_and_undeclared_kinds_are_skipped(project):
    project.write("model.py", ALWAYS_A.replace("INPUTS", '("text", "audio", "image")'))
    result = project.run("--model=model", STARTER_XMOD, "--datasets=xmod/spatial", "--limit=2", "-n", "2").ok()
    records = result.records.values()
    assert list(Counter(each["item"] for each in records).values()) == [6] * 6
    skipped = {each["dataset"] for each in records if each["status"] == "skipped"}
    assert len(skipped) == 8
    assert all("vision" in key and "arrangements" not in key for key in skipped)
    names = [name for each in records for name in each.get("log", "").split()]
    assert len(names) == len(set(names)) > 50, "a file's name must not tell that two parts are the same"


def test_a_truncated_video_is_a_data_error_on_both_sides_of_a_comparison(project):
    project.write("model.py", ALWAYS_A.replace("INPUTS", '("text", "video")'))
    clips = project.path / "set/Data/clips"
    clips.mkdir(parents=True)
    rows = []
    for number in range(10):
        shutil.copyfile(STARTER / "xmod/media/count/1.mp4", clips / f"{number}.mp4")
        video = {"modality": "Video", "input": f"Data/clips/{number}.mp4"}
        rows.append(question("vision_text", "AB"[number == 9], conditions=video))
    whole = (clips / "3.mp4").read_bytes()
    (clips / "3.mp4").write_bytes(whole[: len(whole) * 3 // 4])
    write_lines(project.path / "set/data_lite/v2t.jsonl", rows, "04_temporal/count")

    first = project.run("--model=model", "--data=set", "-v").ok(1)
    broken = first.records["xmod/count/vision_text/lite-3"]
    assert (broken["status"], broken["score"]) == ("unscored", None)
    assert "the data file" in broken["reason"]
    assert "3.mp4" in broken["reason"]
    assert scores(first)["overall"] == pytest.approx(800 / 9)
    assert "XModBench Lite: do not rank" in first.output
    second = project.run("--model=model", "--data=set").ok(1)
    compared = " ".join(project.spokenbench("compare", first.folder, second.folder).ok().output.split())
    assert "left out on both sides: xmod/count/vision_text/lite-3" in compared


@pytest.mark.models
def test_a_spoken_answer_is_scored_on_what_was_said(project):
    """It writes A, and plays back the recording, which says the words of the right option."""
    project.write(
        "model.py",
        """
        from pytest_spokenbench import Reply

        class Model:
            inputs = ("text", "audio")

            def respond(self, conversation):
                return Reply(audio=conversation[-1].audio, text="A")

        def load():
            return Model()
        """,
    )
    result = project.run("--model=model", STARTER_XMOD, "--datasets=xmod/recognition/audio_text", "--mos=none").ok()
    (record,) = result.records.values()
    assert (record["score"], record["reason"]) == (100, "chose C, which is right"), json.dumps(record)
    assert {"asr", "extractor"} <= result.summary["datasets"][record["dataset"]]["signature"].keys()
