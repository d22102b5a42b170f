"""The samples behind figures that are not sums of datasets."""

from msgspec.structs import replace

from pytest_spokenbench.benchmarks import summary_of
from pytest_spokenbench.benchmarks.mtalk.catalogue import SHARED_CRITERIA
from pytest_spokenbench.core.records import VerdictRecord
from pytest_spokenbench.report.entry import SummarisedRun
from pytest_spokenbench.report.html.listing import sample_groups
from pytest_spokenbench.report.overview import sections
from tests.report.toy import Toy
from tests.support.runs import make_run


def ids_behind(key, scores):
    run = make_run(scores)
    return sample_groups(SummarisedRun("run", run, summary_of(run)), [key], {})[key].ids


def test_a_scenario_and_a_criterion():
    def dialogue(number, criterion):
        marks = {"verdicts": (VerdictRecord(f"{criterion}: Is {criterion}.", 0),), "score": 0}
        return {"id": f"mtalk/semantic/{number}", "details": {SHARED_CRITERIA: [criterion]}, **marks}

    scores = {"mtalk/semantic": [dialogue("1-1", "kind"), dialogue("11-1", "kind"), dialogue("1-2", "brief")]}
    assert ids_behind("mtalk/scenario/1", scores) == ["mtalk/semantic/1-1", "mtalk/semantic/1-2"]
    assert ids_behind("mtalk/semantic/criterion/brief", scores) == ["mtalk/semantic/1-2"]


def test_a_tag():
    scores = {"suite/bank": [0, {"score": 0, "tags": ("security",)}]}
    assert ids_behind("suite/tag/security", scores) == ["suite/bank/2"]


def test_a_part(toy, monkeypatch):
    monkeypatch.setattr(Toy, "parts", lambda _, __, records: [(f"of{r.score}", r, r.score) for r in records])
    assert ids_behind("toy/a/part/of5", {"toy/a": [5, 6, 5]}) == ["toy/a/1", "toy/a/3"]


def test_the_users_own_data_has_a_section_only_where_it_adds_a_figure():
    def titles(scores):
        run = make_run(scores)
        for key, info in run.manifest.datasets.items():
            run.manifest.datasets[key] = replace(info, dataset=replace(info.dataset, source="custom"))
        return [section.benchmark.title for section in sections(run, summary_of(run))]

    assert titles({"suite/bank": [50]}) == ["Suites"]
    assert titles({"suite/bank": [50], "uro/Mine": [50]}) == ["Suites", "Your data"]
