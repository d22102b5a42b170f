"""Transcription: Whisper through CTranslate2, or a FunASR model."""

from pytest_spokenbench.measure.base import MeasuringModel


def build(spec: str) -> MeasuringModel:
    """Requests are `{"audio": path, "language": "en", "zh" or None for any}`, and results `{"text": str}`."""
    if spec.startswith("funasr:"):
        from pytest_spokenbench.measure.asr.paraformer import Paraformer

        return Paraformer(spec)
    from pytest_spokenbench.measure.asr.whisper import Whisper

    return Whisper(spec)
