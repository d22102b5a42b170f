import json

import pytest

from pytest_spokenbench.benchmarks.mtalk.catalogue import dimension_named
from pytest_spokenbench.benchmarks.mtalk.loader import load
from pytest_spokenbench.benchmarks.mtalk.outputs import read_outputs
from pytest_spokenbench.core.errors import InputError, ModelFailed
from tests.support.dialogues import rows, wav, write_parquet


def entry(turn, number="1-1", **fields):
    question = f"./audio_new/scene1/record_{number}/{number}-turn{turn}_sem.wav"
    return {"question": question, "dialogue": {"org/x": f"./out/{number}-{turn}.wav"}, **fields}


@pytest.fixture
def replay(tmp_path):
    samples = list(load(write_parquet(tmp_path / "set", [*rows("1-1"), *rows("1-2")])))
    (tmp_path / "out").mkdir()

    def read(*dialogues, model=None, present=("1-1-1", "1-1-2")):
        for name in present:
            (tmp_path / "out" / f"{name}.wav").write_bytes(wav(0.1))
        (tmp_path / "out.json").write_text(json.dumps({"Semantic information": dialogues}))
        return read_outputs(tmp_path / "out.json", samples, model)

    return read


def test_turns_go_by_their_file_names_and_paths_by_the_file_s_folder(replay, tmp_path):
    recording = replay([entry(2), entry(1)])
    assert recording.spoken
    heard = [turn.audio for turn in recording.replies["mtalk/semantic/1-1"]]
    assert heard == [str(tmp_path / "out" / name) for name in ("1-1-1.wav", "1-1-2.wav")]


def test_a_dialogue_with_a_turn_left_out_fails(replay):
    failure = replay([entry(2)]).replies["mtalk/semantic/1-1"]
    assert isinstance(failure, ModelFailed)
    assert str(failure).endswith("no reply to turn 1")


def test_a_missing_file_beside_others_is_not_replaced_by_its_text(replay):
    written = {"dialogue_transcription": {"org/x": "At six."}}
    recording = replay([entry(1), entry(2)], [entry(n, "1-2", **written) for n in (1, 2)])
    assert all(turn.audio and turn.text is None for turn in recording.replies["mtalk/semantic/1-2"])


def test_with_neither_audio_nor_text_nothing_is_scored(replay):
    with pytest.raises(InputError, match="none of the audio of org/x is there"):
        replay([entry(1), entry(2)], present=())


@pytest.mark.parametrize(
    ("dialogues", "message"),
    [
        ([[entry(1, dialogue={"x": "a.wav", "y": "b.wav"})]], "--model-option=model=NAME, from 'x', 'y'"),
        ([[entry(1, question_transcription="When does the pharmacy close?")]], "answer other questions"),
        ([[entry(3)]], "is turn 3, and mtalk/semantic/1-1 has 2"),
        ([[entry(1), entry(1)]], "entry 2: turn 1 appears twice"),
        ([[entry(1)], [entry(2)]], "dialogue 2, entry 1: mtalk/semantic/1-1 appears twice"),
        ([[entry(1), entry(2, "1-2")]], "is no turn of semantic dialogue 1-1"),
        ([[entry(1, question="record_1-1/1-1-turn1_amb.wav")]], "is no turn of semantic dialogue 1-1"),
        ([[entry(1, question="first.wav")]], "names no dialogue"),
        ([[entry(1, dialogue={"x": "../elsewhere.wav"})]], "leads outside"),
        ([[{"question": "record_1-1"}]], "missing required field `dialogue`"),
        ([entry(1)], "must be a list of dialogues"),
    ],
)
def test_a_bad_file_is_named_with_its_place(replay, dialogues, message):
    with pytest.raises(InputError, match=rf"out\.json: .*{message}"):
        replay(*dialogues)


def test_other_json_is_not_ours(tmp_path):
    (tmp_path / "other.json").write_text('{"results": []}')
    assert read_outputs(tmp_path / "other.json", [], None) is None


def test_the_published_sample_has_no_audio_and_is_scored_as_text(project, judge_server, reference_data):
    path = reference_data / "mtalk-sample" / "sample.json"
    published = json.loads(path.read_text())
    listed = [
        row | {"transcription": f"(Calm) {turn['question_transcription']}"}
        for key, [dialogue] in published.items()
        for row, turn in zip(rows(kind=dimension_named(key).short), dialogue, strict=True)
    ]
    write_parquet(project.path / "set", listed)
    options = ("--model-option=model=Moshi", "--data=set", f"--judge={judge_server.spec()}")
    result = project.run(f"--model=replay:{path}", *options, env=judge_server.env).ok()
    assert "Text-only model" in result.output
    assert [figure["signature"]["output"] for figure in result.summary["datasets"].values()] == ["text"] * 3
    said = [turn["transcript"] for turn in result.records["mtalk/ambient/1-1"]["turns"]]
    assert said == [turn["dialogue_transcription"]["Moshi"].strip() for turn in published["Ambient sound"][0]]
