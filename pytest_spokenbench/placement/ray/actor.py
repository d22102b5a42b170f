"""The Ray actor, which runs one model host or measuring process on a node."""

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
from pytest_spokenbench.models.host.messages import ReplyFields
from pytest_spokenbench.models.lookup import Adapter, find_adapter
from pytest_spokenbench.placement.local import ThisMachine
from pytest_spokenbench.placement.ray import file_transfer
from pytest_spokenbench.placement.ray.messages import ChildRequest, ModelSetup, Report, StartRequest
from pytest_spokenbench.processes.child import ChildProcess, ProcessDied

# Ray may kill an actor's direct children, the child's watchdog among them, so this script detaches itself at once.
_CLEANUP_SCRIPT = 'exec 3<&0; (read pid <&3 && { read _ <&3; kill -s KILL -- "-$pid"; }; rm -rf -- "$0") &'
_SHUTDOWN_S = 2
"""How long to hold back the news of a kill. A node that shuts down kills the child just before the actor."""


class NodeActor:
    """Starts one child process, and passes requests on to it with their files written to this node's disk.

    Arguments may hold API keys. So nothing here prints, and no key goes into actor options, which Ray logs.
    """

    _child: ChildProcess

    def __init__(self) -> None:
        self._calls = itertools.count()
        self._began: dict[int, float] = {}
        self._answered = self._killed = False
        self._adapter: Adapter | None = None
        self._timeout_s = 0.0

    async def hello(self) -> tuple[str, str]:
        """Return the package's version and the node's id. Other versions call it too, so it must not change."""
        import ray

        return __version__, ray.get_runtime_context().get_node_id()

    async def start(self, request: StartRequest, code: file_transfer.Files) -> tuple[str | None, str | None]:
        """Start the child. Returns the reason if this node cannot, and the hash of its copy of the checkpoint."""
        # Ray sets this for every actor that reserves less than two cores.
        if os.environ.get("OMP_NUM_THREADS") == "1":
            del os.environ["OMP_NUM_THREADS"]
        self._scratch = Path(tempfile.mkdtemp(prefix="spokenbench-"))
        cleanup_pipe = _start_cleanup(self._scratch)
        # Ray has already narrowed CUDA_VISIBLE_DEVICES to the GPUs that it gave this actor.
        here, device = ThisMachine(self._scratch), None if request["gpus"] else "cpu"
        weights_hash = None
        try:
            if setup := request["model"]:
                settings = replace(self._local_settings(setup, code), devices=(device,) if device else ())
                if weights := setup["weights"]:
                    weights_hash = await asyncio.to_thread(fingerprint, str(Path(settings.cwd or "", weights)))
                self._child = await here.start_model_host(settings, 0)
            else:
                self._child = await here.start_measuring_process(MeasureSettings(device=device))
        except (SpokenbenchError, OSError) as error:
            return str(error), None
        os.write(cleanup_pipe, b"%d\n" % self._child.pid)
        return None, weights_hash

    async def call(self, request: ChildRequest, files: file_transfer.Files) -> tuple[Report, bytes | None]:
        """Pass a request on. Returns the child's answer or death with what it printed, and the audio of a reply."""
        number, keep_folder, audio = next(self._calls), False, None
        folder = self._scratch / f"call-{number}"
        if request["op"] == "respond":
            # A dialogue's files last as long as it does, since the model may keep their paths.
            folder = self._scratch / f"dialogue-{request['dialogue']}"
            request["audio_file"] = str(folder / "reply.chunks")
        elif request["op"] == "end":
            folder = self._scratch / f"dialogue-{request['dialogue']}"
        elif request["op"] == "load":
            request["adapter"] = msgspec.to_builtins(self._adapter)
        died_idle = self._answered and not self._child.alive
        try:
            file_transfer.unpack(request, files, folder)
            self._began[number] = time.monotonic()
            answer = await self._child.call(request)
            self._answered = True
            if request["op"] == "respond" and "error" not in answer:
                reply: ReplyFields = answer
                audio = Path(request["audio_file"]).read_bytes() if reply["chunks"] else None
                keep_folder = bool(reply["calls"]) or not request["last_turn"]
            return {"answer": answer, "printed": self._child.take_output()}, audio
        except ProcessDied as death:
            if death.from_outside and not self._killed:
                await asyncio.sleep(_SHUTDOWN_S)
            printed = "" if self._killed else self._child.take_output()
            return {"died": str(death), "from_outside": death.from_outside, "lost": died_idle, "printed": printed}, None
        finally:
            self._began.pop(number, None)
            if not keep_folder:
                shutil.rmtree(folder, ignore_errors=True)

    async def last_line(self) -> Report:
        return {"last_line": self._child.last_line()}

    async def kill(self, hung: bool) -> Report:
        """Kill the child. If it was thought `hung` but this node's clock disagrees, it is reported as lost instead."""
        network_stalled = hung and not await self._overdue()
        self._killed = True
        await self._child.kill(hung=hung and not network_stalled)
        return {"printed": self._child.take_output(), "lost": network_stalled}

    async def _overdue(self) -> bool:
        """Wait until the calls in flight are answered, or return True once one of them has had its full time here."""
        watched = dict(self._began)
        while began := [at for number, at in watched.items() if number in self._began]:
            if time.monotonic() - min(began) >= self._timeout_s:
                return True
            await asyncio.sleep(0.02)
        return False

    def _local_settings(self, setup: ModelSetup, code: file_transfer.Files) -> ModelSettings:
        """Put the adapter in place, and find the model's folder and Python on this node."""
        settings = msgspec.convert(setup["settings"], ModelSettings)
        adapter = msgspec.convert(setup["adapter"], Adapter)
        cwd = settings.cwd or setup["cwd"]
        if settings.cwd and not Path(cwd).is_dir():
            raise InputError(f"--model-cwd: {cwd} is not a folder there. Put it on every node, at the same path.")
        if adapter.folder and not file_transfer.already_there(code, Path(adapter.folder)):
            copy = self._scratch / "code"
            file_transfer.write_files(code, copy)
            file = adapter.file and str(copy / Path(adapter.file).relative_to(adapter.folder))
            adapter = replace(adapter, folder=str(copy), file=file)
        elif adapter.source and not adapter.folder and _installed_hash(settings) != setup["adapter_hash"]:
            raise InputError(f"its copy of {settings.spec} is missing or differs. Install the same one on every node.")
        self._adapter, self._timeout_s = adapter, settings.timeout_s
        return replace(
            settings,
            cwd=cwd if Path(cwd).is_dir() else adapter.folder or str(self._scratch),
            python=settings.python and _find_python(settings.python),
            env=settings.portable_env,
            replicas=setup["replicas_per_node"],
        )


def _start_cleanup(scratch: Path) -> int:
    """Start a script that kills the child and removes the folder when this actor ends. Returns a pipe for its pid."""
    theirs, ours = os.pipe()
    quiet = subprocess.DEVNULL
    command = ["/bin/sh", "-c", _CLEANUP_SCRIPT, str(scratch)]
    subprocess.run(command, stdin=theirs, stdout=quiet, stderr=quiet, start_new_session=True, check=True)
    os.close(theirs)
    return ours


def _installed_hash(settings: ModelSettings) -> str | None:
    try:
        return fingerprint(find_adapter(settings).source, "*.py")
    except InputError:
        return None


def _find_python(path: str) -> str:
    if found := shutil.which(path) or shutil.which(f"{path}/bin/python"):
        return found
    raise InputError(f"--model-python: there is no Python at {path}. Put it on every node, at the same path.")
