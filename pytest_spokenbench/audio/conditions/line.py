"""What transmission and playback do to speech: a telephone line, Opus, lost packets, clipping and another speed."""

import io
import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.random import RandomState

from pytest_spokenbench.audio.clip import Clip, Frames
from pytest_spokenbench.audio.conditions.effects import Step
from pytest_spokenbench.audio.conditions.levels import as_loud_as, block_size, peak, within_full_scale
from pytest_spokenbench.audio.decode import decode

_PHONE_RATE = 8_000
_PHONE_BAND_HZ = 300, 3_400
_PHONE_TAPS = 161
_OPUS_RATES = 8_000, 12_000, 16_000, 24_000, 48_000
_OPUS_OPTIONS = {"application": "voip", "vbr": "off", "frame_duration": "20", "compression_level": "1"}
"""The encoder's effort is low, as it is on a phone that saves its battery."""
_MEAN_BURST_PACKETS = 3
_PADDING_S = 0.1

_TEMPO_PADDING_S = 0.5
"""The filter drops its last window, so that has to be silence."""


def phone(clip: Clip, step: Step, random: RandomState) -> Clip:
    """Keep the telephone band, and pass it through G.711 mu-law."""
    from scipy.signal import firwin

    band = firwin(_PHONE_TAPS, _PHONE_BAND_HZ, pass_zero=False, fs=_PHONE_RATE).astype(np.float32)
    narrow = np.convolve(_padded(clip, _PHONE_RATE), band, "same")
    return _shaped_like(clip, decode(_encoded(narrow, _PHONE_RATE, "wav", "pcm_mulaw", {})))


def opus(clip: Clip, step: Step, random: RandomState) -> Clip:
    return _shaped_like(clip, decode(opus_file(clip, step.level)))


def opus_file(clip: Clip, kbps: float) -> bytes:
    """Encode the clip as a call would be: in one channel, in packets of 20 ms, at a constant bitrate."""
    rate = next((rate for rate in _OPUS_RATES if rate >= clip.rate), _OPUS_RATES[-1])
    return _encoded(_padded(clip, rate), rate, "ogg", "libopus", _OPUS_OPTIONS | {"b": str(round(kbps * 1000))})


def loss(clip: Clip, step: Step, random: RandomState) -> Clip:
    """Silence a share of the 20 ms packets, in bursts.

    The packets are cut into bursts and the bursts are shuffled, and packets are lost in that order. So even a short
    recording loses the share asked for, to within one packet, and a higher level loses all that a lower one does.
    """
    size = block_size(clip.rate)
    packets = -(-len(clip.frames) // size)
    burst_of = np.cumsum(random.random_sample(packets) < 1 / _MEAN_BURST_PACKETS)
    order = np.argsort(random.random_sample(packets + 1)[burst_of], kind="stable")
    frames = clip.frames.copy()
    for packet in order[: int(packets * step.level / 100 + random.random_sample())]:
        frames[packet * size : (packet + 1) * size] = 0
    return Clip(frames, clip.rate)


def clipped(clip: Clip, step: Step, random: RandomState) -> Clip:
    """Cut the waveform off at a share of its peak, and restore its level."""
    limit = step.level * peak(clip.frames)
    return as_loud_as(clip, Clip(np.clip(clip.frames, -limit, limit), clip.rate))


def speed(clip: Clip, step: Step, random: RandomState) -> Clip:
    """Make the speech faster or slower, and keep its pitch."""
    import av

    if step.level == 1:
        return clip
    frames = _av_frames(np.pad(clip.frames, ((0, round(_TEMPO_PADDING_S * clip.rate)), (0, 0))), clip.rate)
    first = next(frames)
    graph = av.filter.Graph()
    source = graph.add_abuffer(sample_rate=clip.rate, format="flt", layout=first.layout.name)
    graph.link_nodes(source, graph.add("atempo", str(step.level)), graph.add("abuffersink")).configure()
    changed = np.zeros((max(1, round(len(clip.frames) / step.level)), clip.channels), np.float32)
    rest = changed
    for frame in itertools.chain([first], frames, [None]):
        graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                piece = graph.pull().to_ndarray().reshape(-1, clip.channels)[: len(rest)]
                rest[: len(piece)] = piece
                rest = rest[len(piece) :]
    return Clip(changed, clip.rate)


def _av_frames(frames: Frames, rate: int) -> Iterator[Any]:
    """Hand audio of shape (frames, channels) to FFmpeg, a second at a time."""
    import av

    layout = "mono" if frames.shape[1] == 1 else f"{frames.shape[1]}c"
    for start in range(0, len(frames), rate):
        packed = np.ascontiguousarray(frames[start : start + rate]).reshape(1, -1)
        frame = av.AudioFrame.from_ndarray(packed, format="flt", layout=layout)
        frame.sample_rate, frame.pts = rate, start
        yield frame


def _padded(clip: Clip, rate: int) -> Frames:
    """The clip in one channel with silence after it, so that even a very short one fills a filter or a packet."""
    return np.pad(clip.mono(rate), (0, round(_PADDING_S * rate)))


def _encoded(sound: Frames, rate: int, container: str, codec: str, options: dict[str, str]) -> bytes:
    import av

    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container) as file:
        stream = file.add_stream(codec, rate=rate, options=options, layout="mono")
        for frame in _av_frames(within_full_scale(sound)[:, None], rate):
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return buffer.getvalue()


def _shaped_like(original: Clip, received: Clip) -> Clip:
    frames = received.converted(original.rate).frames[: len(original.frames)]
    return Clip(frames, original.rate).converted(channels=original.channels)
