"""What runs on a node: an actor around one child process, which it feeds with the files that came as bytes."""

import asyncio
import itertools
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pytest_spokenbench import __version__
from pytest_spokenbench.core.errors import InputError, SpokenbenchError
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings
from pytest_spokenbench.models.fingerprint import fingerprint
from pytest_spokenbench.models.lookup import Adapter, find_adapter
from pytest_spokenbench.runtime.placement import ThisMachine
from pytest_spokenbench.runtime.processes import ChildProcess, Json, ProcessDied
from pytest_spokenbench.runtime.ray import file_transfer

# Ray may kill an actor's direct children, the child's watchdog among them, so this one leaves its parent at once.
_JANITOR = 'exec 3<&0; (read pid <&3 && { read _ <&3; kill -s KILL -- "-$pid"; }; rm -rf -- "$0") &'
_SHUTDOWN_S = 2
"""A machine that shuts down kills the child a moment before this actor, which must not look like the model's doing."""


class Host:
    """Arguments may hold keys, so nothing here prints, and no key goes into what Ray logs: options or a runtime_env."""

    _child: ChildProcess

    def __init__(self) -> None:
        self._calls = itertools.count()
        self._began: dict[int, float] = {}
        self._answered = self._killed = False
        self._adapter: Adapter | None = None
        self._timeout_s = 0.0

    async def hello(self) -> tuple[str, str]:
        """The version and the node. This is how versions are told apart, so it never changes."""
        import ray

        return __version__, ray.get_runtime_context().get_node_id()

    async def start(self, order: Json, code: file_transfer.Files) -> Json:
        # Ray sets this for every actor that reserves less than two cores.
        if os.environ.get("OMP_NUM_THREADS") == "1":
            del os.environ["OMP_NUM_THREADS"]
        self._scratch = Path(tempfile.mkdtemp(prefix="spokenbench-"))
        janitor = _start_janitor(self._scratch)
        # Ray has already narrowed CUDA_VISIBLE_DEVICES to the GPUs that it gave this actor.
        here, device = ThisMachine(self._scratch), None if order["gpus"] else "cpu"
        weights = None
        try:
            if "model" in order:
                settings = self._fit(order, code)
                if order["weights"]:
                    weights = await asyncio.to_thread(fingerprint, str(Path(settings.cwd or "", order["weights"])))
                self._child = await here.model_host(replace(settings, devices=(device,) if device else ()), 0)
            else:
                self._child = await here.measurer(MeasureSettings(device=device))
        except (SpokenbenchError, OSError) as error:
            return {"refused": str(error)}
        os.write(janitor, b"%d\n" % self._child.pid)
        return {"weights": weights}

    async def call(self, message: Json, files: file_transfer.Files) -> tuple[Json, bytes | None]:
        """The child's answer or its death, with what it printed, and the audio of a reply."""
        number, ongoing = next(self._calls), False
        # A dialogue's files last as long as it does, since the model may keep their paths.
        folder = self._scratch / (f"dialogue-{message['dialogue']}" if "dialogue" in message else f"call-{number}")
        spool = folder / "reply.spool"
        if "spool" in message:
            message["spool"] = str(spool)
        if "adapter" in message:
            message["adapter"] = msgspec.to_builtins(self._adapter)
        died_idle = self._answered and not self._child.alive
        try:
            file_transfer.unpack(message, files, folder)
            self._began[number] = time.monotonic()
            answer = await self._child.call(message)
            self._answered, ongoing = True, not message.get("last", True) and "error" not in answer
            audio = spool.read_bytes() if answer.get("chunks") else None
            return {"answer": answer, "printed": self._child.printed()}, audio
        except ProcessDied as death:
            if death.from_outside and not self._killed:
                await asyncio.sleep(_SHUTDOWN_S)
            died = {"how": str(death), "from_outside": death.from_outside, "lost": died_idle}
            return {"died": died, "printed": "" if self._killed else self._child.printed()}, None
        finally:
            self._began.pop(number, None)
            if not ongoing:
                shutil.rmtree(folder, ignore_errors=True)

    async def peek(self) -> Json:
        return {"line": self._child.last_line()}

    async def kill(self, hung: bool) -> Json:
        """Only this node's clock can tell a model that hung from a network that stalled."""
        stalled = hung and not await self._overdue()
        self._killed = True
        await self._child.kill(hung=hung and not stalled)
        outcome: Json = {"printed": self._child.printed()}
        if stalled:
            outcome["died"] = {"how": "could not be reached in time", "from_outside": True, "lost": True}
        return outcome

    async def _overdue(self) -> bool:
        watched = dict(self._began)
        while began := [at for number, at in watched.items() if number in self._began]:
            if time.monotonic() - min(began) >= self._timeout_s:
                return True
            await asyncio.sleep(0.02)
        return False

    def _fit(self, order: Json, code: file_transfer.Files) -> ModelSettings:
        """Put the adapter in place, and find the model's folder and Python on this node."""
        settings, adapter = msgspec.convert(order["model"], ModelSettings), msgspec.convert(order["adapter"], Adapter)
        cwd = settings.cwd or order["cwd"]
        if settings.cwd and not Path(cwd).is_dir():
            raise InputError(f"--model-cwd: {cwd} is not a folder there. Put it on every node, at the same path.")
        if adapter.folder and not file_transfer.already_there(code, Path(adapter.folder)):
            copy = self._scratch / "code"
            file_transfer.write_files(code, copy)
            file = adapter.file and str(copy / Path(adapter.file).relative_to(adapter.folder))
            adapter = replace(adapter, folder=str(copy), file=file)
        elif adapter.source and not adapter.folder and _installed_adapter(settings) != order["adapter_hash"]:
            raise InputError(f"its copy of {settings.spec} is missing or differs. Install the same one on every node.")
        self._adapter, self._timeout_s = adapter, settings.timeout_s
        return replace(
            settings,
            cwd=cwd if Path(cwd).is_dir() else adapter.folder or str(self._scratch),
            python=settings.python and _python(settings.python),
            env={name: value for name, value in settings.env.items() if name != "CUDA_VISIBLE_DEVICES"},
            replicas=order["replicas_per_node"],
        )


def _start_janitor(scratch: Path) -> int:
    """A pipe that takes the child's id. When this actor ends, however it ends, the child and the folder are removed."""
    theirs, ours = os.pipe()
    quiet = subprocess.DEVNULL
    command = ["/bin/sh", "-c", _JANITOR, str(scratch)]
    subprocess.run(command, stdin=theirs, stdout=quiet, stderr=quiet, start_new_session=True, check=True)
    os.close(theirs)
    return ours


def _installed_adapter(settings: ModelSettings) -> str | None:
    try:
        return fingerprint(find_adapter(settings).source, "*.py")
    except InputError:
        return None


def _python(path: str) -> str:
    if found := shutil.which(path) or shutil.which(f"{path}/bin/python"):
        return found
    raise InputError(f"--model-python: there is no Python at {path}. Put it on every node, at the same path.")
