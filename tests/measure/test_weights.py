import os
import re
import shutil
import subprocess
import sys

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.measure import hardware
from pytest_spokenbench.measure.weights import fetch_weights, weights_identity, weights_name

COMMIT = "0123456789abcdef0123456789abcdef01234567"


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return folder


def offline(code, hub):
    """Runs Python with its own hub cache and no network, and returns what it printed."""
    environment = os.environ | {"HF_HUB_CACHE": str(hub), "HF_HUB_OFFLINE": "1"}
    source = f"import sys\nfrom pytest_spokenbench.measure import asr, mos, weights\n{code}"
    done = subprocess.run([sys.executable, "-c", source], env=environment, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def test_a_folder_is_named_by_what_decides_its_results(tmp_path):
    folder = write(tmp_path / "tuned", "config.json", "model.safetensors", "1_Pooling/config.json")
    name = weights_name(str(folder))
    assert re.fullmatch("tuned@[0-9a-f]{7}", name)
    assert weights_name(str(shutil.copytree(folder, tmp_path / "elsewhere" / "tuned"))) == name
    write(folder, "README.md", "optimizer.pt", "pytorch_model.bin", "checkpoint-1/model.safetensors")
    assert weights_name(str(folder)) == name
    seen = {weights_identity(str(folder))}
    for changed in ("model.safetensors", "config.json", "1_Pooling/config.json"):
        (folder / changed).write_text("new")
        seen.add(weights_identity(str(folder)))
    assert len(seen) == 4
    assert fetch_weights(str(folder)) == folder


@pytest.mark.parametrize("spec", ["", "./no/such/folder", "/no/such/folder", "two words", "a/b/c"])
def test_what_is_neither_an_id_nor_a_folder(spec):
    with pytest.raises(InputError, match="Give a Hugging Face id"):
        weights_name(spec)


def test_a_folder_without_weights(tmp_path):
    with pytest.raises(InputError, match="no weights in this folder"):
        weights_name(str(write(tmp_path, "config.json")))


def test_a_cached_model_needs_no_network_and_naming_loads_nothing(tmp_path):
    repository = tmp_path / "models--team--ears"
    write(repository / "snapshots" / COMMIT, "config.json", "model.safetensors")
    write(repository, "refs/main")
    (repository / "refs/main").write_text(COMMIT)
    printed = offline(
        "for model in asr.build('team/ears'), mos.build('distill-mos'):\n"
        "    print(model.name(), model.identity())\n"
        "print('heavy:', {'torch', 'transformers', 'ctranslate2', 'onnxruntime'} & set(sys.modules))\n"
        "print(weights.fetch_weights('team/ears'))\n"
        "weights.weights_name('team/eras')",
        tmp_path,
    )
    assert "team/ears@0123456+" in printed
    assert "heavy: set()" in printed
    assert f"{repository}/snapshots/{COMMIT}\n" in printed
    assert "InputError: team/eras is not in the Hugging Face cache" in printed


@pytest.mark.models
def test_the_fetched_revision_is_the_named_one():
    folder = fetch_weights("openai/whisper-tiny")
    assert weights_name("openai/whisper-tiny") == f"openai/whisper-tiny@{folder.name[:7]}"
    assert fetch_weights(f"openai/whisper-tiny@{folder.name}") == folder
    assert (folder / "model.safetensors").is_file()


@pytest.mark.parametrize(
    ("quota", "threads", "expected"),
    [("max 100000", "", 16), ("250000 100000", "", 3), ("max 100000", "4", 4), ("10000 100000", "64", 1)],
)
def test_cores_are_those_the_process_may_use(tmp_path, monkeypatch, quota, threads, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    (tmp_path / "cpu.max").write_text(quota)
    assert hardware.cores(tmp_path / "cpu.max") == expected
