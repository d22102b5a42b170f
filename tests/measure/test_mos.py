import numpy as np
import pytest

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.measure import hardware, mos
from pytest_spokenbench.measure.audio_model import RATE, read_mono
from tests.support.spoken import noise, question, saved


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
    noisy = clean + noise(6, -25)[: len(clean)]
    good, bad = scores(distill, tmp_path, clean, noisy)
    assert good > 4 > 3 > bad
    assert scores(distill, tmp_path, noisy) == [bad]


@pytest.mark.models
def test_any_length_has_a_score(distill, tmp_path):
    assert all(1 <= score <= 5 for score in scores(distill, tmp_path, np.zeros(0), np.zeros(RATE), noise(0.001, -20)))


@pytest.mark.models
def test_agrees_with_the_model_as_shipped(distill, tmp_path, monkeypatch):
    import torch
    from distillmos import ConvTransformerSQAModel

    (ours,) = scores(distill, tmp_path, np.concatenate([question("Repeat"), question("Gsm8kEval")])[: 9 * RATE])
    with torch.no_grad():
        shipped = float(ConvTransformerSQAModel().eval()(torch.tensor(read_mono(tmp_path / "0.wav"))[None]))
    assert ours == pytest.approx(shipped, abs=0.05)
    monkeypatch.setattr(hardware, "has_fast_bfloat16", lambda: False)
    assert loaded("distill-mos").measure([{"audio": str(tmp_path / "0.wav")}])[0]["mos"] == pytest.approx(
        shipped, abs=0.05
    )


@pytest.mark.parametrize(("length_s", "starts_s"), [(7.68, [0]), (9.68, [1]), (16.68, [2, 7]), (21.68, [2, 7, 12])])
def test_windows_are_the_middle_of_every_five_shipped_ones(length_s, starts_s):
    windows = mos.build("distill-mos").windows(np.arange(round(length_s * RATE), dtype=np.float32))
    assert {len(window) for window in windows} == {122_880}
    assert [window[0] / RATE for window in windows] == pytest.approx(starts_s, abs=0.001)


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
    assert scores(loaded("utmos"), tmp_path, noise(3, -20), np.zeros(0), noise(130, -20)) == [3, 0.1, 65]

    def unreachable(*_, **__):
        raise OSError("no route")

    monkeypatch.setattr(torch.hub, "load", unreachable)
    with pytest.raises(StopRun, match="--mos=distill-mos"):
        loaded("utmos")
