"""Compresses a recording so that it fits into one request."""

import io

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.judges.llm.providers import Attachment

MAX_ATTACHMENT_BYTES = 14_000_000
"""Base64 makes this 18.7 MB, and services take 20 MB a request."""
_MP3_RATES = {8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000}
_BLOCK_FRAMES = 1 << 16


def attach(wav: bytes) -> Attachment:
    """Attach the WAV file as it is, or as mono MP3 if it is too large. Nothing is cut."""
    if len(wav) <= MAX_ATTACHMENT_BYTES:
        return Attachment(wav, "wav")
    import soundfile

    from pytest_spokenbench.audio.clip import AudioError
    from pytest_spokenbench.audio.decode import decode

    try:
        clip = decode(wav)
    except AudioError as error:
        raise Unscored(f"The recording cannot be sent to the judge: {error}.") from error
    rate = clip.rate if clip.rate in _MP3_RATES else 24_000
    frames, buffer = clip.mono(rate), io.BytesIO()
    # At most 80 kbit/s at any rate, so the longest audio that we decode fits.
    level = 0.6 if rate < 32_000 else 0.85
    with soundfile.SoundFile(
        buffer, "w", rate, 1, format="MP3", compression_level=level, bitrate_mode="CONSTANT"
    ) as file:
        for start in range(0, len(frames), _BLOCK_FRAMES):
            file.write(frames[start : start + _BLOCK_FRAMES])
    return Attachment(buffer.getvalue(), "mp3")
