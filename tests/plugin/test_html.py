"""pytest-html's report, made by real runs and opened in Chromium."""

import re
import shutil

from playwright.sync_api import expect

from tests.support.browser import PHONE, browser, in_first_screen, page, plays  # noqa: F401
from tests.support.project import SCRIPTED

MARKUP = '</script><img src=x onerror="window.hacked=1">你好'


def open_sample(tab, test_id):
    tab.locator(".col-testId", has_text=test_id).click()
    sample = tab.locator("tbody.results-table-row", has_text=test_id).locator("spokenbench-sample")
    sample.scroll_into_view_if_needed()
    return sample


def test_scores_sort_and_samples_play_after_a_move(project, page):  # noqa: F811
    project.counting_dataset(3)
    project.counting_model(before=f"if row == 2: return Reply(text={MARKUP!r})\nif row == 3: raise ValueError('<b>')")
    project.write(
        "bench/test_mine.py",
        """
        import pytest

        def test_mine(model, correctness):
            assert correctness.score(model.respond("../data/MLC/audio/1.wav"), "1", question="Mine?") == 100

        @pytest.mark.parametrize("name", ["<img src=x onerror=window.hacked=1>"])
        def test_plain(name):
            assert name
        """,
    )
    result = project.run("--model=counter", "--data=data", "--html=site/report.html", "-n", "2").ok(1)
    reason = result.records["uro/MLC/2"]["reason"]
    shutil.rmtree(result.folder)
    shutil.rmtree(project.path / "data")
    page.goto(((project.path / "site").rename(project.path / "moved") / "report.html").as_uri())

    expect(page.locator(".headline[data-key='uro/overall'] .value")).to_have_text("33.3*")
    expect(page.locator(".verdict")).to_contain_text("1 test failed, so pytest fails")
    page.locator("th[data-column-type=score]").click()
    assert page.locator("td.col-score").all_inner_texts() == ["0.0", "0.0", "100.0", "100.0", ""]
    sample = open_sample(page, "MLC/2")
    expect(sample).to_contain_text(MARKUP)
    expect(sample).to_contain_text(reason)
    assert plays(sample.get_by_label("Question audio"))
    assert plays(open_sample(page, "::test_mine").get_by_label("Question audio"))
    assert page.evaluate("window.hacked") is None


SPEAKER = """
import numpy as np, soundfile
from pytest_spokenbench import Reply

class Speaker:
    def __init__(self, mute):
        self.mute = mute

    def respond(self, conversation):
        frames, rate = soundfile.read(conversation[-1].audio)
        return Reply(audio=frames * (len(frames) < rate / 2 or not self.mute), sample_rate=rate)

def load(mute=""):
    return Speaker(mute)
"""


def test_one_file_opens_on_the_failed_gate_its_cause_and_a_click_to_hear_it(project, page):  # noqa: F811
    project.counting_dataset(16)
    project.dataset([{"target_text": 4}, {"target_text": 2}], name="Gsm8kEval")
    project.write("speaker.py", SPEAKER)
    options = ("--model=speaker", "--data=data", *SCRIPTED)
    good = project.run(*options).ok()
    # So few of one dataset's samples are in the baseline that a check is inconclusive.
    project.dataset([{"target_text": 4}, {"target_text": 2}, *[{"target_text": 0}] * 3], name="Gsm8kEval")
    project.write("conftest.py", "from pytest_spokenbench.report.html import embedded\nembedded.BUDGET_BYTES = 30_000")
    html = ("--html=report.html", "--self-contained-html")
    shutil.rmtree(project.run(*options, "--model-option=mute=1", f"--baseline={good.folder}", *html).ok(1).folder)
    page.set_viewport_size(PHONE)
    page.goto((project.path / "report.html").as_uri())

    listen = page.get_by_text("Listen", exact=True).first
    assert all(map(in_first_screen, (page.get_by_text("Gate failed"), page.locator(".lead"), listen)))
    expect(page.locator(".lead")).to_contain_text("12 samples fell: 12 silent.")
    listen.click()
    player = page.locator(".example").get_by_label("Reply audio").element_handle()
    page.wait_for_function("player => player.currentTime > 0", arg=player)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    expect(page.locator("tbody.results-table-row", has_text="gate[coverage]").locator(".log")).to_have_text(
        re.compile("^inconclusive: The baseline has only")
    )
    page.locator("th[data-column-type=score]").click()
    expect(page.locator("td.col-score").first).to_have_text(re.compile(r" 0\.0$"))
    assert "gate[" in page.locator("td.col-testId").last.inner_text()
    expect(page.locator(".sb-summary")).to_contain_text(re.compile(r"Media of \d+ samples were left out"))
    expect(open_sample(page, "MLC/4]")).to_contain_text("left out to keep this file small")
    assert not (project.path / "assets").exists()


def test_a_run_with_no_sample_keeps_its_plain_report(project):
    project.write("plain/test_plain.py", "def test_plain():\n    assert True")
    project.run("--model=parrot", "--html=plain.html", path="plain").ok()
    assert "spokenbench-data" not in (project.path / "plain.html").read_text()
