"""`spokenbench init`."""

from pathlib import Path
from typing import Annotated

import typer

_TEST = """\
import pytest


@pytest.mark.spokenbench_protocol
@pytest.mark.samples("{name}")
def test_{name}(sample, model, correctness, speech):
    reply = model.respond(sample)
    correctness.score(reply)
    speech.score(reply)
"""
"""For a benchmark from another package."""
_FOR_A_MODEL = """
Try it, then put your model in mymodel.py:
  pytest bench/ --model=mymodel --limit=1
Write your own tests in mysuite.yaml:
  pytest bench/ --model=mymodel --data=mysuite.yaml"""
_FOR_A_SUITE = """
Write your cases in mysuite.yaml. Piper speaks them, so first: pip install piper-tts
Then name your agent, as twilio:URL, websocket:URL, openai:ID or an adapter of your own:
  pytest bench/ --model=twilio:ws://localhost:8765/media --data=mysuite.yaml"""


def command(
    folder: Annotated[Path, typer.Argument(help="Your project.")] = Path(),
    suite: Annotated[bool, typer.Option("--suite", help="Write only the example suite and its test.")] = False,
) -> None:
    """Write bench/, with a test for each benchmark, and an example adapter and suite. Existing files are left alone."""
    from pytest_spokenbench.benchmarks import BUILT_IN_BENCHMARKS, benchmarks

    files = {
        f"bench/test_{name}.py": f"from pytest_spokenbench.bench.test_{name} import *  # noqa: F403\n"
        if name in BUILT_IN_BENCHMARKS
        else _TEST.format(name=name)
        for name in (["suite"] if suite else benchmarks())
    }
    if not suite:
        files["mymodel.py"] = Path(__file__).with_name("mymodel.py.txt").read_text("utf-8")
    files["mysuite.yaml"] = Path(__file__).with_name("mysuite.yaml").read_text("utf-8")
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            print(f"wrote {path}")
        except FileExistsError:
            print(f"kept  {path}")
    print(_FOR_A_SUITE if suite else _FOR_A_MODEL)
