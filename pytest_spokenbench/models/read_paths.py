"""Finds the paths that a model's own code names and reads, such as its prompt or its weights."""

import ast
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from pytest_spokenbench.models.source import Source, called

_READS = re.compile(r"open|run_path|\w*(?:read|load|from_)\w*|\w+(?:Session|Model)")
"""The names of what reads its arguments, as in `InferenceSession("voice.onnx")`."""
_WRITES = re.compile(r"save\w*|to_\w+|remove|\w*FileHandler")
_WRITES_ITSELF = ("write_text", "write_bytes", "touch", "unlink")
_WRITING_MODE = re.compile(r"[rbt]*[wax+][bt+]*")


def read_paths(files: Iterable[Path], cwd: Path, given: Mapping[str, str]) -> set[Path]:
    """The files and folders that these Python files read, less those that any of them writes."""
    read: set[Path] = set()
    written: set[Path] = set()
    for source in (Source(file, given) for file in files):
        for operands, writes in _uses(source):
            texts = (text for operand in operands for text in source.values(operand) if text)
            (written if writes else read).update(Path(os.path.normpath(cwd / text)) for text in texts)
    return set(filter(os.path.exists, read - written))


def _uses(source: Source) -> Iterator[tuple[list[ast.expr], bool]]:
    """For each call that reads or writes, the expressions that may be its path, and whether it writes."""
    for call in (node for node in source.nodes if isinstance(node, ast.Call)):
        name, arguments = called(call), [*call.args, *(keyword.value for keyword in call.keywords)]
        owner = [call.func.value] if isinstance(call.func, ast.Attribute) else []
        if name in _WRITES_ITSELF:
            yield owner, True
        elif _WRITES.fullmatch(name):
            yield arguments, True
        elif _READS.fullmatch(name):
            yield owner + arguments, name == "open" and any(map(_is_writing_mode, arguments))


def _is_writing_mode(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and bool(_WRITING_MODE.fullmatch(node.value))
