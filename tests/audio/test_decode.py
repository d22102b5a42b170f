import io
import itertools

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from pytest_spokenbench import audio
from tests.support.project import tone
from tests.support.spoken import question


def encoded(frames, rate=16_000, form="WAV", subtype=None):
    soundfile.write(file := io.BytesIO(), frames, rate, subtype, format=form)
    return file.getvalue()


class Pipe(io.BytesIO):
    """A writer cannot go back in it to fill in the length."""

    def seekable(self):
        return False

    seek = None


def by_ffmpeg(frames, rate, form, codec, file=io.BytesIO, **options):
    planes = np.ascontiguousarray(frames.reshape(len(frames), -1).T)
    layout = "stereo" if len(planes) == 2 else "mono"
    with av.open(file := file(), "w", format=form, options=options) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(planes, "fltp", layout)
        frame.sample_rate = rate
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def m4a(frames, rate):
    return by_ffmpeg(frames, rate, "ipod", "aac")


def bare_mp3(frames, rate):
    return by_ffmpeg(frames, rate, "mp3", "mp3", write_xing="0", id3v2_version="0")


def pitch(frames, rate):
    return np.abs(np.fft.rfft(frames)).argmax() * rate / len(frames)


ID3V1 = b"TAG" + b"A title".ljust(124) + b"\xff"
ID3V2 = b"ID3\4\0\0\0\0\0\x20" + bytes(32)
APE = b"APETAGEX" + bytes(range(200))
WRITERS = {
    **{
        f"{form} {subtype}": lambda frames, rate, form=form, subtype=subtype: encoded(frames, rate, form, subtype)
        for form, subtypes in {
            "WAV": ("PCM_16", "GSM610", "G721_32", "IMA_ADPCM", "NMS_ADPCM_32"),
            "OGG": ("VORBIS", "OPUS"),
            "MP3": ("MPEG_LAYER_III",),
            **dict.fromkeys(("FLAC", "AIFF", "CAF", "AU", "RF64", "W64", "NIST"), ("PCM_16",)),
        }.items()
        for subtype in subtypes
    },
    "MP3 with a tag first": lambda frames, rate: by_ffmpeg(frames, rate, "mp3", "mp3"),
    "MP3 with tags around": lambda frames, rate: ID3V2 + by_ffmpeg(frames, rate, "mp3", "mp3") + ID3V2 + ID3V1,
    "MP3 with no header": bare_mp3,
    "MP3 with no header and tags last": lambda frames, rate: bare_mp3(frames, rate) + APE + ID3V1,
    "FLAC with a tag first": lambda frames, rate: ID3V2 + encoded(frames, rate, "FLAC"),
    "FLAC of unknown length": lambda frames, rate: by_ffmpeg(frames, rate, "flac", "flac", Pipe),
    "M4A": m4a,
    "AAC": lambda frames, rate: by_ffmpeg(frames, rate, "adts", "aac"),
    "WebM": lambda frames, rate: by_ffmpeg(frames, rate, "webm", "libopus"),
}


@pytest.mark.parametrize("second_rate", [24_000, 48_000])
@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_files_joined_byte_by_byte_are_read_whole(write, second_rate):
    first, second = write(tone(0.5, 24_000), 24_000), write(tone(1, second_rate, 880), second_rate)
    assert audio.decode(first).duration_s == pytest.approx(0.5, abs=0.07)
    clip = audio.decode(first + second)
    assert clip.duration_s == pytest.approx(1.5, abs=0.15)
    ends = clip.mono()[: clip.rate // 2], clip.mono()[-clip.rate // 2 :]
    assert [pitch(frames, clip.rate) for frames in ends] == pytest.approx([440, 880], abs=4)


def test_an_mp3_is_read_past_the_length_in_its_header():
    joined = encoded(tone(0.5), form="MP3") + bare_mp3(tone(2), 16_000)
    assert audio.decode(joined).duration_s == pytest.approx(2.5, abs=0.15)


def test_two_tracks_of_one_ogg_file_are_not_taken_for_two_files():
    with av.open(file := io.BytesIO(), "w", format="ogg") as container:
        for stream in [container.add_stream("libopus", 48_000, layout="mono") for _ in range(2)]:
            frame = av.AudioFrame.from_ndarray(tone(1, 48_000)[None], "fltp", "mono")
            frame.sample_rate = 48_000
            container.mux([*stream.encode(frame), *stream.encode(None)])
    assert audio.decode(file.getvalue() * 2).duration_s == pytest.approx(2, abs=0.05)


@pytest.mark.parametrize("data", [ID3V2, ID3V2 + b"<html>" * 99, encoded(tone(1), form="FLAC") + b"fLaC\0\0\0\x22"])
def test_a_part_with_no_audio_in_it_is_refused(data):
    with pytest.raises(audio.AudioError, match="damaged"):
        audio.decode(data)


def test_joined_files_share_one_limit():
    with pytest.raises(audio.AudioError, match="over the limit of 1,200 s"):
        audio.decode(encoded(np.zeros(700 * 4000), 4000, "FLAC") * 2)


@pytest.mark.parametrize(
    ("gains", "expected"),
    [((1, -1), 1), ((-0.5, 1), 0.75), ((1, 1), 1), ((1, 0), 0.5), ((1, -1, 1, -1), 1), ((0, 0), 0)],
)
def test_channels_in_opposite_phase_do_not_cancel(gains, expected):
    clip = audio.from_array(tone(0.1)[:, None] * gains, 16_000)
    assert clip.mono() == pytest.approx(expected * tone(0.1), abs=1e-6)


@pytest.mark.parametrize("spikes", [[900], [-1e30, 900, 40], [900] * 80])
@pytest.mark.parametrize("silence_s", [0, 200])
def test_a_spike_is_clipped_and_the_speech_keeps_its_level(spikes, silence_s):
    speech = np.pad(question("Repeat"), (0, silence_s * 16_000))
    clip = audio.from_array(np.concatenate([speech, spikes]), 16_000)
    assert np.array_equal(clip.mono(), np.concatenate([speech, np.sign(spikes)]))


@pytest.mark.parametrize("peak", [1.5, 32_767])
def test_the_peaks_of_loud_speech_are_not_spikes(peak):
    speech = question("Repeat") / np.abs(question("Repeat")).max()
    assert np.allclose(audio.from_array(speech * peak, 16_000).mono(), speech, atol=1e-6)


@pytest.mark.parametrize(("seconds", "rate"), [(1, 11_127), (5, 24_001), (1, 383_999), (1, 4_001)])
def test_an_odd_rate_is_resampled(seconds, rate):
    frames = audio.from_array(tone(seconds, rate), rate).mono(16_000)
    assert np.allclose(frames[400:-400], tone(seconds)[400:-400], atol=1e-3)


def test_resampling_lets_no_high_tone_fold_back():
    assert audio.from_array(tone(1, 24_000, 8_500), 24_000).mono(16_000)[400:-400].std() < 1e-4


@pytest.mark.parametrize(
    ("form", "subtype", "rate"),
    [
        *(("WAV", depth, 44_100) for depth in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE")),
        ("WAV", "ULAW", 8000),
        ("WAVEX", "PCM_24", 96_000),
        ("FLAC", None, 96_000),
        ("MP3", None, 44_100),
        ("OGG", "VORBIS", 22_050),
        ("OGG", "OPUS", 48_000),
        ("M4A", None, 44_100),
    ],
)
def test_every_format_keeps_its_length_level_pitch_and_sides(form, subtype, rate):
    frames = np.stack([tone(1, rate), tone(1, rate, 880) / 2], axis=1)
    clip = audio.decode(m4a(frames, rate) if form == "M4A" else encoded(frames, rate, form, subtype))
    assert (clip.rate, clip.duration_s) == (rate, pytest.approx(1, abs=0.05))
    assert clip.frames.std(axis=0) == pytest.approx(frames.std(axis=0), rel=0.06)
    assert np.abs(np.fft.rfft(clip.frames, axis=0)).argmax(axis=0) / clip.duration_s == pytest.approx([440, 880], abs=2)


@pytest.mark.parametrize("size", [b"\xff\xff\xff\xff", b"\0\0\0\0"])
def test_a_streamed_wav_has_its_true_length(size):
    whole = encoded(tone(1))
    streamed = whole[:4] + size + whole[8:40] + size + whole[44:]
    assert audio.decode(streamed).wav() == whole
    assert audio.decode(streamed + streamed).duration_s == 2


def test_a_wav_with_no_frames_is_silence():
    clip = audio.decode(encoded(np.zeros(0)))
    assert (clip.duration_s, clip.onset_s()) == (0, None)


def test_loud_float_audio_is_turned_down_and_not_clipped():
    assert audio.from_array(tone(0.1) * 32768, 16_000).mono() == pytest.approx(tone(0.1) / 0.3, abs=1e-4)


def test_nan_in_a_file_is_named():
    with pytest.raises(audio.AudioError, match="NaN"):
        audio.decode(encoded(np.array([0.1, np.nan]), subtype="FLOAT"))


def test_a_playlist_cannot_make_us_read_another_file(tmp_path, monkeypatch):
    (tmp_path / "private.wav").write_bytes(encoded(tone(1)))
    monkeypatch.chdir(tmp_path)
    with pytest.raises(audio.AudioError, match="not audio in a known format"):
        audio.decode(b"ffconcat version 1.0\nfile private.wav\n")


@given(st.lists(st.integers(-32768, 32767), min_size=1, max_size=50))
def test_16_bit_audio_survives_bit_for_bit(values):
    stored = audio.from_array(np.array(values, np.int16), 16_000).wav()
    assert np.frombuffer(stored[44:], "<i2").tolist() == values
    assert audio.decode(stored).wav() == stored


@given(st.integers(0, 200), st.binary(max_size=8))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(place, damage):
    whole = encoded(tone(0.01))
    try:
        clip = audio.decode(whole[:place] + damage + whole[place + 4 :])
    except audio.AudioError:
        return
    assert np.isfinite(clip.frames).all()


@given(st.integers(0, 50), st.binary(min_size=1, max_size=2), st.sampled_from([None, 1, 2]))
def test_the_shortcut_for_plain_wav_gives_what_decoding_would(place, damage, channels):
    data = bytearray(encoded(tone(0.01)))
    data[place : place + len(damage)] = damage
    try:
        expected = audio.decode(bytes(data)).converted(None, channels).wav()
    except audio.AudioError:
        with pytest.raises(audio.AudioError):
            audio.as_wav(bytes(data), None, channels)
    else:
        assert audio.as_wav(bytes(data), None, channels) == expected


def half_second(form):
    file = io.BytesIO()
    soundfile.write(file, 0.3 * np.sin(np.arange(8000) / 5), 16_000, format=form)
    return file.getvalue()


@pytest.mark.parametrize("forms", list(itertools.permutations(["WAV", "FLAC", "OGG", "MP3"], 3)), ids="+".join)
def test_files_of_several_formats_are_read_whole(forms):
    assert audio.decode(b"".join(map(half_second, forms))).duration_s == pytest.approx(1.5, abs=0.1)


@pytest.mark.parametrize(
    ("after", "seconds"),
    [
        (half_second("WAV")[44:], 1),
        (b"TAG" + b"title".ljust(125), 0.5),
        (b"ID3\3\0\0\0\0\0\x20" + b"x" * 32, 0.5),
        (b"cue \x20\0\0\0" + b"x" * 32, 0.5),
        (bytes(4096), 0.5),
        (b"\r\n", 0.5),
    ],
    ids=["frames", "ID3v1", "ID3v2", "a chunk", "padding", "a line end"],
)
def test_frames_after_a_header_that_counts_only_the_first_chunk_are_read(after, seconds):
    assert audio.decode(half_second("WAV") + after).duration_s == seconds
