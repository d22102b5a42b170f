"""What the static report's figures say, and which samples they lead to, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from pytest_spokenbench.core.metrics import BUILT_IN_METRICS
from pytest_spokenbench.core.settings import Selection
from pytest_spokenbench.core.speech_checks import SPEECH_CHECKS
from tests.report.toy import listed, show, under_noise
from tests.support.runs import write_run

pytestmark = pytest.mark.usefixtures("toy")


def measured(folder, size=30, **metrics):
    """A run with full marks. Each metric is a function of the sample's number."""
    samples = [{"score": 100, "metrics": {name: of(n) for name, of in metrics.items()}} for n in range(1, size + 1)]
    return write_run(folder, {"toy/a": samples}, metrics=BUILT_IN_METRICS | SPEECH_CHECKS)


def repeated(folder, samples):
    """A run with the scores of each sample's repeats."""
    records = [
        {"id": f"toy/a/{n}#{repeat}".removesuffix("#1"), "score": score, "repeat": repeat, "hash": str(n)}
        for n, scores in enumerate(samples, 1)
        for repeat, score in enumerate(scores, 1)
    ]
    return write_run(folder, {"toy/a": records}, selection=Selection(repeats=len(samples[0])))


def test_a_trend_shows_stalls_and_names_the_best_run(page, tmp_path):
    def run(name, pause=0.5, wait=0.001):
        timings = {"first_audio": lambda n: wait if n <= 3 else 0.001, "rtf": lambda _: 0.001}
        return measured(tmp_path / name, longest_pause=lambda n: pause if n <= 12 else 0.5, **timings)

    show(page, run("late", wait=9), run("good"), run("pauses", pause=4))
    charts = page.locator("#trend > .trends figcaption")
    expect(charts).to_have_text(["Overall 100.0", "First audio (s), p95 0.00", re.compile("Longest pause.* 40.0")])
    expect(page.locator(".best")).to_contain_text("The best run is good, with a score of 100.0. late scores 100.0, and")
    expect(page.locator("#trend > .trend-values .behind")).to_have_text(["9.00", "40.0"])
    charts.last.get_by_role("link").click()
    expect(page.locator("#found")).to_have_text("12 of 30")


def test_the_samples_that_fell_are_listed_as_they_are_counted(page, tmp_path):
    old = repeated(tmp_path / "old", [[100] * 4] * 14 + [[100, 0, 0, 0]])
    new = [[100, 100, 0, 100]] * 9 + [[0] * 4, [0, 0, 0, 100], [100, 0, 0, 100], [99] * 4, [100] * 4, [0, 100, 0, 0]]
    show(page, old, repeated(tmp_path / "new", new))
    expect(page.locator(".lead")).to_contain_text("12 samples fell")
    expect(page.locator(".example > summary b")).to_have_text(["toy/a/10", "toy/a/11", "toy/a/12#2"])
    page.get_by_role("link", name="List what fell").click()
    expect(page.locator("#found")).to_have_text("12 of 60")
    assert len({each.partition("#")[0] for each in listed(page)}) == 12
    expect(page.locator(".row[open] .repeats a")).to_have_text(["100", "100", "0", "100"])
    page.locator(".row[open] .repeats a").nth(1).click()
    expect(page.locator(".row .id")).to_have_text(["toy/a/1#2"])


def test_a_condition_has_its_change_from_the_baseline(page, tmp_path):
    old = under_noise(tmp_path / "old", {"": [100] * 10, "noise:15": [100] * 7 + [0] * 3})
    show(page, old, under_noise(tmp_path / "new", {"": [0] * 10, "noise:15": [0] * 10}))
    table = page.get_by_role("group", name="toy/overall by condition")
    expect(table.locator("thead th")).to_contain_text(["Score", "From the baseline", "From clean"])
    expect(table.locator("tbody tr").last.locator(".delta")).to_have_text(["−70.0", "0.0"])
    page.get_by_text("1 dataset by condition").click()
    expect(page.locator('td[data-key="toy/a@noise:15"]')).to_have_text("0.0 −70.0")


def test_a_failed_metric_has_its_name_its_direction_enough_digits_and_links(page, tmp_path):
    old = measured(tmp_path / "old", mos=lambda _: 4, error_rate=lambda _: 0, longest_pause=lambda _: 1)
    new = measured(
        tmp_path / "new",
        mos=lambda _: 3.8996,
        error_rate=lambda n: 100 * (n > 10),
        longest_pause=lambda n: 3 if n <= 14 else 1,
    )
    show(page, old, new)
    expect(page.locator(".example").first).to_contain_text("WER/CER 0.0 → 100.0%Higher is worse.")
    checks = page.locator(".verdict > .gate-checks")
    expect(checks).to_contain_text("MOS 4.0000 → 3.8996 worse by 0.1004 0.1 allowed")
    expect(page.locator(".all-checks")).to_contain_text("worse by 0.1004, over the 0.1 allowed")
    checks.get_by_role("link", name=re.compile("longest_pause")).click()
    expect(page.locator("#found")).to_have_text("14 of 30")
    page.locator('td[data-key="toy/a/error_rate"]').click()
    expect(page.locator(".row .id").first).to_have_text("toy/a/11")
    page.locator(".checks summary").click()
    page.locator(".checks").get_by_role("link", name="14", exact=True).click()
    expect(page.locator("#found")).to_have_text("14 of 30")
