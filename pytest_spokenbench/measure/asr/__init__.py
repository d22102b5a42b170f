"""Transcription: Whisper through CTranslate2, a FunASR model, or a user's own transcriber."""

from pathlib import Path

from pytest_spokenbench.core.plugins import is_plugin
from pytest_spokenbench.measure.base import MeasuringModel

DECODING = "decoding/3"
"""The version of all our own work between an audio file and its transcript, resampling included.

It is in every transcriber's cache identity and in the built-in ones' names. Raise it when a transcript can change.
"""


def build(spec: str) -> MeasuringModel:
    """Build the transcriber that `--asr` names.

    Requests are `{"audio": path, "language": "en", "zh" or None for any}`, and results `{"text": str}`. A result also
    has the "language" that was spoken, if the transcriber detected one with confidence. A request may have the model's
    own text as "written", which Whisper tests against the audio where its transcript differs. If that changes the
    transcript, the result has the earlier one as "first_hearing".
    """
    if spec.startswith("funasr:"):
        from pytest_spokenbench.measure.funasr import Paraformer

        return Paraformer(spec)
    if is_plugin("transcriber", spec) and not Path(spec).is_dir():
        from pytest_spokenbench.measure.asr.plugin import PluginTranscriber

        return PluginTranscriber(spec)
    from pytest_spokenbench.measure.asr.whisper import Whisper

    return Whisper(spec)
