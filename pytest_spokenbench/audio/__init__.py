"""Audio in memory: reading any format, converting, and writing 16-bit WAV."""

from pytest_spokenbench.audio.clip import AudioError, Clip, join
from pytest_spokenbench.audio.decode import as_wav, decode, from_array, read, read_data

__all__ = ["AudioError", "Clip", "as_wav", "decode", "from_array", "join", "read", "read_data"]
