import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from perf import mos_validity
from perf.mos_validity import buzzing, clipped, noisy
from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.measure import hardware, mos
from pytest_spokenbench.measure.audio_model import RATE, read_mono
from pytest_spokenbench.measure.mos import WINDOW_FRAMES, prepared
from tests.support.project import tone
from tests.support.spoken import noise, question, said, saved


def loaded(spec):
    measuring_model = mos.build(spec)
    measuring_model.load()
    return measuring_model


def scores(measuring_model, folder, *clips):
    requests = [{"audio": saved(folder / f"{number}.wav", clip)} for number, clip in enumerate(clips)]
    return [result["mos"] for result in measuring_model.measure(requests)]


@pytest.fixture(scope="module")
def distill():
    return loaded("distill-mos")


@pytest.mark.models
def test_noise_lowers_the_score_whatever_shares_the_batch(distill, tmp_path):
    clean = question("Repeat")
    hissing = clean + noise(6, -25)[: len(clean)]
    good, bad = scores(distill, tmp_path, clean, hissing)
    assert good > 4 > 3 > bad
    assert scores(distill, tmp_path, hissing) == [bad]


@pytest.mark.models
def test_any_length_has_a_score(distill, tmp_path):
    assert all(1 <= score <= 5 for score in scores(distill, tmp_path, np.zeros(0), np.zeros(RATE), noise(0.001, -20)))


@pytest.mark.models
def test_one_voice_scores_alike_on_short_and_long_replies(distill):
    short = [said(text) for text in ("Yes, that is correct.", "It is forty two.", "That depends on the weather.")]
    long = said(
        "The printing press made books affordable, and new ideas spread across Europe within a few decades. "
        "Bees visit thousands of flowers to make a single spoonful of honey."
    )
    assert max(map(len, short)) < 3 * RATE < 6 * RATE < len(long)
    *of_short, of_long = mos_validity.scores(distill, [*short, long])
    assert np.mean(of_short) == pytest.approx(of_long, abs=0.3)


@pytest.mark.models
def test_real_recordings_keep_their_score_when_shortened_or_padded(distill):
    paths = sorted(Path(os.environ.get("SPOKENBENCH_REFERENCE_DATA", ""), "real-speech").glob("*.wav"))
    if not paths:
        pytest.skip("SPOKENBENCH_REFERENCE_DATA names no folder with real-speech/")
    clips = [read_mono(path) for path in paths]
    whole = mos_validity.scores(distill, clips)
    for title in ("Its first 2 s", "3 s of zeros before"):
        change, most = mos_validity.HARMLESS[title]
        assert np.abs(mos_validity.scores(distill, [change(clip) for clip in clips]) - whole).mean() <= most, title


@pytest.mark.models
def test_no_damage_raises_the_score_of_a_short_reply(distill):
    clean = question("Repeat")[: 2 * RATE]
    damaged = {
        "clipped and buzzing": buzzing(clipped(clean)),
        "noisy": noisy(clean, 30),
        "very quiet": clean / 300,
        "padded with noise": np.concatenate([clean, noise(3, -40)]),
        "mute": clean * 0,
        "a click": np.eye(1, RATE, 99, np.float32)[0],
        "a beep": tone(0.3),
        "drowned by a beep": np.concatenate([tone(0.3), clean / 100]),
    }
    good, *bad = mos_validity.scores(distill, [clean, *damaged.values()])
    assert {name: score for name, score in zip(damaged, bad, strict=True) if not score < good - 0.3} == {}


@given(st.integers(0, 4 * RATE), st.integers(0, 4 * RATE), st.sampled_from([1, 2**-4, 2**-10]))
def test_silence_at_the_ends_and_loudness_do_not_change_what_is_heard(before, after, gain):
    speech = np.concatenate([noise(0.5, -20), noise(1, -50), noise(0.31, -20)])
    assert np.allclose(prepared(np.pad(speech, (before, after)) * gain) / gain, prepared(speech), atol=1e-5)


def test_a_long_pause_is_shortened_but_a_dropout_and_faint_noise_stay():
    def heard_s(between, click=0.0):
        frames = np.concatenate([noise(4, -30), between, noise(4, -30)])
        frames[0] += click
        return pytest.approx(len(prepared(frames)) / RATE, abs=0.03)

    assert heard_s(noise(3, -90)) == 8.1
    assert heard_s(noise(0.06, -200)) == 8.06
    assert heard_s(noise(3, -65)) == 11
    assert heard_s(noise(3, -65), click=1) == 11


@given(st.lists(st.integers(-32768, 32767), max_size=400))
def test_any_clip_fills_a_window(values):
    frames = prepared(np.array(values, np.float32) / 32768)
    assert (len(frames), frames.dtype, np.isfinite(frames).all()) == (WINDOW_FRAMES, np.float32, True)


@pytest.mark.models
def test_agrees_with_the_model_as_shipped(distill, tmp_path, monkeypatch):
    import torch
    from distillmos import ConvTransformerSQAModel

    (ours,) = scores(distill, tmp_path, np.concatenate([question("Repeat"), question("Gsm8kEval")])[: 9 * RATE])
    with torch.no_grad():
        shipped = float(ConvTransformerSQAModel().eval()(torch.tensor(prepared(read_mono(tmp_path / "0.wav")))[None]))
    assert ours == pytest.approx(shipped, abs=0.05)
    monkeypatch.setattr(hardware, "has_fast_bfloat16", lambda: False)
    assert loaded("distill-mos").measure([{"audio": str(tmp_path / "0.wav")}])[0]["mos"] == pytest.approx(
        shipped, abs=0.05
    )


@pytest.mark.parametrize(("length_s", "starts_s"), [(7.68, [0]), (9.68, [1]), (16.68, [2, 7]), (21.68, [2, 7, 12])])
def test_windows_are_the_middle_of_every_five_shipped_ones(length_s, starts_s):
    times = np.arange(round(length_s * RATE), dtype=np.float32)
    frames = (times + 1e6) * (-1) ** times
    frames[0] = 2e6  # Blocks are counted from the peak.
    windows = mos.build("distill-mos").windows(frames)
    assert {len(window) for window in windows} == {122_880}
    assert [(abs(window[1]) - 1e6) / RATE for window in windows] == pytest.approx(starts_s, abs=0.001)


@pytest.mark.parametrize(("spec", "version"), [("distill-mos", "middles/2"), ("utmos", "hearing/2")])
def test_the_signature_and_the_cache_carry_our_version(spec, version):
    assert mos.build(spec).name().endswith(f"+{version}")
    assert version in str(mos.build(spec).identity())


def test_an_unknown_name_is_refused_with_the_choices():
    with pytest.raises(InputError, match="distill-mos, utmos or none"):
        mos.build("nisqa")


def test_utmos_through_torch_hub_with_a_stand_in(tmp_path, monkeypatch):
    import torch

    repository = tmp_path / "hub" / "tarepan_SpeechMOS_v1.2.0"
    repository.mkdir(parents=True)
    (repository / "hubconf.py").write_text(
        "import torch\n"
        "class Seconds(torch.nn.Module):\n"
        "    def forward(self, wave, sr):\n"
        "        return torch.tensor([wave.shape[1] / sr])\n"
        "def utmos22_strong():\n"
        "    return Seconds()\n"
    )
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    padded = np.pad(noise(1, -20), RATE)
    assert scores(loaded("utmos"), tmp_path, padded, np.zeros(0), noise(130, -20)) == [3, 0.1, 65]

    def unreachable(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr(torch.hub, "load", unreachable)
    with pytest.raises(StopRun, match="--mos=distill-mos"):
        loaded("utmos")
