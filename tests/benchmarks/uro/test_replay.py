"""`--model=replay:PATH` on our own runs, and on the output of URO-Bench's scripts."""

import json
import shutil

import pytest

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.session.data import load_samples
from tests.support.project import STARTER


def official_output(folder, questions, replies):
    folder.mkdir(parents=True)
    for name, texts in (("question_text", questions), ("pred_text", replies)):
        lines = [json.dumps({f"{position:04d}": text}) for position, text in enumerate(texts)]
        (folder / f"{name}.jsonl").write_text("\n".join(lines))
    return folder


def test_a_run_is_scored_again_without_its_model(project):
    project.counting_dataset(4)
    project.counting_model("assert row != 2\nif row == 3: row = 30")
    first = project.run("--model=counter", "--data=data", "-k", "not MLC/4", out="first").ok(1)
    (project.path / "counter.py").unlink()
    shutil.move(first.folder, project.path / "moved")

    again = project.run("--model=replay:moved", "--data=data").ok(1)

    assert again.scores == {"uro/MLC/1": 100, "uro/MLC/2": 0, "uro/MLC/3": 0, "uro/MLC/4": None}
    assert list(again.statuses.values()) == ["scored", "failed", "scored", "skipped"]
    project.dataset([{"target_text": 5}])
    assert (
        "uro/MLC/1 had another question or reference" in project.run("--model=replay:moved", "--data=data").ok(4).output
    )


def test_a_stopped_run_gives_the_replies_that_it_has_and_the_rest_stay_unscored(project):
    project.counting_dataset(3)
    project.counting_model()
    folder = project.run("--model=counter", "--data=data", out="first").ok().folder
    for name, kept in (("samples.jsonl", 1), ("replies.jsonl", 2)):
        (folder / name).write_text("".join(sorted((folder / name).read_text().splitlines(keepends=True))[:kept]))
    again = project.run("--model=replay:first", "--data=data").ok(1)
    assert list(again.statuses.values()) == ["scored", "scored", "unscored"]


def test_text_only_official_output_goes_by_position_and_not_by_id(project):
    project.dataset(
        [{"id": 2, "source_text": "Two?", "target_text": 2}, {"id": 1, "source_text": "One?", "target_text": 1}]
    )
    folder = official_output(project.path / "eval/basic/MLC", ["Two?", "one"], ["It is 2.", "It is 5."])
    result = project.run("--model=replay:eval", "--data=data").ok()
    assert result.scores == {"uro/MLC/2": 100, "uro/MLC/1": 0}
    assert result.summary["datasets"]["uro/MLC"]["signature"]["output"] == "text"

    (folder / "question_text.jsonl").write_text('{"0000": "Two?"}\n{"0001": "Three?"}')
    refused = project.run("--model=replay:eval", "--data=data").ok(4)
    assert "question_text.jsonl:2: the question is 'Three?', but uro/MLC/1 asks 'One?'" in refused.output


@pytest.mark.parametrize("place", ["audio", "pred_audio/prompt_6"])
def test_official_audio_is_found_and_a_missing_file_is_a_reply_without_audio(tmp_path, place):
    samples = list(load_samples([str(STARTER / "uro/basic/Repeat")]))
    folder = official_output(tmp_path / "Repeat", [sample.question for sample in samples], "abc")
    (folder / place).mkdir(parents=True)
    (folder / place / "0001.wav").touch()
    recording = benchmark("uro").read_outputs(tmp_path, samples, None)
    assert recording.spoken
    assert [(key, turns[0].audio) for key, turns in recording.replies.items()] == [
        ("uro/Repeat/1", None),
        ("uro/Repeat/2", str(folder / place / "0001.wav")),
        ("uro/Repeat/3", None),
    ]


def test_official_dialogues_are_read_and_checked(tmp_path):
    data = STARTER / "uro/pro/SpeakerAware-en"
    samples = list(load_samples([str(data)]))
    row = json.loads((data / "test.jsonl").read_text().splitlines()[1])
    (folder := tmp_path / "eval/pro/SpeakerAware-en/2").mkdir(parents=True)
    for entry in row["dialogue"]:
        entry["output_text"] = f"reply {entry['round']}"
        (folder / f"chat_{entry['round']}.wav").touch()
    (folder.parent / "output_with_text.jsonl").write_text(json.dumps(row))
    turns = benchmark("uro").read_outputs(tmp_path, samples, None).replies["uro/SpeakerAware-en/2"]
    assert [(turn.text, turn.audio) for turn in turns] == [
        (f"reply {n}", str(folder / f"chat_{n}.wav")) for n in range(3)
    ]

    row["dialogue"][2]["source_text"] = "Something else."
    (folder.parent / "output_with_text.jsonl").write_text(json.dumps(row))
    with pytest.raises(InputError, match="answer other questions"):
        benchmark("uro").read_outputs(tmp_path, samples, None)
