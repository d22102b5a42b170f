"""Finds the GPU, and says what a CUDA error means and what to do about it. Python 3.9 and its standard library only."""

from __future__ import annotations

import ctypes
import os
import platform
import re
from pathlib import Path

_NO_MEMORY = re.compile(r"out of memory|ALLOC_FAILED|MemoryAllocation|cudaErrorInvalidDevice\b", re.IGNORECASE)
"""CTranslate2 also reports a lack of memory as an invalid device."""
_SET_UP_FAULTS = {
    r"UnsupportedPtxVersion|unsupported toolchain": (
        "The NVIDIA driver is too old to compile this library's code for the GPU. Install driver 570 or later"
    ),
    r"no kernel image|NoKernelImage|ARCH_MISMATCH": (
        "The library was built without code for this GPU. For a V100 or older, install torch's build for CUDA 12.6"
    ),
    r"driver version is insufficient|InsufficientDriver|driver on your system is too old": (
        "The NVIDIA driver is too old for this library. Update it, or install a build for an earlier CUDA"
    ),
}


def gpu_is_visible() -> bool:
    """Whether the driver reports a GPU. It honours CUDA_VISIBLE_DEVICES."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    count = ctypes.c_int()
    failed = driver.cuInit(0) or driver.cuDeviceGetCount(ctypes.byref(count))
    return not failed and count.value > 0


def driver_summary() -> str:
    """How many GPUs the driver reports, and the latest CUDA that it can run. There must be a GPU."""
    driver, count, cuda = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.c_int()
    driver.cuDeviceGetCount(ctypes.byref(count))
    driver.cuDriverGetVersion(ctypes.byref(cuda))
    return f"{count.value} visible, with a driver for CUDA {cuda.value // 1000}.{cuda.value % 1000 // 10}"


def hardware_name() -> str:
    """This machine's processor, its usable cores and its GPUs, as far as the system names them."""
    sources = [Path("/proc/cpuinfo"), *Path("/proc/driver/nvidia/gpus").glob("*/information")]
    found = (re.search(r"(?m)^(?:model name|Model)\s*:\s*(.+)", each.read_text()) for each in sources if each.exists())
    names = sorted({name[1].strip() for name in found if name}) or [platform.processor() or platform.machine()]
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{' and '.join(names)} with {cores} cores"


def is_out_of_memory(message: str) -> bool:
    return bool(_NO_MEMORY.search(message))


def set_up_fault(message: str) -> str | None:
    """The cause and the fix, with no full stop, if the error shows that the library cannot run on this GPU at all."""
    return next((fix for sign, fix in _SET_UP_FAULTS.items() if re.search(sign, message, re.IGNORECASE)), None)


def why_torch_is_on_the_cpu() -> str:
    """The cause and the fix, with no full stop, when the driver has a GPU that torch does not use."""
    import torch

    if not torch.version.cuda:
        return "this torch was built without CUDA. Install a build that has it"
    return (
        f"this torch needs a driver for CUDA {torch.version.cuda}. Update the driver (CUDA 13 needs 580 or later), "
        "or install torch's build for an earlier CUDA"
    )
