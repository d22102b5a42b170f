"""Real runs against a stand-in for a GPU: each fault ends in a right score, or in one clear message at the start."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from pytest_spokenbench.core.errors import InputError, StopRun
from pytest_spokenbench.measure.asr.ctranslate2 import CTranslate2Whisper, gpu_batch_size
from pytest_spokenbench.models.builtin import hf
from tests.support.project import CHEAP, LENIENT, SCRIPTED, STARTER

pytestmark = pytest.mark.models
REPEAT = ("--model=echo", f"--data={STARTER / 'uro'}", "--datasets=Repeat", "--limit=2")
ECHO = """
import os, pathlib, psutil
from pytest_spokenbench import Reply

def ours_is_loaded():
    pid = int(pathlib.Path("measuring.pid").read_text())
    return psutil.pid_exists(pid) and psutil.Process(pid).status() != "zombie"

class Echo:
    device = "cuda:0"

    def respond(self, conversation):
        pathlib.Path("asked").touch()
        if os.environ.get("NEEDS") == "more" or (os.environ.get("NEEDS") == "all" and ours_is_loaded()):
            raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
        return Reply(audio=conversation[-1].audio)

def load():
    return Echo()
"""


FLAKY_MOS = """
import os, sys

def measure_clips(self, clips, requests):
    if os.environ.get("FLAKY") and 3200 in map(len, clips):
        raise RuntimeError("cuFFT error: CUFFT_INTERNAL_ERROR")
    return [{"mos": 4.0} for _ in clips]

if sys.orig_argv[-2].endswith("service.process"):
    from pytest_spokenbench.measure.mos import DistillMos

    DistillMos.load, DistillMos.measure_clips = lambda self: None, measure_clips
"""


def import_path(folder):
    return os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))


@pytest.fixture
def gpu(project):
    """Gives the environment of a run on a GPU with this fault."""
    project.write("echo.py", ECHO)
    path = import_path(Path(__file__).parents[1] / "support" / "stand_in_gpu")
    return lambda fault, **more: {"STAND_IN_GPU": fault, "PYTHONPATH": path, **more}


@pytest.mark.parametrize(
    ("fault", "fix"),
    [("old-driver", "driver 570"), ("no-memory", "--unload-model"), ("no-kernels", "build for CUDA 12.6")],
)
def test_a_gpu_that_cannot_measure_stops_the_run_before_the_first_reply(project, gpu, fault, fix):
    output = project.run(*REPEAT, CHEAP[0], env=gpu(fault)).ok(pytest.ExitCode.USAGE_ERROR).output
    assert (output.count(fix), output.count("--measure-device=cpu")) == (1, 1)
    assert "Traceback" not in output
    assert not (project.path / "asked").exists()


def test_libraries_without_cuda_move_to_the_cpu_in_plain_view(project, gpu):
    result = project.run(*REPEAT, CHEAP[0], "-v", env=gpu("cpu-builds")).ok()
    assert result.output.index("whisper-tiny runs on the CPU") < result.output.index("[100%]")
    assert sum("runs on the CPU" in note for note in result.summary["notes"]) == 2
    assert result.manifest["devices"] == {"model": "cuda:0", "openai/whisper-tiny": "cpu", "distill-mos": "cpu"}
    assert "On cpu: openai/whisper-tiny, distill-mos" in result.output
    assert min(result.scores.values()) > 50


def test_the_same_error_on_reply_after_reply_stops_the_run(project, gpu):
    result = project.run(*REPEAT[:2], "--datasets=uro/basic/en", *CHEAP, env=gpu("sticky"))
    assert result.ok(pytest.ExitCode.INTERRUPTED).output.count("10 replies in a row") == 1


@pytest.mark.parametrize(("needs", "status"), [("all", "scored"), ("more", "failed")])
def test_a_model_that_runs_out_of_memory_is_asked_again_without_us(project, gpu, needs, status):
    result = project.run(*REPEAT, *CHEAP, env=gpu("none", NEEDS=needs)).ok(int(status == "failed"))
    assert set(result.statuses.values()) == {status}
    assert result.summary["devices"]["openai/whisper-tiny"] == "cuda"


def test_one_mos_error_keeps_the_score_and_the_gate_notices(project):
    project.counting_dataset(4)
    project.env["PYTHONPATH"] = import_path(project.write("site/sitecustomize.py", FLAKY_MOS).parent)
    args = ("--model=parrot", "--data=data", SCRIPTED[0])
    flaky = project.run(*args, env={"FLAKY": "yes"}).ok(1)
    assert list(flaky.scores.values()) == [100] * 4
    assert [record["metrics"].get("mos") for record in flaky.records.values()] == [4, None, 4, 4]
    assert "CUFFT_INTERNAL_ERROR" in flaky.records["uro/MLC/2"]["metric_errors"]["mos"]
    good = project.run(*args).ok()
    assert "1 sample lost (1 unmeasured)" in project.spokenbench("compare", good.folder, flaky.folder).ok(1).output


def test_a_torchaudio_from_another_build_is_named_by_doctor_with_its_fix(project):
    project.counting_dataset(1)
    site = project.write("site/torchaudio.py", "raise OSError('libc10_cuda.so: cannot open shared object file')").parent
    args = ("--model=parrot", "--data=data", SCRIPTED[0], LENIENT)
    output = project.spokenbench("doctor", *args, env={"PYTHONPATH": import_path(site)}).ok(1).output
    assert all(words in output for words in ("libc10_cuda.so", "from one index", "1 problem found"))
    assert "Traceback" not in output


def test_a_model_with_no_code_for_the_gpu_is_not_scored_0(project):
    project.counting_dataset(3)
    project.counting_model(before="raise RuntimeError('CUDA error: no kernel image is available for execution')")
    result = project.run("--model=counter", "--data=data").ok(pytest.ExitCode.INTERRUPTED)
    assert "The model cannot run on this GPU" in result.output
    assert "failed" not in result.statuses.values()


def test_hf_does_not_move_to_the_cpu_unasked(monkeypatch):
    monkeypatch.setattr(hf, "gpu_is_visible", lambda: True)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    with pytest.raises(InputError, match=r"would run on the CPU, since this torch .*--devices=cpu"):
        hf._load_weights("weights", SimpleNamespace(model_type="qwen2_audio", architectures=None), "auto")


@pytest.mark.parametrize(("free_gb", "size"), [(70, 32), (8, 12), (0.1, 1), (None, 8)])
def test_whispers_batch_fits_into_the_free_memory(free_gb, size):
    assert gpu_batch_size(3_100_000_000, free_gb and int(free_gb * 1e9)) == size


def test_a_batch_is_halved_for_either_of_ctranslate2s_memory_errors():
    errors = ["CUDA failed with error out of memory", *["cudaErrorInvalidDevice: invalid device ordinal"] * 9]

    def work(part):
        if len(part) > most:
            raise RuntimeError(errors.pop(0))
        return part

    backend, most = SimpleNamespace(batch_size=32), 4
    assert CTranslate2Whisper._within_memory(backend, work, list(range(32))) == list(range(32))
    assert backend.batch_size == 4
    most = 0
    with pytest.raises(StopRun, match="no memory left"):
        CTranslate2Whisper._within_memory(backend, work, [1, 2])
