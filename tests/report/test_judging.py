"""Corrections and flaky samples, in both pages."""

import json
import shlex
import sys

import pytest
from playwright.sync_api import expect

from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.runs.correction_file import Correction
from pytest_spokenbench.runs.corrections import Corrections
from tests.report.toy import LLM_JUDGED, everywhere, listed, show, spoken, write_heard
from tests.support.runs import write_run

pytestmark = pytest.mark.usefixtures("toy")
NASTY = """it's "$(touch x)" `touch x`; \\ !! 对"""


def test_the_command_of_a_sample_corrects_it_and_both_pages_say_so(project, page):
    project.dataset([{"id": "it's $(touch x)", "target_text": 7}, {"target_text": 2}, {"target_text": 3}])
    project.counting_model(before="if row == 3: raise ValueError")
    project.write("our fixes.jsonl", "")
    options = ("--model=counter", "--data=data", "--corrections=our fixes.jsonl")
    project.run(*options, out="run 1").ok(1)
    project.spokenbench("report", "run 1", options[-1]).ok()
    page.goto((project.path / "run 1/report/index.html").as_uri())
    page.get_by_text("Correct this score").first.click()
    expect(page.locator("#rows .correct")).to_contain_text("cannot be corrected, since the model failed on it")

    page.keyboard.press("j")
    control = page.locator(".row[open] .correct")
    control.get_by_text("Correct this score").click()
    expect(control.get_by_label("Score")).to_have_value("100")
    control.get_by_label("Score").fill("1")
    expect(control.get_by_role("button")).to_be_disabled()
    control.get_by_label("Score").fill("80")
    control.get_by_label("Reason").press_sequentially(f"jk/p {NASTY}")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.keyboard.press("Enter")
    expect(control.get_by_role("button")).to_have_text("Copied")
    command = page.evaluate("navigator.clipboard.readText()")
    assert str(project.path) not in command
    program = f'spokenbench() {{ {shlex.quote(sys.executable)} -m pytest_spokenbench.cli "$@"; }}'
    project.execute(["sh", "-c", f"{program}; {command}"]).ok()
    line = json.loads((project.path / "our fixes.jsonl").read_text())
    assert (line["sample"], line["score"], line["why"]) == ("uro/MLC/it's $(touch x)", 80, f"jk/p {NASTY}")
    assert not (project.path / "x").exists()

    project.counting_model(before="if row == 2 and open('calls.txt').read().count('2') % 2: row = 9")
    project.run(*options, "--repeats=2", "--html=report.html", out="again").ok()
    page.goto((project.path / "report.html").as_uri())
    expect(page.locator(".findings")).to_contain_text("Corrections changed 2 scores in again.")
    expect(page.locator(".findings")).to_contain_text("1 flaky sample: uro/MLC/2 (passed 1 of 2).")
    example = page.locator(".example", has_text="touch x")
    example.get_by_text("Read", exact=True).click()
    expect(example).to_contain_text("The judge gave0")
    example.get_by_text("Correct this score").click()
    expect(example.locator(".correct pre")).to_contain_text("spokenbench correct again 'uro/MLC/it'")
    expect(example.locator(".correct pre")).to_contain_text("--corrections='our fixes.jsonl' --score=0")


def test_corrected_scores_are_counted_and_no_published_figure_stands_beside_them(page, tmp_path):
    run = write_heard(tmp_path / "run", everywhere([spoken(0, "no"), spoken(100, "yes")]), signature=LLM_JUDGED)
    show(page, run)
    expect(page.locator("#published tbody th")).to_have_text(["Strong", "run", "Weak"])
    correction = Correction.of(run.records["toy/b/1"], run.manifest.datasets["toy/b"].signature, 100, "")
    show(page, Corrections([correction]).for_run(run))
    expect(page.locator("#published tbody th")).to_have_text(["run"])
    expect(page.locator("#scores .caveat")).to_have_text("corrected scores")
    assert all("Strong" not in (tmp_path / "run/report" / name).read_text() for name in ("tables.md", "tables.tex"))
    expect(page.locator(".findings")).to_contain_text("Corrections changed 1 score in run.")
    page.locator(".findings").get_by_role("link", name="corrected").click()
    expect(page.locator(".row .id")).to_have_text(["toy/b/1"])


def test_samples_that_flip_over_several_runs_are_named_and_listed(page, tmp_path):
    runs = {"one": [100, 100, 100], "two": [100, 0, 0], "three": [100, 100, 0]}
    made = [write_run(tmp_path / name, {"toy/a": each}, model=ModelInfo(name)) for name, each in runs.items()]
    show(page, *made)
    expect(page.locator(".findings")).to_contain_text("1 flaky sample over these 3 runs: toy/a/2 (passed 2 of 3).")
    page.locator(".findings").get_by_role("link", name="flaky").click()
    expect(page.locator("#found")).to_have_text("1 of 3")
    assert listed(page) == ["toy/a/2"]
    expect(page.locator(".row .sample")).to_contain_text("flaky: passed 2 of 3")
