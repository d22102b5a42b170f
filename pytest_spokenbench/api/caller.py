"""What the process that calls `evaluate` does for a run: it hosts the model, and keeps the measuring process."""

import atexit
import contextlib
import os
import shutil
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.api.drivers import Directly, InPytest
from pytest_spokenbench.api.hosting import host
from pytest_spokenbench.core.settings import Caller, Settings
from pytest_spokenbench.placement.local import measuring_environment
from pytest_spokenbench.processes.child import PLAIN_OUTPUT
from pytest_spokenbench.processes.socket_server import SocketServer, socket_folder
from pytest_spokenbench.session.session import Ending

_VARIABLES = (
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "OMP_NUM_THREADS", "PYTHONPATH", "XDG_CACHE_HOME", "TORCH_HOME", "HF_",
    "CT2_", "MODELSCOPE_", "SPOKENBENCH_",
)  # fmt: skip
"""How those that bear on measuring begin. Training libraries set others at any time, which must cost no reload."""
_WIND_DOWN_S = 20


class _Runner:
    """Makes one run at a time, since the runs share a measuring process and the global random state."""

    _measuring: SocketServer | None

    def __init__(self) -> None:
        self._set_up: object = None
        self._folder = ""
        self._forget()
        os.register_at_fork(after_in_child=self._forget)
        atexit.register(self._free)

    def run(
        self, settings: Settings, driver: Callable[[Settings], Directly | InPytest], model: object, *, keep_loaded: bool
    ) -> Ending:
        """Hosts `model` on this thread, while another takes the session to its end."""
        with self._lock, socket.socket(socket.AF_UNIX) as listener, contextlib.ExitStack() as on_error:
            on_error.callback(self._free)
            caller = self._prepare(settings)
            Path(caller.model_socket).unlink(missing_ok=True)
            listener.settimeout(None)
            listener.bind(caller.model_socket)
            listener.listen()
            ending = _host_during(driver(replace(settings, caller=caller)), model, listener)
            if keep_loaded:
                on_error.pop_all()
            return ending

    def _prepare(self, settings: Settings) -> Caller:
        """Starts a measuring process, unless the last one still fits."""
        env = measuring_environment(settings.measure) | PLAIN_OUTPUT
        set_up = Path.cwd(), {name: value for name, value in env.items() if name.startswith(_VARIABLES)}
        is_there = self._measuring and not self._measuring.has_ended() and self._measuring.log.exists()
        if not is_there or set_up != self._set_up or settings.model.unload:
            self._free()
        if self._measuring is None:
            self._set_up, self._folder = set_up, socket_folder()
            module = "pytest_spokenbench.placement.kept_process"
            self._measuring = SocketServer(module, f"{self._folder}/measuring", self._folder, env=env)
        return Caller(f"{self._folder}/model", f"{self._folder}/measuring", self._measuring.pid)

    def _forget(self) -> None:
        """A forked process has no part in its parent's runs."""
        self._lock = threading.Lock()
        self._measuring = None

    def _free(self) -> None:
        if self._measuring:
            self._measuring.stop()
            shutil.rmtree(self._folder, ignore_errors=True)
            self._measuring = None


def _host_during(driver: Directly | InPytest, model: object, listener: socket.socket) -> Ending:
    ending, address = Future[Ending](), listener.getsockname()

    def drive() -> None:
        try:
            ending.set_result(driver.run())
        except BaseException as error:
            ending.set_exception(error)
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX) as bell:
            bell.connect(address)

    try:
        threading.Thread(target=drive, name="spokenbench-session", daemon=True).start()
        while True:
            with listener.accept()[0] as channel:
                if ending.done():
                    break
                host(model, channel)
    except BaseException:
        # What is finished is stored. A second Ctrl-C does not wait for that.
        driver.interrupt()
        wait([ending], _WIND_DOWN_S)
        raise
    return ending.result()


run_for_caller = _Runner().run
