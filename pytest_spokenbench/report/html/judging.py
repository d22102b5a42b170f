"""What both pages say about how far a verdict can be trusted: corrections, and samples whose verdict flips."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.records import CORRECTED, Record
from pytest_spokenbench.report.findings import Finding
from pytest_spokenbench.runs.correction_file import DEFAULT_NAME
from pytest_spokenbench.runs.corrections import correct_command, corrected_scores, usage_note
from pytest_spokenbench.runs.flaky import flaky_samples, passes
from pytest_spokenbench.runs.folder import Run
from pytest_spokenbench.runs.reply_keys import why_not_correctable

_MOST_NAMED = 10


class Judging:
    """`runs` are by name, oldest first. `corrections` is the file that they were read with, if one is known."""

    def __init__(self, runs: Mapping[str, Run], corrections: str | None = None) -> None:
        self._runs = dict(runs)
        *_, self._last = runs.values()
        self._flaky = {each.id: each for each in flaky_samples(*runs.values())}
        self._folder = _as_typed(self._last.folder)
        file = corrections and _as_typed(Path(corrections).expanduser())
        self._option = f" --corrections={shlex.quote(str(file))}" if file and str(file) != DEFAULT_NAME else ""

    def findings(self) -> Iterator[Finding]:
        for sentence in usage_note(self._runs):
            yield Finding(sentence, [("corrected", f"flag:{CORRECTED}")] if corrected_scores(self._last) else [])
        if names := [f"{each.id} (passed {each.passed} of {each.total})" for each in self._flaky.values()]:
            where = f" over these {len(self._runs)} runs" if len(self._runs) > 1 else ""
            text = f"{counted(len(names), 'flaky sample')}{where}: {listed(names, _MOST_NAMED)}."
            yield Finding(text, [("flaky", "flaky")])

    def flaky_ids(self) -> list[str]:
        """One reply of each flaky sample. It is one that did not pass, if the last run has such a reply."""
        return [min(each.ids, key=lambda name: passes(self._last.records[name])) for each in self._flaky.values()]

    def about(self, record: Record) -> dict[str, object]:
        """What sample.js draws under a sample of the last run: its `correction`, and how `flaky` it is."""
        if problem := why_not_correctable(record):
            correction = {"refusal": f"It cannot be corrected, since {problem}."}
        else:
            correction = {"command": correct_command(self._folder, record), "option": self._option}
        flaky = self._flaky.get(record.first_id)
        return {"correction": correction} | ({"flaky": (flaky.passed, flaky.total)} if flaky else {})


def _as_typed(path: Path) -> Path:
    """The path from the current folder where it lies inside that, so that a command also works in another checkout."""
    whole = path.resolve()
    inside = whole.relative_to(Path.cwd()) if whole.is_relative_to(Path.cwd()) else whole
    return whole if str(inside).startswith("-") else inside
