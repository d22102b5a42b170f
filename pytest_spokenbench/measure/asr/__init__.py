"""Transcription: Whisper through CTranslate2, a FunASR model, or a user's own transcriber."""

from pathlib import Path

from pytest_spokenbench.core.plugins import is_plugin
from pytest_spokenbench.measure.base import MeasuringModel


def build(spec: str) -> MeasuringModel:
    """Requests are `{"audio": path, "language": "en", "zh" or None for any}`, and results `{"text": str}`."""
    if spec.startswith("funasr:"):
        from pytest_spokenbench.measure.asr.paraformer import Paraformer

        return Paraformer(spec)
    if is_plugin("transcriber", spec) and not Path(spec).is_dir():
        from pytest_spokenbench.measure.asr.plugin import PluginTranscriber

        return PluginTranscriber(spec)
    from pytest_spokenbench.measure.asr.whisper import Whisper

    return Whisper(spec)
