"""Detects the GPU and the CPU cores without importing torch, since even a cache lookup needs the precision."""

import math
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from pytest_spokenbench.core.gpu import gpu_is_visible

Item = TypeVar("Item")
Output = TypeVar("Output")


@cache
def device() -> Literal["cuda", "cpu"]:
    return "cuda" if gpu_is_visible() else "cpu"


def torch_device() -> str:
    """Return `device()`, or "cpu" if this torch was built without CUDA or for a newer driver."""
    if device() == "cpu":
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def ctranslate2_device() -> str:
    """Return `device()`, or "cpu" if this CTranslate2 was built without CUDA, as its wheel for ARM is."""
    if device() == "cpu":
        return "cpu"
    import ctranslate2

    return "cuda" if ctranslate2.get_cuda_device_count() else "cpu"


def free_gpu_bytes() -> int | None:
    """Return the GPU's free memory, or None if torch cannot ask."""
    import torch

    with suppress(RuntimeError):
        if torch_device() == "cuda":
            return int(torch.cuda.mem_get_info()[0])
    return None


def cores(quota_file: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """Count the cores that this process may use. A container or a batch job sees many more than it is given."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = quota_file.read_text().split()
        count = min(count, math.ceil(int(quota) / int(period)))
    with suppress(KeyError, ValueError):
        count = min(count, int(os.environ["OMP_NUM_THREADS"]))
    return max(count, 1)


@cache
def has_fast_bfloat16() -> bool:
    """Whether the processor has bfloat16 instructions. Without them it is many times slower than float32."""
    try:
        return not {"avx512_bf16", "amx_bf16"}.isdisjoint(Path("/proc/cpuinfo").read_text().split())
    except OSError:
        return False


def is_x86() -> bool:
    return platform.machine() == "x86_64"


def map_in_threads(work: Callable[[Item], Output], items: Sequence[Item], workers: int) -> list[Output]:
    """Call `work` on each item in a thread pool, and return the results in order.

    Small models gain more from a clip on each core than from sharing a clip, and lose nothing when the model under
    test takes a core away, which stalls threads that wait for each other.
    """
    if workers == 1 or len(items) < 2:
        return [work(item) for item in items]
    return list(_pool(workers).map(work, items))


@contextmanager
def one_torch_thread() -> Iterator[int]:
    """Limit each torch call to one thread, and yield the number of workers to give `map_in_threads`."""
    import torch

    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield cores() if torch_device() == "cpu" else 1
    finally:
        torch.set_num_threads(before)


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="measure")
