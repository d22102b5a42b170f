"""Real speech through the real measuring models: the scores mean something."""

import json
import shutil
from statistics import fmean

import pytest
import soundfile

from pytest_spokenbench.benchmarks.uro.catalogue import DATASETS
from pytest_spokenbench.judges.local.judge import DEFAULT_MODEL, MODEL_VARIABLE
from tests.support.project import CHEAP, LENIENT, REPOSITORY, SCRIPTED, STARTER
from tests.support.tiny_emotion import tiny_emotion

pytestmark = pytest.mark.models

ANSWERS = REPOSITORY / "tests/data/answers"
CHECKABLE = [key for key, d in DATASETS.items() if d.tags["track"] == "basic" and d.mode in ("wer", "qa")]
SPEAKER = """
    import json, numpy, soundfile
    from pytest_spokenbench import Reply

    class Speaker:
        def __init__(self, kind):
            self.kind, self.known = kind, json.load(open("known.json"))

        def respond(self, conversation):
            name, reference = self.known[str(soundfile.info(conversation[-1].audio).frames)]
            if self.kind == "mute":
                return Reply(text=reference)
            if self.kind == "silent":
                return Reply(numpy.random.normal(0, 0.001, 48000) * (int(name[-1]) % 2), 16000, reference)
            return Reply(f"ANSWERS/{self.kind}/{name}.ogg", text=reference)

    def load(kind):
        return Speaker(kind)
"""


@pytest.fixture
def speaks(project):
    """Runs a model that knows each starter question by its length, and always writes the reference."""
    known = {}
    for key in CHECKABLE:
        folder = STARTER / key.replace("/", "/basic/")
        for row in map(json.loads, (folder / "test.jsonl").read_text().splitlines()):
            frames = len(soundfile.read(folder / row["source_wav"])[0])
            assert frames not in known
            known[frames] = (f"{folder.name}-{row['id']}", row["target_text"])
    project.write("known.json", json.dumps(known))
    project.write("speaker.py", SPEAKER.replace("ANSWERS", str(ANSWERS)))
    args = ("--model=speaker", f"--datasets={','.join(CHECKABLE)}", "--mos=none")
    return lambda kind, *more: project.run(*args, f"--model-option=kind={kind}", *more).ok()


def by_language(result):
    datasets = result.summary["datasets"]
    assert list(datasets) == CHECKABLE
    return [fmean(f["score"] for key, f in datasets.items() if DATASETS[key].language == each) for each in ("en", "zh")]


def test_a_model_that_speaks_the_references_scores_at_least_90(speaks):
    assert min(by_language(speaks("right"))) >= 90


def test_a_model_that_writes_the_references_and_speaks_wrong_answers_scores_at_most_10(speaks):
    result = speaks("wrong", CHEAP[0])
    assert max(by_language(result)) <= 10
    assert "London" in result.records["uro/MLC/2"]["transcript"]
    assert result.records["uro/MLC/2"]["metrics"]["error_rate"] == pytest.approx(100 / 6)


@pytest.mark.parametrize(
    ("kind", "flag", "words"), [("silent", "silent", "40 silent"), ("mute", "no_audio", "40 without audio")]
)
def test_silence_and_text_without_audio_score_0(speaks, kind, flag, words):
    result = speaks(kind, CHEAP[0], LENIENT)
    assert {(record["score"], record["transcript"], *record["flags"]) for record in result.records.values()} == {
        (0, "", flag)
    }
    assert words in result.output


def test_real_recordings_go_through_a_users_adapter_and_a_warm_cache_loads_nothing(project, reference_data):
    recordings = sorted((reference_data / "real-speech").glob("*.wav"))
    for name, language in (("English", "en"), ("Chinese", "zh")):
        files = [file for file in recordings if file.stem.startswith(("zh-", "glm4voice-1")) == (language == "zh")]
        rows = [{"id": file.stem, "source_wav": file.name, "source_text": "Say something."} for file in files]
        folder = project.write(f"data/{name}/test.jsonl", "\n".join(map(json.dumps, rows))).parent
        project.write(f"data/{name}/dataset.json", json.dumps({"mode": "open", "language": language}))
        for file in files:
            shutil.copy(file, folder)
    project.spokenbench("init").ok()
    args = ("--model=mymodel", "--data=data", "--asr=openai/whisper-base", LENIENT)

    cold = project.run(*args, "-v", "-n", "3").ok()

    assert len(cold.records) == 11
    (loaded,) = [line for line in cold.output.splitlines() if line.startswith("Measuring models loaded")]
    assert (loaded.count("whisper"), loaded.count("mos")) == (1, 1)
    for record in cold.records.values():
        chinese = any("\u4e00" <= character <= "\u9fff" for character in record["transcript"])
        assert chinese == (record["dataset"] == "uro/Chinese"), record
        assert len(record["transcript"]) > 8
        assert 2.5 < record["metrics"]["mos"] <= 5
    warm = project.run(*args, "-v", "-p", "no:xdist").ok()
    assert "Measuring models loaded: none" in warm.output
    assert {key: each["transcript"] for key, each in warm.records.items()} == {
        key: each["transcript"] for key, each in cold.records.items()
    }


def test_all_40_datasets_are_scored_or_say_what_they_need(project, judge_server):
    project.env |= judge_server.env | {MODEL_VARIABLE: DEFAULT_MODEL}
    args = ("--model=parrot", "--datasets=uro/*", "--limit=1", *SCRIPTED)
    plain = project.run(*args, "-v").ok()
    skipped = {key: figure["reason"] for key, figure in plain.summary["datasets"].items() if figure["score"] is None}
    assert list(plain.summary["datasets"]) == list(DATASETS)
    assert sorted(skipped) == ["uro/GenEmotion-en", "uro/GenEmotion-zh", "uro/SRT-en", "uro/SRT-zh"]
    for key, reason in skipped.items():
        assert ("--audio-judge" if "SRT" in key else "--emotion") in reason
        assert reason in plain.output
    assert plain.summary["aggregates"]["uro/pro"]["partial"]

    more = (f"--audio-judge={judge_server.spec('gemini')}", f"--emotion={tiny_emotion(project.path / 'emotion')}")
    whole = project.run(*args, *more, "--resume", out=plain.folder.name).ok()

    assert [figure["scored"] for figure in whole.summary["datasets"].values()] == [1] * 40
    assert not whole.summary["aggregates"]["uro/overall"]["partial"]
