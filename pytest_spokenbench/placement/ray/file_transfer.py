"""The files that travel to a node as bytes: those that a request names, and the adapter's code."""

from collections.abc import Callable, Mapping
from pathlib import Path

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.placement.ray.messages import ChildRequest

Files = dict[str, bytes]
"""Contents by relative path."""

_MAX_CODE_BYTES = 100 << 20
_MAX_DATA_FILE_BYTES = 1 << 20


def pack(request: ChildRequest) -> Files:
    """Read the request's files, and replace their paths with names that stay the same through a dialogue."""
    files: Files = {}

    def read(path: str) -> str:
        name = f"{len(files)}{Path(path).suffix}"
        files[name] = Path(path).read_bytes()
        return name

    _replace_paths(request, read)
    return files


def unpack(request: ChildRequest, files: Files, folder: Path) -> None:
    """Write a packed request's files into the folder, and put their new paths in the request."""
    write_files(files, folder)
    _replace_paths(request, lambda name: str(folder / name))


def write_files(files: Files, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def already_there(files: Mapping[str, bytes], folder: Path) -> bool:
    """Whether the folder has all these files, with the same content."""
    try:
        return all((folder / name).read_bytes() == data for name, data in files.items())
    except OSError:
        return False


def adapter_code(adapter: Adapter) -> Files:
    """Read the adapter, the small files of its package, and the modules and packages beside it."""
    if adapter.folder is None or adapter.source is None:
        return {}
    folder, source = Path(adapter.folder), Path(adapter.source)
    paths = {source, *folder.glob("*.py")}
    for package in folder.glob("*/__init__.py"):
        paths.update(package.parent.rglob("*.py"))
    own = (path for path in source.rglob("*") if path.is_file())
    paths.update(path for path in own if path.stat().st_size <= _MAX_DATA_FILE_BYTES)
    named = {path.relative_to(folder): path for path in sorted(paths) if path.is_file()}
    kept = {str(name): path for name, path in named.items() if path == source or not _hidden(name)}
    if sum(path.stat().st_size for path in kept.values()) > _MAX_CODE_BYTES:
        raise InputError(
            f"{folder}: the code beside the adapter is over {_MAX_CODE_BYTES >> 20} MB, too much to send to each "
            "node. Move the adapter to a folder of its own, and install the rest on the nodes."
        )
    return {name: path.read_bytes() for name, path in kept.items()}


def _hidden(name: Path) -> bool:
    return any(part.startswith((".", "__pycache__")) for part in name.parts)


def _replace_paths(request: ChildRequest, new_path: Callable[[str], str]) -> None:
    if request["op"] == "respond":
        for part in (part for message in request["messages"] for part in message["parts"]):
            part["path"] = part["path"] and new_path(part["path"])
    elif request["op"] == "measure":
        for each in request["batch"]:
            if "audio" in each:
                each["audio"] = new_path(each["audio"])
