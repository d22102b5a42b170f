"""The charts as files for a paper."""

import sys
from xml.etree import ElementTree

import pytest

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.report.html.page import write_report
from tests.report.toy import under_noise
from tests.support.runs import write_run

pytestmark = pytest.mark.usefixtures("toy")


def words_in(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_the_radar_heat_map_and_trend_have_their_values_and_caveats(tmp_path):
    names = ("_first", "$x^$ <b>", "last")
    runs = [
        write_run(tmp_path / str(n), {"toy/a": [n * 10], "toy/b": [55], "toy/c": [90, "skipped"]}, name=name)
        for n, name in enumerate(names)
    ]
    files = {path.name: path for path in write_report(runs, figures=True).figures}
    stems = ("radar-capabilities", "heat-map-heat", "trend-toy-overall")
    assert list(files) == [f"{stem}.{kind}" for stem in stems for kind in ("svg", "pdf")]
    radar, heat, trend = (set(words_in(files[f"{stem}.svg"])) for stem in stems)
    assert {"20.0", "55.0", "90.0", "_first", "last", "(local judge)"} <= radar
    assert {"20.0", "55.0", "90.0", "A", "B", "C"} <= heat
    assert {*names, "(local judge, partial)"} <= trend
    for stem in stems:
        pdf = files[f"{stem}.pdf"].read_bytes()
        assert (pdf[:5], b"/FontFile2" in pdf, b"/Type3" in pdf) == (b"%PDF-", True, False)
    write_report(runs)
    assert not any(path.exists() for path in files.values()), "figures of an earlier report must not look current"


def test_a_condition_curve_runs_from_clean_to_the_hardest_level(tmp_path):
    run = under_noise(tmp_path / "run", {"": [100] * 4, "noise:-5": [0] * 4, "noise:15": [50] * 4})
    svg, _ = (path for path in write_report([run], figures=True).figures if path.name.startswith("conditions"))
    assert words_in(svg)[:4] == ["clean", "15", "-5", "dB SNR"]


def test_without_matplotlib_it_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match="pip install matplotlib"):
        write_report([write_run(tmp_path / "run", {"toy/a": [50]})], figures=True)
