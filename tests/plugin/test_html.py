"""pytest-html's report, made by real runs and opened in a browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.plugin.test_keys import KEYS, leaks
from tests.support.browser import PHONE, in_both_browsers, in_first_screen, plays
from tests.support.project import SCRIPTED, Project

MARKUP = '</script><img src=x onerror="window.hacked=1">你好'


def open_sample(tab, test_id):
    tab.locator(".col-testId", has_text=test_id).click()
    sample = tab.locator("tbody.results-table-row", has_text=test_id).locator("spokenbench-sample")
    sample.scroll_into_view_if_needed()
    return sample


def test_scores_sort_and_samples_play_after_a_move(project, page):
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


def test_one_file_opens_on_the_failed_gate_its_cause_and_a_click_to_hear_it(project, page):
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


DIALOGUES = """
cases:
  - {id: leaks, say: [{audio: 7.wav}, {audio: 1.wav}, {audio: 2.wav}], never_say: ["7"], must_say: ["a wish to help"]}
  - {id: crashes, say: [{audio: 3.wav}, {audio: 5.wav}], must_say: ["3"]}
  - {id: garbles, say: {audio: 4.wav}, must_say: ["4"]}
  - {id: fine, say: {audio: 2.wav}, must_say: ["2"]}
"""
ECHO = """
import os, soundfile
from pytest_spokenbench import Reply

TEXTS = {3: f"It is 3. {os.environ['DESK_API_KEY']}", 4: "Ask me later."}

class Echo:
    def respond(self, conversation):
        frames, rate = soundfile.read(conversation[-1].audio)
        row = round(10 * len(frames) / rate)
        if row == 5:
            raise ValueError("no words")
        return Reply(audio=frames, sample_rate=rate, text=TEXTS.get(row, f"It is {row}."))

def load():
    return Echo()
"""


@pytest.fixture(scope="module")
def dialogues(tmp_path_factory):
    """A project with both reports of one run of those dialogues."""
    project = Project(tmp_path_factory.mktemp("project"), tmp_path_factory.mktemp("cache"))
    project.counting_dataset(7)
    project.write("data/MLC/audio/desk.yaml", DIALOGUES)
    project.write("echo.py", ECHO)
    project.env["DESK_API_KEY"] = KEYS[1]
    project.run("--model=echo", "--data=data/MLC/audio/desk.yaml", *SCRIPTED, "--html=report.html", out="run").ok(1)
    project.spokenbench("report", "run").ok()
    return project


@in_both_browsers
@pytest.mark.parametrize("name", ["report.html", "run/report/index.html"])
def test_listen_goes_to_the_turn_that_broke_a_check_and_a_crash_keeps_the_turns_before(dialogues, page, name):
    page.set_viewport_size(PHONE)
    page.goto((dialogues.path / name).as_uri())
    leaky, crashes = (page.locator(".example", has_text=f"desk/{each}") for each in ("leaks", "crashes"))
    reason = leaky.locator(".because")
    expect(reason).to_contain_text(re.compile("said in turn 1.*Passed 0 of 2 checks"))
    assert reason.evaluate("node => node.scrollWidth <= node.clientWidth && node.scrollHeight <= node.clientHeight")
    for example, seconds in ((leaky, 0.7), (crashes, 0.3)):
        example.get_by_text("Listen", exact=True).click()
        player = example.get_by_label("Reply audio").first
        page.wait_for_function("player => player.currentTime > 0", arg=player.element_handle())
        assert player.evaluate("player => player.duration") == pytest.approx(seconds)
        expect(player).to_be_in_viewport(ratio=1)
        if example is leaky:
            expect(leaky.locator("mark")).to_have_text("7")
            expect(leaky.locator("mark")).to_be_in_viewport()
    expect(crashes).to_contain_text("It is 3.")
    expect(crashes.get_by_text("No reply.", exact=True)).to_have_count(1)


def test_the_turns_before_a_crash_hold_no_key(dialogues):
    assert "It is 3. [redacted]" in (dialogues.path / "run/samples.jsonl").read_text()
    assert leaks(dialogues.path / "run", dialogues.path / "report.html") == []


@in_both_browsers
def test_keys_sort_the_worst_first_and_open_a_row(dialogues, page):
    page.goto((dialogues.path / "report.html").as_uri())
    rates, ids = page.locator("td.col-error_rate"), page.locator(".col-testId")

    def tab_to(target):
        for _ in range(8):
            page.keyboard.press("Tab")
            if target.evaluate("node => node === document.activeElement"):
                return
        pytest.fail("Tab does not reach it")

    page.get_by_role("button", name="Hide all details").click()
    tab_to(page.locator("th[data-column-type=error_rate]"))
    for order in (["100.0", "0.0", "0.0", ""], ["0.0", "0.0", "100.0", ""]):
        page.keyboard.press("Enter")
        expect(rates).to_have_text(order, use_inner_text=True)
    tab_to(ids.nth(2))
    page.keyboard.press("Enter")
    expect(page.locator("#results-table .sample")).to_contain_text("Ask me later.")
    expect(ids.nth(2)).to_be_focused()


def test_the_table_sorts_in_a_folder_with_any_name(dialogues, page, tmp_path):
    (tmp_path / "报告 #1").mkdir()
    (tmp_path / "报告 #1/assets").symlink_to(dialogues.path / "assets")
    page.goto(shutil.copy(dialogues.path / "report.html", tmp_path / "报告 #1/é.html").as_uri())
    page.locator("th[data-column-type=error_rate]").click()
    expect(page.locator("td.col-error_rate").first).to_have_text("100.0", use_inner_text=True)


def test_a_row_and_its_reason_fit_a_phone(dialogues, page):
    page.set_viewport_size(PHONE)
    page.goto((dialogues.path / "report.html").as_uri())
    row = page.locator("tbody.results-table-row", has_text="desk/leaks")
    row.scroll_into_view_if_needed()
    expect(row.locator(".why")).to_contain_text("Passed 0 of 2 checks")
    for part in row.locator(".col-testId, .col-score, .why, .log").all():
        box = part.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_model_that_cannot_load_is_what_the_page_says_first(project, page, workers):
    project.counting_dataset(1)
    project.counting_model(load="raise OSError('no <weights> here')")
    project.run("--model=counter", "--data=data", "--html=report.html", "-n", workers).ok(4)
    page.goto((project.path / "report.html").as_uri())
    expect(page.locator("#title + .sb h2")).to_have_text("The run did not start")
    expect(page.locator("#title + .sb")).to_contain_text("OSError: no <weights> here")


def test_a_run_with_no_sample_keeps_its_plain_report(project):
    project.write("plain/test_plain.py", "def test_plain():\n    assert True")
    project.run("--model=parrot", "--html=plain.html", path="plain").ok()
    assert "spokenbench-data" not in (project.path / "plain.html").read_text()
