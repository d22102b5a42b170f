"""Adds scores, charts and playable samples to pytest-html's report."""

import os
import shutil
from collections.abc import Callable, Generator
from html import escape
from pathlib import Path

import msgspec
import pytest

from pytest_spokenbench.core.errors import SpokenbenchError
from pytest_spokenbench.core.formatting import number
from pytest_spokenbench.core.metrics import BUILT_IN_METRICS, SCORE_DEFINITION, MetricDefinition
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.plugin.controller import Controller
from pytest_spokenbench.plugin.recording import ReportPayload
from pytest_spokenbench.report.conditions import condition_tables
from pytest_spokenbench.report.findings import findings
from pytest_spokenbench.report.html import embedded
from pytest_spokenbench.report.html.judging import Judging
from pytest_spokenbench.report.html.media import LinkedMedia, for_page, new_edition
from pytest_spokenbench.report.html.templating import render
from pytest_spokenbench.report.html.verdict import verdict_of
from pytest_spokenbench.report.overview import as_shown, sections
from pytest_spokenbench.runs.folder import SAMPLES

_COLUMNS = as_shown(
    {"score": SCORE_DEFINITION} | {name: BUILT_IN_METRICS[name] for name in ("mos", "error_rate", "first_audio")}
)
"""pytest-html asks for its columns before any test runs. A user's metrics are in each sample and in the summary."""
_TITLES = {name: each.title if name == "score" else each.heading for name, each in _COLUMNS.items()}
_AFTER_TEST_ID = 2
_NUMBER = "spokenbench_number"


class HtmlReport:
    """Lives on the controller. Rows get a placeholder as they come, and media are placed at the end."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._records: list[bytes] = []
        self._numbers: dict[str, int] = {}
        """The place of each record in that list, by id."""
        self._usage_error = ""

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self) -> Generator[None, object, object]:
        return (yield from self._noting_errors())

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self) -> Generator[None, object, object]:
        return (yield from self._noting_errors())

    def _noting_errors(self) -> Generator[None, object, object]:
        """pytest prints a usage error, such as a model that cannot load, only after the page is written."""
        try:
            return (yield)
        except pytest.UsageError as error:
            self._usage_error = "\n".join(map(str, error.args))
            raise

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for record in (update.record for update in ReportPayload.on(report).updates):
            from pytest_html import extras

            row = self._numbers.setdefault(record.id, len(self._records))
            self._records[row : row + 1] = [msgspec.json.encode(record)]
            if report.when != "teardown":
                place = f'<spokenbench-sample class="sb" data-number="{row}"></spokenbench-sample>'
                vars(report)["extras"] = [*getattr(report, "extras", []), extras.html(place)]
                setattr(report, _NUMBER, row)

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_header(self, cells: list[str]) -> None:
        cells[_AFTER_TEST_ID:_AFTER_TEST_ID] = [
            f'<th class="sortable worst-first" data-column-type="{name}">{title}</th>'
            for name, title in _TITLES.items()
        ]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_row(self, report: pytest.TestReport, cells: list[str]) -> None:
        if not cells:
            return
        # pytest-html does not escape a test's id, and ours hold text from data files.
        cells[:] = [
            cell.replace(report.nodeid, escape(report.nodeid)) if "col-testId" in cell else cell for cell in cells
        ]
        row = getattr(report, _NUMBER, None)
        record = None if row is None else msgspec.json.decode(self._records[row], type=Record)
        values = {"score": record.score, **record.metrics} if record else {}
        cells[_AFTER_TEST_ID:_AFTER_TEST_ID] = [_cell(name, values.get(name), each) for name, each in _COLUMNS.items()]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_html(self, report: pytest.TestReport, data: list[str]) -> None:
        """Gives the reason for a skip, where pytest-html would print the tuple that holds it."""
        if isinstance(report.longrepr, tuple) and data[:1] == [f"{escape(report.longreprtext)}\n"]:
            data[0] = escape(report.longrepr[2].removeprefix("Skipped: ")) + "\n"

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_summary(self, prefix: list[str], session: pytest.Session) -> None:
        try:
            prefix.append(self._summary(session))
        except (SpokenbenchError, OSError, msgspec.ValidationError) as error:
            # The run's own result and the rest of the report matter more than our part of it.
            prefix.append(f"<p>spokenbench could not add its scores and samples: {escape(str(error))}</p>")

    def _summary(self, session: pytest.Session) -> str:
        config, finished, stored = session.config, self._controller.finish().finished, self._controller.session.verdict
        stopped = self._usage_error or self._controller.session.why_stopped
        has_verdict = finished or self._records or (stored.result and stored.result.verdict == "failed")
        if not (has_verdict or stopped):
            return ""
        verdict = verdict_of(stored, finished[0] if finished else None)
        numbers = {each.id: self._numbers[each.id] for each in verdict.examples if each.id in self._numbers}
        folder = self._controller.session.folder

        def find(relative: str) -> Path:
            return inside(folder, relative, str(folder / SAMPLES))

        records = [msgspec.json.decode(line, type=Record) for line in self._records]
        judging = finished and Judging(
            {finished[0].manifest.name: finished[0]}, self._controller.session.settings.corrections
        )
        about = [judging.about(record) if judging else {} for record in records]
        files: dict[str, str] = {}
        cut = 0
        if config.getoption("self_contained_html"):
            records, files, cut = embedded.embed(records, find, embedded.BUDGET_BYTES, first=numbers)
        else:
            media = _media_beside(config, find)
            records = [for_page(record, media) for record in records]
        metrics = as_shown(finished[0].manifest.metrics if finished else BUILT_IN_METRICS)
        samples = [{"record": record, **more} for record, more in zip(records, about, strict=True)]
        return render(
            "pytest.html",
            summary=finished and finished[1],
            stopped=stopped,
            has_started=self._controller.session.has_started,
            verdict=has_verdict and verdict,
            numbers=numbers,
            has_failure=session.exitstatus != pytest.ExitCode.OK,
            findings=[*judging.findings(), *findings(*finished)] if finished and judging else [],
            sections=sections(*finished) if finished else [],
            conditions=condition_tables(finished[1]) if finished else [],
            cut=cut,
            budget_mb=embedded.BUDGET_BYTES / 1e6,
            video_mb=embedded.MAX_VIDEO_BYTES / 1e6,
            data={"samples": samples, "files": files, "metrics": metrics, "left_out": embedded.LEFT_OUT},
        )


def _media_beside(config: pytest.Config, find: Callable[[str], Path]) -> LinkedMedia:
    """In pytest-html's `assets` folder, apart from those of other reports that share it."""
    page = config.invocation_params.dir / Path(os.path.expandvars(config.getoption("htmlpath"))).expanduser()
    store = page.parent / "assets" / f"spokenbench-{page.name}"
    if store.exists():
        shutil.rmtree(store)
    return LinkedMedia(find, page.parent, store, new_edition())


def _cell(name: str, value: float | None, definition: MetricDefinition) -> str:
    """pytest-html sorts cells as text, so a hidden number of fixed width comes first. The worst has the lowest."""
    if value is None:
        return f'<td class="col-{name}"></td>'
    rank = value if definition.higher_is_better else 1e9 - value
    shown = f"<span hidden>{rank:015.4f} </span>{number(value, definition.unit)}"
    return f'<td class="col-{name}" data-title="{_TITLES[name]}">{shown}</td>'
