"""Makes our own processes see a GPU, whose libraries work on the CPU or raise the error that STAND_IN_GPU names."""

import os
import sys
from pathlib import Path

ERRORS = {
    "old-driver": "parallel_for failed: cudaErrorUnsupportedPtxVersion: the provided PTX was compiled with an "
    "unsupported toolchain.",
    "no-memory": "parallel_for failed: cudaErrorInvalidDevice: invalid device ordinal",
    "sticky": "CUDA failed with error an illegal memory access was encountered",
}
FAULT = os.environ.get("STAND_IN_GPU")


def patch_ctranslate2():
    import ctranslate2

    real = ctranslate2.models.Whisper

    class Whisper:
        calls = 0

        def __init__(self, folder, **options):
            self._real = real(folder, **options | {"device": "cpu", "compute_type": "float32"})
            Path("measuring.pid").write_text(str(os.getpid()))

        def __getattr__(self, name):
            return getattr(self._real, name)

        def encode(self, features):
            Whisper.calls += 1
            if FAULT in ("old-driver", "no-memory") or (FAULT == "sticky" and Whisper.calls > 1):
                raise RuntimeError(ERRORS[FAULT])
            return self._real.encode(features)

    ctranslate2.get_cuda_device_count = lambda: int(FAULT != "cpu-builds")
    ctranslate2.get_supported_compute_types = lambda device: {"float32"}
    if FAULT != "cpu-builds":
        ctranslate2.models.Whisper = Whisper


def patch_torch():
    import torch

    def to(self, *args, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device")

    torch.cuda.is_available = lambda: FAULT == "no-kernels"
    if FAULT == "no-kernels":
        torch.nn.Module.to = to


if FAULT and os.environ.get("CUDA_VISIBLE_DEVICES") != "" and sys.orig_argv[-2].endswith("service.process"):
    from pytest_spokenbench.core import gpu

    gpu.gpu_is_visible = lambda: True
    patch_ctranslate2()
    from pytest_spokenbench.measure import hardware
    from pytest_spokenbench.measure.asr import ctranslate2

    if FAULT in ("cpu-builds", "no-kernels"):
        patch_torch()
    else:
        hardware.free_gpu_bytes = lambda: 8_000_000_000

    ctranslate2._load_cublas = lambda: None
