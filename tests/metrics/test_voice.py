"""`--voice-reference`, with a tiny random checkpoint. It proves the plumbing, and nothing about real voices."""

import json
import shutil

import numpy as np
import pytest

from perf.speech_faults import ANSWERS, louder, noise, part
from pytest_spokenbench.audio import Clip, join, read
from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.measure import voice
from pytest_spokenbench.metrics.builtin import VoiceSimilarity
from tests.support.project import SCRIPTED, STARTER, tone
from tests.support.tiny_xvector import tiny_xvector
from tests.test_scorer_versions import assert_unchanged

# One line for each version ever released. Add lines; never change or remove one.
RELEASED = """
windows/1 3c46d28aca07bd1e
"""
REFERENCE = STARTER / "uro/basic/Repeat/audio/audio_0001.ogg"
SPEECH = read(REFERENCE)


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    return tiny_xvector(tmp_path_factory.mktemp("models") / "xvector")


@pytest.mark.models
@pytest.mark.slow
def test_each_reply_is_compared_with_the_reference(project, checkpoint):
    project.dataset([{"target_text": "one"}] * 3, "Repeat")
    project.write(
        "replies.json", json.dumps({1600 * n: [str(path), None] for n, path in enumerate(_replies(project), 1)})
    )
    project.write("replayer.py", "from tests.support.replayer import load")
    env = {voice.MODEL_VARIABLE: str(checkpoint), "PYTHONPATH": str(STARTER.parent)}
    options = ("--model=replayer", "--model-option=replies=replies.json", "--data=data", *SCRIPTED)

    result = project.run(*options, f"--voice-reference={REFERENCE}", env=env).ok()

    same, other, silent = (result.records[f"uro/Repeat/{n}"]["metrics"].get("voice_similarity") for n in (1, 2, 3))
    assert (same, silent) == (pytest.approx(1, abs=0.002), None)
    assert 0 <= other < same
    signature = result.manifest["datasets"]["uro/Repeat"]["signature"]["metric:voice_similarity"]
    assert signature.startswith("xvector@")
    assert signature.endswith(f"+reference@{file_hash(REFERENCE)[:12]}")


def _replies(project):
    clips = [join([louder(SPEECH, -6), noise(SPEECH, 2)]), read(ANSWERS / "MLC-zh-1.ogg"), noise(SPEECH, 1)]
    for number, clip in enumerate(clips):
        (project.path / f"{number}.wav").write_bytes(clip.wav())
        yield project.path / f"{number}.wav"


@pytest.mark.models
def test_an_embedding_does_not_depend_on_its_batch(checkpoint):
    model = voice.XVector(str(checkpoint))
    model.load()
    model.try_out()
    clips = [SPEECH.mono(16_000), np.zeros(0, np.float32), tone(0.05), np.tile(SPEECH.mono(16_000), 9)]
    together = model.measure_clips(clips, [{}] * len(clips))
    for clip, found in zip(clips, together, strict=True):
        (alone,) = model.measure_clips([clip], [{}])
        assert found["embedding"] == (pytest.approx(alone["embedding"], abs=1e-4) if len(clip) else None)


@pytest.mark.models
def test_a_model_that_is_no_whole_x_vector_model_is_refused(checkpoint, tmp_path):
    config = json.loads((checkpoint / "config.json").read_text())
    folder = shutil.copytree(checkpoint, tmp_path / "other")
    (folder / "config.json").write_text(json.dumps(config | {"architectures": ["WavLMModel"]}))
    with pytest.raises(InputError, match="not an x-vector model"):
        voice.XVector(str(folder)).name()
    weights = folder / "model.safetensors"
    weights.write_bytes(weights.read_bytes().replace(b'"projector.weight"', b'"xxxjector.weight"'))
    with pytest.raises(InputError, match=r"no weights for projector\.weight"):
        voice.XVector(str(folder)).load()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        (b"hello", "not audio"),
        (noise(SPEECH, 5, 1e-4).wav(), "silent"),
        (join([part(SPEECH, 0, 0.3), noise(SPEECH, 5)]).wav(), "less than 2 s"),
        (Clip(tone(301, 4000)[:, None], 4000).wav(), "limit of 300 s"),
    ],
    ids=["missing", "text", "silent", "short", "long"],
)
def test_a_reference_that_cannot_serve_is_refused(tmp_path, content, words):
    if content:
        (tmp_path / "brand.wav").write_bytes(content)
    with pytest.raises(InputError, match=f"brand.wav: .*{words}"):
        VoiceSimilarity(str(tmp_path / "brand.wav"))


def test_a_bad_reference_and_a_missing_model_are_found_before_the_model_loads(project):
    project.counting_dataset(1)
    project.counting_model()
    options = ("--model=counter", "--data=data", *SCRIPTED)
    assert "brand.wav: No such file" in project.run(*options, "--voice-reference=brand.wav").ok(4).output
    empty = {"HF_HUB_CACHE": str(project.path / "hub"), "HF_HUB_OFFLINE": "1"}
    output = project.spokenbench("doctor", *options, f"--voice-reference={REFERENCE}", env=empty).ok(1).output
    assert f"{voice.DEFAULT_MODEL} is not in the Hugging Face cache" in " ".join(output.split())
    assert project.calls == []


def test_the_windows_change_only_with_their_version():
    swelling = tone(9) * np.linspace(0.2, 1, 9 * 16_000, dtype=np.float32)
    clips = [tone(0.5), swelling, np.concatenate([swelling, np.zeros(48_000, np.float32), tone(1)])]
    outputs = [[(len(each), round(float(each.std()), 3)) for each in voice.windows(clip)] for clip in clips]
    assert_unchanged(voice.WINDOWS, outputs, RELEASED)
