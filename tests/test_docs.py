"""The manual is true: its examples run, its commands exist, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest
import typer.main

from pytest_spokenbench.cli import build_app
from pytest_spokenbench.session.options import OPTIONS
from tests.support.project import LENIENT, REPOSITORY, STARTER

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PYTESTS_OWN = {"html", "self-contained-html", "junitxml"}


def commands(page, prefix=r"(?:\$ |- run: )?"):
    for body in (
        body for language, _, body in BLOCK.findall(page.read_text()) if language in ("sh", "console", "yaml")
    ):
        for line in re.findall(rf"(?m)^\s*{prefix}((?:pytest|spokenbench) .*)$", body.replace("\\\n", " ")):
            if not line.endswith('"') or line.count('"') % 2 == 0:
                yield shlex.split(re.split(r" \|\| | && ", line)[0], comments=True)


@pytest.mark.models
@pytest.mark.parametrize("page", [page for page in PAGES if any(commands(page, r"\$ "))], ids=lambda page: page.name)
@pytest.mark.usefixtures("warm_project")
def test_the_examples_run(project, page):
    """Files with a title are written, and commands with a prompt are run, in order."""
    project.write("pytest.ini", "[pytest]\nspokenbench_asr = openai/whisper-tiny\n")
    project.spokenbench("init").ok()
    for _, title, body in BLOCK.findall(page.read_text()):
        if title:
            project.write(title, body)
    for folder in ("recordings", "data/Support"):
        (project.path / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(STARTER / "uro/basic/Repeat/audio/audio_0001.ogg", project.path / folder / "train.ogg")
    for program, *args in commands(page, r"\$ "):
        result = getattr(project, program)(*args).ok()
        assert program != "pytest" or " passed" in result.output.splitlines()[-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_command_has_the_options_that_it_is_given(page):
    subcommands = typer.main.get_command(build_app()).commands
    for program, *args in commands(page):
        typed = {arg.partition("=")[0].removeprefix("--") for arg in args if arg.startswith("--")}
        if program == "pytest" or args[0] == "doctor" or args[:2] == ["download", "models"]:
            known = {*OPTIONS, *PYTESTS_OWN}
        else:
            known = {name.removeprefix("--") for parameter in subcommands[args[0]].params for name in parameter.opts}
        assert typed <= known, args


def test_the_options_page_has_every_option_and_command():
    text = (REPOSITORY / "docs/options.md").read_text()
    assert set(re.findall(r"`--([a-z-]+)[=`]", text)) - {"mini", "lite"} == set(OPTIONS)
    assert all(f"`{name}" in text for name in typer.main.get_command(build_app()).commands)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)$", path.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
    assert page.name == "README.md" or f"(docs/{page.name})" in PAGES[0].read_text()


@pytest.mark.models
@pytest.mark.parametrize(
    ("name", "settings"),
    [("tutorial.md", f"spokenbench_{LENIENT[2:]}"), ("tutorial-agent.md", "spokenbench_model_option = speaks=no")],
    ids=["checkpoint", "agent"],
)
def test_a_tutorial_ends_in_a_gate_that_fails_for_the_reason_that_it_shows(project, name, settings):
    page = REPOSITORY / "docs" / name
    blocks = BLOCK.findall(page.read_text())
    project.write(
        "pytest.ini", f"[pytest]\nspokenbench_asr = openai/whisper-tiny\nspokenbench_mos = none\n{settings}\n"
    )
    shutil.rmtree(project.path / "bench")
    steps = list(commands(page))
    report = next(place for place, step in enumerate(steps) if step[1] == "report")
    init, *passing, broken = steps[:report]
    project.spokenbench(*init[1:]).ok()
    project.write(*next((title, body) for _, title, body in blocks if title))
    for folder, modules in re.findall(r"cp /path/to/this/clone/(\S+)\{(\S+)\}\.py", page.read_text()):
        for module in modules.split(","):
            shutil.copy(REPOSITORY / folder / f"{module}.py", project.path)

    for program, *args in passing:
        getattr(project, program)(*args).ok()
    failed = project.pytest(*broken[1:]).ok(1)
    project.spokenbench(*steps[report][1:]).ok()

    for line in next(body for language, _, body in blocks if language == "text").splitlines():
        assert line.removesuffix("...").strip() in failed.output


def test_every_file_and_folder_that_the_architecture_names_exists():
    named = re.findall(r"`([a-z_]+/[a-z_/]*(?:\.py)?)`", (REPOSITORY / "docs/architecture.md").read_text())
    paths = [name for name in named if name.endswith(".py") or (name.count("/") > 1 and name.endswith("/"))]
    assert len(paths) > 40
    assert [
        name for name in paths if not any((REPOSITORY / top / name).exists() for top in ("pytest_spokenbench", ""))
    ] == []
