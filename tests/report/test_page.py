"""The static report, in a browser, opened from a file or a plain server."""

import io
import math
import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace
from PIL import Image
from playwright.sync_api import expect

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS
from pytest_spokenbench.core.records import (
    DatasetInfo,
    EarlyStop,
    InputRecord,
    Mark,
    ModelInfo,
    TurnRecord,
    VerdictRecord,
    Waveform,
)
from pytest_spokenbench.core.responses import Timeline, ToolCall
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from pytest_spokenbench.report.html.page import write_report
from pytest_spokenbench.runs.baseline import open_baseline, write_baseline
from tests.report.toy import KEYS, LLM_JUDGED, everywhere, listed, show, spoken, under_noise, write_heard
from tests.support.browser import PHONE, click_play, in_both_browsers, in_first_screen, plays
from tests.support.project import tone
from tests.support.runs import SIGNATURE, write_run

pytestmark = pytest.mark.usefixtures("toy")
MARKUP = '</script><!--<img src=x onerror="window.hacked=1">&amp;\u2028'


@pytest.fixture
def served(tmp_path):
    """The address of `tmp_path` on the server of `python -m http.server`, which has no ranges and no cache headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def tone_run(folder, seconds, *samples):
    run = write_heard(folder, {"toy/a": list(samples)})
    (folder / "audio/reply #1.wav").write_bytes(Clip(tone(seconds)[:, None], 16_000).wav())
    return run


def drawn(sample, seconds=4):
    return with_turn(sample, waveform=Waveform(bytes([200] * 100)), duration_s=seconds)


def click_at(locator, share):
    box = locator.bounding_box()
    locator.click(position={"x": share * box["width"], "y": 10})


@in_both_browsers
@pytest.mark.parametrize("out", ["site", "run/report"])
def test_a_report_written_again_into_a_served_folder_has_the_new_samples(page, tmp_path, served, out):
    for seconds in (1, 2):
        shutil.rmtree(tmp_path / "run", ignore_errors=True)
        write_report([tone_run(tmp_path / "run", seconds, spoken(0, f"take {seconds}"))], tmp_path / out)
        if seconds == 1:
            # A browser keeps a file for a tenth of its age without asking for it again.
            for path in tmp_path.rglob("*.*"):
                os.utime(path, (1e9, 1e9))
            page.goto(f"{served}/{out}/#q=take")
        else:
            page.reload()
        expect(page.locator(".row")).to_contain_text(f"take {seconds}")
        expect(page.get_by_label("Reply audio")).to_have_js_property("duration", seconds)


@in_both_browsers
def test_a_click_on_a_waveform_plays_from_there_without_range_requests(page, tmp_path, served):
    write_report([tone_run(tmp_path / "run", 200, drawn(spoken(0, "x"), 200))])
    page.goto(f"{served}/run/report/")
    player = page.get_by_label("Reply audio").element_handle()
    for share in (0.75, 0.25):
        click_at(page.locator(".waveform svg"), share)
        is_there = f"player => !player.paused && Math.abs(player.currentTime - {200 * share + 5.5}) < 5"
        page.wait_for_function(is_there, arg=player, timeout=15_000)


def test_p_plays_the_sample_that_was_clicked_last(page, tmp_path):
    show(page, tone_run(tmp_path / "run", 30, *[drawn(spoken(0, "x"), 30)] * 3))
    third = page.locator(".row").nth(2)
    third.locator("summary").first.click()
    click_at(third.locator(".waveform svg"), 0.5)
    expect(third.get_by_label("Reply audio")).to_have_js_property("paused", False)
    page.keyboard.press("p")
    assert page.evaluate("[...document.querySelectorAll('audio')].every(each => each.paused)")
    page.keyboard.press("p")
    expect(third.get_by_label("Question audio")).to_have_js_property("paused", False)


def test_the_focus_follows_a_link(page, tmp_path):
    show(page, write_run(tmp_path / "run", everywhere([10, 20])))
    page.locator('.heat[data-key="toy/b"] a').press("Enter")
    expect(page.locator("#found")).to_have_text("2 of 6")
    page.keyboard.press("Tab")
    expect(page.locator("[name=q]")).to_be_focused()
    page.get_by_role("navigation").get_by_role("link", name="Datasets").click()
    expect(page.locator("#datasets")).to_be_focused()
    page.keyboard.press("Tab")
    expect(page.locator("#datasets summary")).to_be_focused()


@pytest.mark.parametrize("between", [["Enter", "/", "Control+a"], ["Control+a"], ["Backspace"] * 3])
def test_each_search_is_one_step_back(page, tmp_path, between):
    show(page, write_heard(tmp_path / "run", {"toy/a": [spoken(0, "fig"), spoken(0, "pear")]}))
    for key in ["/", *"fig", *between, *"pear"]:
        page.keyboard.press(key)
        listed(page)
    assert listed(page) == ["toy/a/2"]
    for query, found in (("fig", "1 of 2"), ("", "2 of 2")):
        page.go_back()
        expect(page.locator("[name=q]")).to_have_value(query)
        expect(page.locator("#found")).to_have_text(found)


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


def with_turn(sample, **fields):
    return sample | {"turns": (replace(sample["turns"][0], **fields),)}


@in_both_browsers
def test_the_first_screen_has_the_verdict_the_cause_and_a_click_to_hear_it(page, tmp_path):
    old = write_heard(tmp_path / "old", {"toy/a": [spoken(100, "all of it")] * 30})
    cut = spoken(0, "all", cause="cut_off", reason="It ends early.")
    samples = [*[cut] * 17, *[spoken(10, "no", cause="wrong_answer")] * 2, *[spoken(100, "all of it")] * 11]
    new = write_heard(tmp_path / "new", {"toy/a": samples}, stopped_early=EarlyStop("gate", "It was sure.", 70))
    page.set_viewport_size(PHONE)
    show(page, old, new)
    listen = page.get_by_text("Listen", exact=True)
    for text in (
        "Gate failed",
        "19 samples fell: 17 cut off, 2 wrong answers.",
        "The run stopped early, with 70",
    ):
        assert in_first_screen(page.get_by_text(text).first), text
    assert in_first_screen(listen.first)
    expect(page.locator(".because")).to_have_text(["Cut off: It ends early."] * 3)
    expect(page.locator(".verdict > .gate-checks")).to_contain_text("Score 100.0 → 37.3 worse by 62.7 2 allowed")
    listen.first.click()
    player = page.locator(".example").get_by_label("new audio")
    page.wait_for_function("player => player.currentTime > 0", arg=player.element_handle())
    player.evaluate("player => { player.loop = true; player.play(); }")
    listen.first.click()
    expect(player).to_have_js_property("paused", True)
    page.locator(".findings").get_by_role("link", name="wrong answer").click()
    expect(page.locator(".row .id")).to_have_text(["toy/a/18", "toy/a/19"])
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    write_baseline(old, tmp_path / "baseline.json")
    page.goto("about:blank")
    show(page, open_baseline(tmp_path / "baseline.json"), new)
    expect(page.locator(".verdict h2")).to_have_text("Gate failed")
    expect(page.locator(".row[open]")).to_contain_text("A baseline file keeps scores, and no replies.")


def test_keys_work_after_a_click_on_a_player_and_no_hidden_player_goes_on(page, tmp_path):
    show(page, write_heard(tmp_path / "run", {"toy/a": [spoken(n, "x") for n in range(22)]}))
    rows = page.locator(".row")

    def started(place):
        player = rows.nth(place).get_by_label("Reply audio")
        player.evaluate("player => player.loop = true")
        click_play(player)
        return player.element_handle()

    def stops(player):
        page.wait_for_function("player => player.paused", arg=player)

    first = started(0)
    page.keyboard.press("j")
    expect(page.locator(".row[open] .id")).to_have_text(["toy/a/2"])
    stops(first)
    rows.nth(4).locator("summary").click()
    fifth = started(4)
    page.keyboard.press("k")
    expect(page.locator(".row[open] .id")).to_have_text(["toy/a/2", "toy/a/4"])
    stops(fifth)
    fourth = started(3)
    rows.nth(3).locator("> summary").click()
    stops(fourth)
    click_play(rows.nth(1).get_by_label("Question audio"))
    page.keyboard.press("p")
    expect(rows.nth(1).get_by_label("Reply audio")).to_have_js_property("paused", False)
    page.keyboard.press("p")
    second = started(1)
    page.keyboard.press("]")
    expect(page.locator("#position")).to_have_text("Page 2 of 2")
    stops(second)


def test_a_view_survives_a_header_link_a_reload_and_the_back_button(page, tmp_path):
    show(page, write_run(tmp_path / "run", {"toy/a": list(range(70)), "toy/b": [0] * 5}))
    found, position, opened = page.locator("#found"), page.locator("#position"), page.locator(".row[open] .id")
    page.select_option("[name=in]", "toy/a")
    expect(found).to_have_text("70 of 75")
    for number in (2, 3):
        page.get_by_role("button", name="Next").click()
        expect(position).to_have_text(f"Page {number} of 4")
    page.get_by_text("toy/a/45", exact=True).click()
    page.get_by_role("navigation").get_by_role("link", name="Datasets").click()
    page.reload()
    expect(found).to_have_text("70 of 75")
    expect(position).to_have_text("Page 3 of 4")
    expect(opened).to_have_text(["toy/a/45"])
    expect(page.locator("#datasets h2")).to_be_in_viewport()
    page.go_back()
    expect(opened).to_be_in_viewport()
    page.go_back()
    expect(position).to_have_text("Page 2 of 4")
    page.locator("[name=q]").press_sequentially("reply 69")
    expect(found).to_have_text("1 of 75")
    page.go_back()
    expect(position).to_have_text("Page 2 of 4")
    expect(page.locator("[name=q]")).to_have_value("")
    page.go_back()
    page.go_back()
    expect(found).to_have_text("75 of 75")
    page.goto(page.url.partition("#")[0] + "#page=99&in=gone&at=nowhere")
    expect(position).to_have_text("Page 4 of 4")


def test_figures_searches_and_a_copied_link_lead_to_their_samples(page, tmp_path):
    polite = (VerdictRecord("Stays polite", 0),)
    scores = {
        "toy/a": [{"score": 20, "metrics": {"mos": 4}}, {"score": 24, "metrics": {"mos": 2}, "id": "toy/a/1#2 &"}],
        "toy/b": [{"score": 30, "verdicts": polite}],
        "toy/c": [{"score": 34, "tags": ("security",)}],
        "uro/MLC": [0],
    }
    run = write_run(tmp_path / "run", scores)
    info = run.manifest.datasets["toy/b"]
    run.manifest.datasets["toy/b"] = replace(info, dataset=replace(info.dataset, tags={"family": "spatial"}))
    show(page, run)
    ids = page.locator(".row .id")
    page.locator('.heat[data-key="toy/b"]').click()
    expect(ids).to_have_text(["toy/b/1"])
    expect(page.locator("#about")).to_contain_text("toy/b is 30.0, with a 95% interval of")
    expect(ids).to_be_in_viewport()
    page.locator('.headline[data-key="toy/overall/mos"]').click()
    expect(ids).to_have_text(["toy/a/1#2 &", "toy/a/1", "toy/b/1", "toy/c/1"])
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("Copy a link").click()
    expect(page.locator(".share")).to_have_text("Link copied")
    link = page.evaluate("navigator.clipboard.readText()")
    page.select_option("[name=in]", "")
    for query, sample in (("spatial", "toy/b/1"), ("security", "toy/c/1"), ("stays polite", "toy/b/1")):
        page.fill("[name=q]", query)
        expect(ids).to_have_text([sample])
    page.goto("about:blank")
    page.goto(link)
    expect(ids).to_have_text(["toy/a/1#2 &"])


def test_values_need_no_hover_labels_differ_and_the_weakest_cell_stands_out(page, tmp_path):
    def run(step):
        sample = {"score": step, "reason": "an error rate of 57% against the reference", "metrics": {"error_rate": 0}}
        return write_run(tmp_path / f"step{step}", {"toy/a": [sample], "toy/b": [12], "toy/c": [14]})

    show(page, run(10), run(7), run(4))
    values = page.get_by_role("group", name="Values by run").locator("tbody tr")
    expect(values).to_have_text([re.compile(f"step{n}\\s+{v}") for n, v in ((10, 12.0), (7, 11.0), (4, 10.0))])
    expect(page.locator(".row[open] .measures").last).to_have_text("WER/CER vs own text 0 %")
    expect(page.locator(".heat-scale")).to_have_text("015")
    colours = [
        Image.open(io.BytesIO(cell.screenshot())).convert("RGB").getpixel((6, 6))
        for cell in page.locator(".heat").all()
    ]
    weakest, middle, _ = colours
    assert math.dist(weakest, middle) > 60
    assert all(math.dist(colour, (255, 255, 255)) > 30 for colour in colours)


def test_faults_are_marked_and_a_suites_checks_and_calls_are_shown(page, tmp_path):
    marks = (Mark("longest_pause", 1, 2), Mark("clipping", 0, 0.2), Mark("cut_off", 3.8, 4))
    sample = with_turn(
        spoken(0, "x", verdicts=(VerdictRecord("calls", 100, "Made."), VerdictRecord('never_say "pin"', 0, "Said."))),
        waveform=Waveform(bytes([200] * 100), marks),
        duration_s=4,
        tool_calls=(ToolCall("block_card", {"digits": "0123"}, {"fee": 5}),),
    )
    samples = [sample | {"metrics": {"longest_pause": 3}}, spoken(0, "y", metrics={"longest_pause": 1})]
    run = write_heard(tmp_path / "run", {"toy/a": samples}, metrics=BUILT_IN_METRICS | SPEECH_CHECKS)
    show(page, run)
    page.locator(".findings").get_by_role("link", name="longest pause").click()
    expect(page.locator(".row .id")).to_have_text(["toy/a/1"])
    expect(page.locator(".waveform figcaption")).to_have_text(
        "Longest pause at 1.0 s, Clipping at 0.0 s, Cut off at 3.8 s"
    )
    whole, pause = (page.locator(f".waveform {part}").first.bounding_box() for part in ("svg", "rect"))
    assert (pause["x"] - whole["x"], pause["width"]) == pytest.approx((whole["width"] / 4,) * 2, abs=1)
    page.locator(".waveform rect").first.click(force=True)
    assert page.get_by_label("Reply audio").evaluate("player => !player.paused && player.currentTime > 1.4")
    expect(page.locator(".calls")).to_have_text('block_card({"digits":"0123"}) → {"fee":5}')
    expect(page.locator(".verdicts li")).to_have_text(["100callsMade.", '0never_say "pin"Said.'])


def test_a_condition_has_its_change_its_curve_and_what_the_model_heard(page, tmp_path):
    scores = {"": [100] * 10, "noise:-5": [0] * 10, "noise:15": [100] * 9 + [0]}
    show(page, under_noise(tmp_path / "run", scores))
    row = page.locator('tr[data-key="toy/overall@noise:-5"]')
    expect(row.locator(".delta.worse")).to_have_text("−100.0")
    expect(page.locator(".curve svg")).to_have_attribute("aria-label", "noise:*: clean, 100.0. 15, 90.0. -5, 0.0. ")
    row.get_by_role("link").click()
    expect(page.locator("#found")).to_have_text("10 of 30")
    expect(page.locator(".asked .label").first).to_have_text("Question as the model heard it (noise:-5)")
    click_play(page.locator(".asked audio"))


def test_both_voices_of_each_runs_live_conversation_play_and_stop_together(page, tmp_path, served):
    timeline = Timeline(starts=(0.0,), played_s=4, question=((0, 2),), model=((1, 4),))
    page.add_init_script("const Made = Audio; Audio = function (source) { return window.user = new Made(source); };")
    samples = {"toy/a": [with_turn(spoken(0, "x"), timeline=timeline, duration_s=4)]}
    write_report([write_heard(tmp_path / name, samples) for name in ("old", "new")], tmp_path / "site")
    page.goto(f"{served}/site/")
    expect(page.locator(".timeline figcaption")).to_have_text(["Both spoke for 1.00 s. The player plays both."] * 2)
    for side in page.locator(".timeline .both").all():
        page.evaluate("delete window.user")
        side.click(force=True)
        page.wait_for_function("() => window.user && !user.paused && user.currentTime > 1.4")
    page.locator(".row > summary").click()
    page.wait_for_function("() => user.paused && !user.ended")
