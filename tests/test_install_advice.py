"""The project is not on PyPI, so a message or a page may only tell pip to install its dependencies, or a clone."""

import re
import tomllib

import pytest
from packaging.requirements import Requirement

from tests.support.project import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DECLARED = {
    Requirement(line).name
    for lines in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for line in lines
} - {PROJECT["name"]}
PACKAGE = re.compile(r"""pip install (?:-U |--upgrade )?['"]?([a-z][\w-]*)""")
OUR_NAME = re.compile(r"pytest[-_]spokenbench\[|[Ii]nstall\W+(?:-\S+\W+)*pytest[-_]spokenbench")


def bad_advice(text):
    return [name for name in PACKAGE.findall(text) if name not in DECLARED] + OUR_NAME.findall(text)


@pytest.mark.parametrize(
    "text",
    [
        "Run `pip install 'pytest-spokenbench[cascade]'`",
        "| `pytest-spokenbench[openai]` |",
        "Install pytest-spokenbench with its `ray` extra.",
        "pip install --quiet pytest-spokenbench",
        "pip install piper",
    ],
)
def test_advice_that_cannot_work_is_found(text):
    assert bad_advice(text)


def test_no_message_or_page_gives_such_advice():
    folders = [REPOSITORY / name for name in ("pytest_spokenbench", "docs", "bench", "examples", "perf")]
    files = [
        path for folder in folders for path in folder.rglob("*") if path.suffix in (".py", ".md", ".yaml", ".html")
    ]
    found = {path: bad_advice(path.read_text(encoding="utf-8")) for path in (REPOSITORY / "README.md", *files)}
    assert {path: advice for path, advice in found.items() if advice} == {}
