"""Real runs of the three starter sets, and of the condition `silence`."""

import json

import pytest
import soundfile

import pytest_spokenbench as sb
from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks import benchmark
from tests.support.project import SCRIPTED, STARTER

NAMES = ("mmau", "mmar", "mmsu")
ALL = [f"--data={STARTER / name}" for name in NAMES]
OVERALLS = [f"{name}/overall" for name in NAMES]
MODEL = """
import json, os, wave
import pytest_spokenbench as sb

class Model:
    '''Knows each answer if it hears anything, and otherwise says what GUESS says.'''

    inputs, text_only = ["audio", "text"], True

    def respond(self, conversation):
        with wave.open(conversation[-1].audio) as file:
            hears = any(file.readframes(file.getnframes())) and not os.environ.get("DEAF")
        right = json.load(open("answers.json"))[conversation[-1].text]
        return sb.Reply(text=f"The answer is {right}." if hears else os.environ.get("GUESS", "{}").format(right))

def load(checkpoint=None):
    return Model()
"""
GUESSER = """
import pytest_spokenbench as sb

class Model:
    inputs, text_only = ["audio", "text", "image"], True

    def respond(self, conversation):
        return sb.Reply(text="A")

def load(checkpoint=None):
    return Model()
"""


@pytest.fixture
def listener(project):
    samples = [sample for name in NAMES for sample in benchmark(name).load(STARTER / name)]
    answers = {each.turns[0].inputs[1].value: each.references[0][3:] for each in samples}
    project.write("answers.json", json.dumps(answers))
    project.write("listener.py", MODEL)
    return lambda *options, **env: project.run("--model=listener", *ALL, *options, env=env)


def test_silence_shows_what_survives_and_is_never_a_regression(project, listener):
    options = ("--conditions=clean,silence", "--min-score=mmau/overall=90")
    knowing = listener(*options).ok()
    assert set(knowing.scores.values()) == {100}

    guessing = listener(*options, f"--baseline={knowing.folder}", GUESS="Option B.").ok()
    said = "With no audio, mmau/overall is 33.3, so 33% of the same samples' 100.0 survives. Chance is 25.0."
    assert said in guessing.output
    scores = sb.load_run(guessing.folder).scores
    assert (scores["mmau/sound/part/difficulty_easy"], scores["mmar/overall@silence"]) == (100, pytest.approx(300 / 7))
    heard = guessing.records["mmar/music/2@silence"]["turns"][0]["inputs"][0]["path"]
    silence, recording = audio.read(guessing.folder / heard), audio.read(STARTER / "mmar/audio/2.ogg")
    assert (silence.frames.shape, silence.frames.any()) == (recording.frames.shape, False)
    project.spokenbench("report", guessing.folder).ok()
    assert "Chance is 25.0." in (guessing.folder / "report/index.html").read_text()

    mute = listener(*options, f"--baseline={knowing.folder}", "-rf", DEAF="1", GUESS="").ok(1)
    assert set(mute.scores.values()) == {0}
    failures = [line for line in mute.output.splitlines() if "FAILED" in line]
    assert failures
    assert not [line for line in failures if "@silence" in line]


def test_xmodbench_takes_silence_where_it_has_audio(project):
    project.write("guess.py", GUESSER)
    run = project.run("--model=guess", "--datasets=xmod/perception", "--limit=1", "--conditions=clean,silence").ok()
    silenced = {key.split("/")[2] for key, status in run.statuses.items() if status == "scored" and "@" in key}
    assert silenced == {"audio_vision", "audio_text", "vision_audio", "text_audio"}
    assert "Chance is 25.0." in run.output


def test_a_suites_cases_do_not_fail_under_silence(project):
    project.counting_dataset(2)
    project.counting_model("if not soundfile.read(conversation[-1].audio)[0].any(): return Reply(text='')")
    project.write("counter.py", "import soundfile\n" + (project.path / "counter.py").read_text())
    cases = "".join(f"  - {{id: c{n}, say: {{audio: MLC/audio/{n}.wav}}, must_say: '{n}'}}\n" for n in (1, 2))
    project.write("data/s.yaml", f"cases:\n{cases}")
    options = ("--model=counter", "--data=data/s.yaml", "--conditions=clean,silence", "--min-score=suite/s=90")
    run = project.run(*options).ok()
    assert "so 0% of the same samples' 100.0 survives." in run.output
    assert "Chance" not in run.output


@pytest.mark.models
def test_a_model_that_takes_no_text_hears_the_options_after_the_recording(project):
    folder = project.dataset([{"choices": ["1", "2"], "target_text": "1", "language": "en"}], "Mine")
    options = ("--data=data", "--conditions=clean,silence", *SCRIPTED)
    run = project.run("--model=parrot", *options).ok()
    signature = run.summary["datasets"]["uro/Mine"]["signature"]
    assert signature["text_voice"] == "en_US-ljspeech-medium+piper/1"
    clean, silenced = (soundfile.read(run.folder / each["turns"][0]["audio"])[0] for each in run.records.values())
    recording = soundfile.read(folder / "audio/1.wav")[0]
    assert (clean[:1600] == recording).all()
    assert not silenced[:1600].any()
    assert (silenced[1600:] == clean[1600:]).all()
    assert abs(silenced[3 * 16_000 :]).max() > 0.1

    replayed = project.run(f"--model=replay:{run.folder}", *options).ok()
    assert replayed.summary["datasets"]["uro/Mine"]["signature"] == signature
    project.run("--model=parrot", *options, "--resume", out=run.folder.name).ok()


def test_without_a_voice_or_an_emotion_model_only_the_samples_that_need_one_are_skipped(project, tmp_path):
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub"), "SPOKENBENCH_EMOTION_MODEL": ""}
    options = ("--model=parrot", *SCRIPTED, "--datasets=uro/Repeat,uro/GenEmotion-en,mmau/sound", "--limit=1")
    datasets = project.run(*options, env=offline).ok().summary["datasets"]
    assert datasets["uro/Repeat"]["scored"] == 1
    assert "whisper-large-v3 is not in the Hugging Face cache" in datasets["uro/GenEmotion-en"]["reason"]
    assert "the model takes no text, and the question cannot be spoken" in datasets["mmau/sound"]["reason"]
    for command in (["doctor"], ["download", "models"]):
        output = project.spokenbench(*command, *options, env=offline).ok().output
        assert output.count("skips the samples that need it") == 2
