import csv
import re
from dataclasses import replace

import pytest

from pytest_spokenbench.benchmarks import benchmark
from pytest_spokenbench.report.html.page import write_report
from tests.report.toy import LLM_JUDGED, Toy, everywhere, spoken
from tests.support.runs import write_run

pytestmark = pytest.mark.usefixtures("toy")


def exported(tmp_path, file, scores, **options):
    return write_report([write_run(tmp_path / "run", scores, **options)]).page.with_name(file)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_samples_keep_their_text_and_run_no_formula(tmp_path):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "  =1", "＝1"]
    plain = ['你好, "世界"\nagain', "a;=1"]
    path = exported(
        tmp_path, "samples.csv", {"toy/a": [spoken(50, text) for text in [*formulas, *plain, "x" * 50_000]]}
    )
    *texts, long = (row["transcript"] for row in rows_of(path))
    assert texts == [*(f"'{text}" for text in formulas), *plain]
    assert len(long) < 32_767
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")


def test_scores_say_what_they_are(tmp_path):
    rows = {row["key"]: row for row in rows_of(exported(tmp_path, "scores.csv", {"toy/a": [100, "failed", "skipped"]}))}
    assert [rows["toy/overall"][column] for column in ("score", "partial", "caveats")] == ["50.0", "yes", "local judge"]
    assert [rows["toy/a"][column] for column in ("scored", "failed", "unscored", "skipped")] == ["1", "1", "0", "1"]
    assert "asr:whisper-small" in rows["toy/a"]["signature"]


def test_tables_follow_the_leaderboard_and_escape_names(tmp_path):
    scores = {"toy/a": [30], "toy/b": [60], "toy/c": [90]}
    path = exported(tmp_path, "tables.md", scores, signature=LLM_JUDGED, name="[a_b] | 5% <i>\n\\x")
    lines = path.read_text().splitlines()
    start = lines.index("|  | C | Overall | A |")
    assert lines[start + 2 : start + 5] == [
        "| Strong | 90.00 | 95.00 | 99.00 |",
        r"| \[a\_b\] \| 5% \<i\> \\x | 90.00 | 60.00 | 30.00 |",
        "| Weak | 10.00 | 20.00 | – |",
    ]
    name = r"{[}a\_b{]} \textbar{} 5\% \textless{}i\textgreater{} \textbackslash{}x"
    latex = path.with_suffix(".tex").read_text()
    assert rf"{name} & 90.00 & 60.00 & 30.00 \\" in re.sub(r"\\sbci\{.*?\}\{.*?\}", "", latex).splitlines()


def test_latex_gives_our_figures_their_intervals_in_the_columns_unit(tmp_path, monkeypatch):
    (board,) = Toy().leaderboards()
    monkeypatch.setattr(Toy, "leaderboards", lambda _: [replace(board, scales={"toy/c": 1 / 20})])
    path = exported(tmp_path, "tables.tex", everywhere([100] * 8 + [0] * 2), signature=LLM_JUDGED)
    lines = path.read_text().splitlines()
    (stat,) = (row for row in rows_of(path.with_name("scores.csv")) if row["key"] == "toy/a")
    low, high = float(stat["ci95_low"]), float(stat["ci95_high"])
    (ours,) = (line for line in lines if line.startswith("run & "))
    assert ours.startswith(rf"run & 4.00\sbci{{{low / 20:.2f}}}{{{high / 20:.2f}}} & ")
    assert ours.endswith(rf" & 80.00\sbci{{{low:.2f}}}{{{high:.2f}}} \\")
    assert r"Strong & 90.00 & 95.00 & 99.00 \\" in lines


def test_the_later_uro_bench_rows_have_an_overall_score_alone_and_their_credit():
    boards = list(benchmark("uro").leaderboards())
    assert [dict(board.rows)["Kimi-Audio †"][0] for board in boards] == [60.04, 73.59, 49.79, 66.07]
    for board in boards:
        later = [values for label, values in board.rows if label.endswith("†")]
        assert [set(values[1:]) for values in later] == [{None}] * 6
        overall = [values[0] for _, values in board.rows]
        assert overall == sorted(overall, reverse=True)
        assert "stepfun-ai/Step-Audio2" in board.credit


@pytest.mark.parametrize("name", ["tables.md", "tables.tex"])
def test_local_scores_are_tabled_alone(tmp_path, name):
    text = exported(tmp_path, name, everywhere([50])).read_text()
    assert "Strong" not in text
    assert "Not to be ranked beside published figures: local judge." in text
