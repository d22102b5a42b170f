"""Speaking written questions with the real Piper."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from pytest_spokenbench import audio
from pytest_spokenbench.audio import synthesis
from pytest_spokenbench.audio.synthesis import speak, voice_file, voices_for
from pytest_spokenbench.core.errors import InputError

JOHN = "en_US-john-medium"


def own_voice(folder, name, settings='{"espeak": {"voice": "cmn"}}'):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.onnx").write_text("not a model")
    (folder / f"{name}.onnx.json").write_text(settings)
    return str(folder / f"{name}.onnx")


@pytest.mark.models
def test_each_language_gets_its_own_voices_or_its_default_and_none_is_loaded(tmp_path):
    chinese, english = own_voice(tmp_path, "li"), own_voice(tmp_path, "al", '{"language": {"family": "en"}}')
    assert voices_for("en", [english, chinese, JOHN]) == [english, JOHN]
    assert voices_for("zh", [english, chinese, JOHN]) == [chinese]
    assert voices_for("en", [chinese]) == voices_for("en", []) == ["en_US-ljspeech-medium"]


def test_a_voice_that_cannot_be_had_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    first, second = own_voice(tmp_path / "a", "li"), own_voice(tmp_path / "b", "li")
    for language, named, message in [
        ("en", ["john"], "There is no Piper voice 'john'"),
        ("en", [str(tmp_path / "gone.onnx")], "There is no Piper voice"),
        ("en", ["en_US-jon-medium"], "en_US-jon-medium is not in the Hugging Face cache"),
        ("zh", [first, second], "have one name"),
        ("zh", [own_voice(tmp_path, "li+wu")], "joins a voice to a condition"),
        ("zh", [own_voice(tmp_path, "odd", "[]")], "names no language"),
        ("sw", [first], "No voice speaks the language 'sw'"),
    ]:
        with pytest.raises(InputError, match=message):
            voices_for(language, named)
    with pytest.raises(InputError, match=r"li\.onnx: is not a Piper voice"):
        speak("你好", first)
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(InputError, match="pip install piper-tts"):
        voices_for("en", [])


@pytest.mark.models
def test_words_are_spoken_once_and_alike_in_another_process(tmp_path, monkeypatch):
    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path / "here"))
    spoken, say = [], synthesis.Voice.say
    monkeypatch.setattr(synthesis.Voice, "say", lambda voice, text: spoken.append(text) or say(voice, text))
    with ThreadPoolExecutor(6) as pool:
        paths = list(pool.map(speak, ["Good morning.", "No."] * 3, [JOHN] * 6))
    assert sorted(spoken) == ["Good morning.", "No."]
    assert len(set(paths)) == 2
    assert 0.5 < audio.read(paths[0]).duration_s < 2

    monkeypatch.setenv("SPOKENBENCH_CACHE", str(tmp_path / "elsewhere"))
    script = "import sys; from pytest_spokenbench.audio.synthesis import speak; speak(*sys.argv[1:])"
    subprocess.run([sys.executable, "-c", script, "Good morning.", voice_file(JOHN)], check=True)
    (made,) = (tmp_path / "elsewhere").rglob("*.wav")
    assert (made.name, made.read_bytes()) == (paths[0].name, paths[0].read_bytes())
