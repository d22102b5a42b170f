"""A real Ray cluster: a head that also runs pytest, and workers that cannot see the test's files."""

import contextlib
import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

import pytest_spokenbench
from tests.support.namespaces import Host
from tests.support.processes import wait_until
from tests.support.project import Result

_ENV = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "HF_HUB_OFFLINE": "1",
    "RAY_TMPDIR": "/dev/shm",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": "dummy-token-of-this-cluster",
}
_QUICK = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_timeout_ms": 3000,
    "health_check_failure_threshold": 3,
    "gcs_rpc_server_reconnect_timeout_s": 8,
    "enable_worker_prestart": False,
    "prestart_worker_first_driver": False,
    "enable_metrics_collection": False,
    "memory_monitor_refresh_ms": 0,
}
_RAY = [
    Path(sys.executable).with_name("ray"),
    "start",
    "--block",
    "--disable-usage-stats",
    "--include-log-monitor=false",
]


class Rig:
    """Each worker tells Ray of one GPU that is not there, which is enough to exercise the scheduling."""

    def __init__(self, hidden):
        self._hidden = hidden
        self._numbers = itertools.count(2)
        self._workers = []
        self.head = Host(1)
        self.address = f"{self.head.address}:6379"
        self._head_ray = None

    @property
    def workers(self):
        return [worker for worker in self._workers if worker.alive]

    def ensure(self, workers=2):
        if self._head_ray is None:
            options = ["--head", "--no-monitor", "--include-dashboard=false", "--num-cpus=0", "--num-gpus=0"]
            self._head_ray = self._start(self.head, [*options, f"--system-config={json.dumps(_QUICK)}"])
        while len(self.workers) < workers:
            self.add_worker()

    def add_worker(self, customisation=""):
        """Every Python on the worker first runs `customisation`."""
        self._workers.append(worker := Host(next(self._numbers), self.head, [self._hidden]))
        worker.path("/dev/shm/site").mkdir()
        worker.path("/dev/shm/site/sitecustomize.py").write_text(customisation)
        self._start(worker, [f"--address={self.address}", "--num-cpus=1", "--num-gpus=1"])
        return worker

    def kill_ray(self):
        """All of Ray, on every host. A pytest run on the head goes on."""
        for process in psutil.Process(self._head_ray.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        for worker in self.workers:
            worker.kill()
        self._head_ray = None

    def launch(self, project, *args, out=None):
        """Starts `pytest bench --ray=... ARGS`. Call what it returns for the Result."""
        command, folder = project.command(f"--ray={self.address}", *args, out=out)
        (scratch := project.path.with_name("tmp")).mkdir(exist_ok=True)
        env = project.env | _ENV | {"TMPDIR": str(scratch)}
        with (log := scratch / f"{folder.name}.log").open("w") as output:
            process = self.head.start(command, project.path, env=env, stdout=output, stderr=output)

        def result():
            return Result(process.wait(240), log.read_text(), folder)

        result.process = process
        return result

    def run(self, project, *args, out=None):
        return self.launch(project, *args, out=out)()

    def close(self):
        for host in (*self.workers, self.head):
            host.kill()

    def _start(self, host, options):
        command = [*_RAY, f"--node-ip-address={host.address}", "--object-store-memory=80000000", *options]
        inherited = {name: value for name, value in os.environ.items() if name != "CUDA_VISIBLE_DEVICES"}
        # The nodes must import the same copy of the package as the tests, even if another one is installed.
        import_path = os.pathsep.join(["/dev/shm/site", str(Path(pytest_spokenbench.__file__).parents[1])])
        own = _ENV | {"TMPDIR": "/dev/shm", "PYTHONUNBUFFERED": "1", "PYTHONPATH": import_path}
        with (log := host.path("/dev/shm/start.log")).open("w") as output:
            process = host.start(command, env=inherited | own, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        wait_until(lambda: process.poll() is not None or "Ray runtime started" in log.read_text())
        assert process.poll() is None, log.read_text()
        return process
