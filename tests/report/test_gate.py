from markdown_it import MarkdownIt

from pytest_spokenbench.report.terminal.console import render
from pytest_spokenbench.report.terminal.gate import blocks, explain, markdown
from tests.support.gating import A1, A2, check, judge
from tests.support.runs import make_run

HOSTILE = "<img src=x> `[a](http://b)` @team\n# | \x1b[2J 好"


def result_with(reason):
    run = make_run({A1: [{"score": 0, "reason": reason}] + [70] * 29, A2: [{"status": "failed", "reason": reason}, 80]})
    return judge(make_run({A1: [80] * 30, A2: [0, 80]}), run)


def test_the_terminal_gives_the_figures_the_losses_and_the_falls():
    lines = [" ".join(line.split()) for line in render(blocks(result_with("wrong"))).split("\n")[:-1]]
    assert lines[:2] == ["30 samples fell.", "Key Baseline Run Change Allowed Detectable Verdict"]
    assert any(line.startswith(f"{A1} 80.0 67.7 −12.3 2 ") and line.endswith(" failed") for line in lines)
    assert f"{A2}/1 failed: wrong" in lines
    assert lines[lines.index("Fell most:") + 1] == f"{A1}/1 80.0 to 0.0 points: wrong"
    assert lines[-1].startswith("Gate failed (3 failed")


def test_text_from_a_model_stays_text():
    result = result_with(HOSTILE)
    assert all(line.isprintable() for line in render(blocks(result)).split("\n"))
    assert all(line.isprintable() for line in explain(check(result, A1)).split("\n"))
    page = MarkdownIt().enable("table").render(markdown(result, HOSTILE, "<b>run</b>"))
    assert "<table>" in page
    assert "好" in page
    assert page.count("&lt;img") == 3
    assert not any(tag in page for tag in ("<img", "<a ", "<b>", "<h1"))
