"""The static report, in Chromium, opened from a file."""

import shutil

import pytest
from playwright.sync_api import expect

from pytest_spokenbench.core.records import DatasetInfo, InputRecord, ModelInfo, TurnRecord, VerdictRecord
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.report.page import write_report
from tests.report.toy import KEYS, LLM_JUDGED, everywhere, spoken, write_heard
from tests.support.browser import plays
from tests.support.runs import SIGNATURE, write_run

pytestmark = pytest.mark.usefixtures("toy")
MARKUP = '</script><!--<img src=x onerror="window.hacked=1">&amp;\u2028'


def show(page, *runs, fragment=""):
    page.goto(write_report(runs).page.as_uri() + fragment)
    page.wait_for_selector("#rows[aria-busy=false]")


def listed(page):
    page.wait_for_selector("#rows[aria-busy=false]")
    return page.locator(".row .id").all_inner_texts()


def test_audio_plays_after_the_run_folder_is_moved(page, tmp_path):
    write_report([write_heard(tmp_path / "run", {"toy/a": [spoken(80, "Hello.")]})])
    moved = (tmp_path / "run").rename(tmp_path / "别处 100%")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((moved / "report/index.html").as_uri())
    assert plays(page.get_by_label("Question audio"))
    assert plays(page.get_by_label("Reply audio"))
    assert page.get_by_label("Question audio").evaluate("player => player.paused")
    assert all(url.startswith((moved.as_uri(), "data:")) for url in requests)


def test_a_comparison_written_elsewhere_outlives_its_runs(page, tmp_path):
    old = [spoken(100, "same"), spoken(100, "The cat sat down."), spoken(100, "今天天气很好。")]
    new = [spoken(100, "same"), spoken(0, "the dog sat down"), spoken(60, "今天天气很差。")]
    runs = [write_heard(tmp_path / "runs" / name, {"toy/a": each}) for name, each in (("old", old), ("new", new))]
    write_report(runs, tmp_path / "site")
    shutil.rmtree(tmp_path / "runs")
    page.goto(((tmp_path / "site").rename(tmp_path / "moved") / "index.html").as_uri())
    assert listed(page) == ["toy/a/2", "toy/a/3", "toy/a/1"]
    assert plays(page.get_by_label("old audio"))
    assert plays(page.get_by_label("new audio"))
    page.keyboard.press("j")
    expect(page.locator("del")).to_have_text(["cat", "好"])
    expect(page.locator("ins")).to_have_text(["dog", "差"])
    expect(page.locator(".row[open] [lang=zh]")).to_have_text(["今天天气很好。", "今天天气很差。"])


def test_markup_stays_text_everywhere(page, tmp_path):
    sample = spoken(
        20,
        MARKUP,
        question=MARKUP,
        reason=MARKUP,
        log=MARKUP,
        flags=(MARKUP,),
        verdicts=(VerdictRecord(MARKUP, 20, "x"),),
    )
    options = {"name": MARKUP, "notes": (MARKUP,), "model": ModelInfo(MARKUP), "signature": {"asr": MARKUP}}
    runs = [write_heard(tmp_path / name, {"toy/a": [sample], f"toy/{MARKUP}": [0]}, **options) for name in "abc"]
    show(page, *runs, fragment="#in=toy/a")
    assert page.locator(".sample .prose").all_text_contents().count(MARKUP) == 5
    assert page.locator("img").count() == 0
    assert page.evaluate("window.hacked") is None


def test_turns_pictures_and_criteria_are_shown_in_order(page, tmp_path):
    parts = (InputRecord("text", "Look:"), InputRecord("image", path="inputs/picture.png"), InputRecord("video"))
    turns = (
        TurnRecord(inputs=parts, text="Paris", transcript="London"),
        TurnRecord("And now?", audio="audio/gone.wav", transcript=""),
    )
    verdicts = (VerdictRecord("Keeps context", 100, "It does."), VerdictRecord("Polite", 0, "Curt."))
    sample = {"score": 50, "turns": turns, "verdicts": verdicts, "metrics": {"first_audio": 0.256}}
    show(page, write_heard(tmp_path / "run", {"toy/a": [sample]}))
    expect(page.get_by_alt_text("Turn 1 image")).to_have_js_property("naturalWidth", 1280)
    text = page.locator(".sample").inner_text()
    shown = [
        "Look:",
        "video was not kept",
        "London",
        "Paris",
        "Turn 2",
        "file is missing",
        "No words",
        "Curt.",
        "0.26 s",
    ]
    assert sorted(shown, key=text.index) == shown


def test_search_reads_the_baseline_too_and_loads_only_what_it_lists(page, tmp_path):
    rest = [spoken(50, "plain")] * 300
    old = write_heard(tmp_path / "old", {"toy/a": [spoken(50, "Ｐｉｎｅ ÄPFEL"), *rest]})
    show(page, old, write_heard(tmp_path / "new", {"toy/a": [spoken(0, "梨"), *rest]}), fragment="#q=pine äpfel 梨")
    assert listed(page) == ["toy/a/1"]
    assert page.locator("script[src]").count() == 2


def test_filters_search_and_pages_reach_every_script(page, tmp_path):
    many = [spoken(n % 101, f"reply {n}", metrics={"mos": 5 - n / 200}) for n in range(600)]
    many[504] = spoken(100, "一只 Pineapple")
    show(page, write_heard(tmp_path / "run", {"toy/a": many, "toy/b": [50, "skipped", "failed"]}))
    assert listed(page)[:2] == ["toy/b/3", "toy/a/1"]
    assert page.locator("script[src]").count() == 1
    page.keyboard.press("]")
    expect(page.locator("#position")).to_have_text("Page 2 of 31")
    page.select_option("[name=sort]", "mos")
    assert listed(page)[0] == "toy/a/600"
    page.locator("h1").click()
    page.keyboard.press("/")
    page.keyboard.type("pineapple ")
    assert listed(page) == ["toy/a/505"]
    page.reload()
    assert listed(page) == ["toy/a/505"]
    page.fill("[name=q]", "toy/a/5")
    assert listed(page) == ["toy/a/5"]
    page.locator("#datasets").get_by_role("link", name="b", exact=True).click()
    expect(page.locator("#found")).to_have_text("3 of 603")
    page.select_option("[name=show]", "skipped")
    assert listed(page) == ["toy/b/2"]


def test_a_page_without_its_folder_says_so(page, tmp_path):
    alone = shutil.copy(write_report([write_run(tmp_path / "run", {"toy/a": [50]})]).page, tmp_path / "alone.html")
    page.goto(alone.as_uri())
    expect(page.locator("#rows")).to_contain_text("Keep it beside this page")


def test_figures_are_drawn_and_fit_a_phone(page, tmp_path):
    runs = [write_run(tmp_path / f"step{n}", everywhere([n] * 8), signature=LLM_JUDGED) for n in (80, 70, 50)]
    page.set_viewport_size({"width": 375, "height": 700})
    show(page, *runs)
    expect(page.locator(".headline .value")).to_have_text("50.0")
    expect(page.locator(".headline .delta.worse")).to_have_text("−30.0")
    expect(page.locator(".guide")).to_contain_text("Chance")
    assert page.locator(".radar polygon.now").get_attribute("points").startswith("0.0,-50.0 43.3,25.0")
    assert page.locator(".radar polygon.before").get_attribute("points").startswith("0.0,-80.0")
    assert page.locator(".trends .dot").count() == 3
    expect(page.locator("#published tbody th")).to_have_text(["Strong", "step80", "step70", "step50", "Weak"])
    expect(page.locator("#published dl")).to_contain_text("anthropic:some-model")
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_published_figures_stay_apart_from_starter_and_local_scores(page, tmp_path):
    starter = write_run(tmp_path / "starter", everywhere([50]), signature=LLM_JUDGED)
    for key in KEYS:
        starter.manifest.datasets[key] = DatasetInfo(Dataset(key, "qa", "en", source="starter"), LLM_JUDGED, 1)
    show(page, starter)
    expect(page.locator(".tag.caveat")).to_have_text("starter set")
    assert "Strong" not in page.content()
    show(page, write_run(tmp_path / "local", everywhere([50]), signature=SIGNATURE))
    tables = [table.locator("tbody th").all_inner_texts() for table in page.locator("#published table").all()]
    assert tables == [["local"], ["Weak", "Strong"]]
