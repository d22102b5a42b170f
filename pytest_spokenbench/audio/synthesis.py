"""Speaks written words with Piper, the same way every time, and keeps the audio in the cache."""

import hashlib
import json
import re
import threading
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from pytest_spokenbench.audio.clip import Clip, Frames
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.settings import cache_dir
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.files.text import read_json

VERSION = "piper/1"
"""Raise it with any change to the audio that some words give, or to a default voice."""
DEFAULT_VOICES = {
    "de": "de_DE-thorsten-medium",
    "en": "en_US-ljspeech-medium",
    "es": "es_ES-davefx-medium",
    "fr": "fr_FR-siwis-medium",
    "zh": "zh_CN-huayan-medium",
}
_REPOSITORY = "rhasspy/piper-voices"
_NAME = re.compile(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(x_low|low|medium|high)")
_CHOICES = (
    f"Give a name from huggingface.co/{_REPOSITORY}, such as en_US-john-medium, "
    "or a .onnx file with its .onnx.json beside it."
)
_ESPEAK_LANGUAGES = {"cmn": "zh", "nb": "no"}
_SENTENCE_GAP_S = 0.2
_LOADING = threading.Lock()


class Voice:
    """A loaded Piper voice, which gives the same audio for the same text every time."""

    def __init__(self, spec: str, threads: int = 1) -> None:
        _require_piper()
        from onnxruntime import InferenceSession, SessionOptions
        from piper import PiperConfig, PiperVoice

        path = voice_file(spec)
        self.language = _language(spec)
        options = SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        try:
            config = PiperConfig.from_dict(read_json(_settings_file(path)))
            self._piper = PiperVoice(config=config, session=InferenceSession(path, options, ["CPUExecutionProvider"]))
        except Exception as error:  # ONNX Runtime's errors have no narrower base.
            raise InputError(f"{path}: is not a Piper voice ({one_line(str(error))}). {_CHOICES}") from error
        self.rate = int(config.sample_rate)

    def say(self, text: str) -> Frames:
        """Mono frames at `rate`, with a short pause after each sentence."""
        from piper import SynthesisConfig

        # Piper repeats itself exactly only without noise, and would take what is in [[ ]] for phonemes.
        steady = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0)
        sentences = self._piper.synthesize(re.sub(r"\[{2,}|\]{2,}", " ", text), steady)
        gap = np.zeros(int(_SENTENCE_GAP_S * self.rate), np.float32)
        return np.concatenate([gap[:0], *(part for chunk in sentences for part in (chunk.audio_float_array, gap))])


def voices_for(language: str, named: Sequence[str]) -> list[str]:
    """Those of the named voices that speak the language, or else its default voice. Downloads them, and loads none."""
    _require_piper()
    seen: dict[str, str] = {}
    for voice in named:
        if "+" in (name := voice_name(voice)):
            raise InputError(f"--voices: {voice} has a + in its name, which joins a voice to a condition. Rename it.")
        if (other := seen.setdefault(name, voice)) != voice:
            raise InputError(
                f"--voices: {other} and {voice} have one name, so their ids would be the same. Rename one."
            )
    if chosen := [voice for voice in seen.values() if language in (_language(voice), "")]:
        return chosen
    if not (default := DEFAULT_VOICES.get(language or "en")):
        raise InputError(f"No voice speaks the language {language!r}. Name one with --voices. {_CHOICES}")
    voice_file(default)
    return [default]


def voice_name(spec: str) -> str:
    """What the voice is called in ids and keys."""
    return Path(spec).name.removesuffix(".onnx")


def speak(words: str, voice: str) -> Path:
    """The WAV file of these words in this voice. It is made once, by whichever thread or process first asks."""
    from filelock import FileLock

    model = voice_file(voice)
    made_by = (VERSION, version("piper-tts"), file_hash(model), file_hash(_settings_file(model)))
    key = hashlib.sha256(json.dumps([made_by, words]).encode()).hexdigest()
    path = cache_dir() / "speech" / key[:2] / f"{key[2:32]}.wav"
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):
            if not path.is_file():
                with _LOADING:
                    speaker = _loaded(voice, made_by)
                clip = Clip(speaker.say(words)[:, None], speaker.rate)
                if clip.onset_s() is None:
                    raise Unscored(f"the voice {voice} makes no sound of {one_line(words)!r}. Reword the question")
                clip.save(path)
    return path


def voice_file(spec: str) -> Path:
    """The .onnx file of a voice that is given by name or by path. A named one is downloaded unless it is cached."""
    path = _downloaded(spec) if _NAME.fullmatch(spec) else Path(spec).expanduser()
    if not (path.is_file() and _settings_file(path).is_file()):
        raise InputError(f"There is no Piper voice {spec!r}. {_CHOICES}")
    return path


def _downloaded(name: str) -> Path:
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    model = _NAME.sub(r"\2/\1/\3/\4/\g<0>.onnx", name)
    files = (f"{model}.json", model)
    cached = [try_to_load_from_cache(_REPOSITORY, file) for file in files]
    if all(isinstance(path, str) for path in cached):
        return Path(str(cached[-1]))
    try:
        _, path = (hf_hub_download(_REPOSITORY, file) for file in files)
    except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it uses.
        if constants.HF_HUB_OFFLINE:
            raise InputError(f"The voice {name} is not in the Hugging Face cache.") from error
        cause = one_line(str(error).strip().partition("\n")[0]) or type(error).__name__
        raise InputError(
            f"Hugging Face did not give the voice {name} ({cause}). Check its name and the network. {_CHOICES}"
        ) from error
    return Path(str(path))


def _language(spec: str) -> str:
    """The ISO 639-1 code of what the voice speaks."""
    path = _settings_file(voice_file(spec))
    match read_json(path):
        case {"language": {"family": str(code)}} | {"espeak": {"voice": str(code)}}:
            code = re.split("[-_]", code)[0]
            return _ESPEAK_LANGUAGES.get(code, code)
    raise InputError(f"{path}: names no language, so it is not the settings of a Piper voice. {_CHOICES}")


def _settings_file(model: Path) -> Path:
    return Path(f"{model}.json")


def _require_piper() -> None:
    if find_spec("piper") is None:
        raise InputError(
            "Written questions are spoken by Piper, which is under the GPL and so is not in the plain install. "
            "Run `pip install piper-tts`, or give recordings, as in `say: {audio: FILE}`."
        )


@cache
def _loaded(spec: str, _made_by: tuple[str, ...]) -> Voice:
    """Load a voice once.

    It runs on one thread, which keeps the audio independent of the number of cores, and leaves those to the model.
    """
    return Voice(spec)
