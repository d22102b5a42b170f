"""The commands that bring a run up to date when only the versions of our own scorers keep it from being compared."""

import shlex
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.settings import Thresholds
from pytest_spokenbench.core.signatures import upgrades
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.folder import MANIFEST, Run, read_manifest

_WHY = "An earlier version of our scorers measured the {side} than the {other}. Score its replies again."
_UNKNOWN_FOLDER = "BASELINE_RUN"


def with_upgrade_steps(check: Check, baseline: Run, path: Path, run: Run, thresholds: Thresholds | None) -> Check:
    """The check `signature`, with the commands that would mend it if it failed for an upgrade.

    `thresholds` is None for a run that has yet to be made, so that there is nothing to compare.
    """
    changes = [each for found in upgrades(baseline.manifest, run.manifest).values() for each in found]
    if check.verdict != "failed" or not changes:
        return check

    def compare(before: Path, after: Path) -> list[str]:
        options = thresholds.as_options() if thresholds else []
        return [shlex.join(["spokenbench", "compare", _shown(before), _shown(after), *options])] if thresholds else []

    if any(each.is_downgrade for each in changes):
        if thresholds is None:
            return replace(check, message="A later version of our scorers measured it. Upgrade pytest-spokenbench.")
        commands = _replay(run, run.folder, baseline), *compare(path, _rescored(run.folder))
        return replace(check, message=_WHY.format(side="run", other="baseline"), commands=commands)
    why = _WHY.format(side="baseline", other="run")
    if not path.is_file():
        return replace(
            check, message=why, commands=(_replay(baseline, path, run), *compare(_rescored(path), run.folder))
        )
    if (folder := _folder_of(baseline, run)) is None:
        folder = Path(_UNKNOWN_FOLDER)
        why += (
            f" The file has none, so put the folder of the run {baseline.manifest.name} of {baseline.manifest.created}"
            f" for {folder}. If that is gone, run its checkpoint again."
        )
    write = shlex.join(["spokenbench", "baseline", _shown(_rescored(folder)), f"--out={_shown(path)}"])
    return replace(check, message=why, commands=(_replay(baseline, folder, run), write, *compare(path, run.folder)))


def _folder_of(baseline: Run, run: Run) -> Path | None:
    """The run that a baseline file was written from, if it lies beside `run`. Its name alone may have been reused."""
    wanted = baseline.manifest
    for path in sorted(run.folder.resolve().parent.glob(f"*/{MANIFEST}")):
        with suppress(InputError, OSError):
            found = read_manifest(path.parent)
            is_same = (found.name, found.created, found.model) == (wanted.name, wanted.created, wanted.model)
            if is_same and path.parent != run.folder.resolve():
                return path.parent
    return None


def _replay(old: Run, folder: Path, new: Run) -> str:
    """Scores the old run's replies with the tests, data and measuring models of the new one."""
    selection = old.manifest.selection
    words = ["pytest", *(new.manifest.scoring_arguments or ["bench/"]), f"--model=replay:{_shown(folder)}"]
    words += [f"--datasets={','.join(selection.datasets)}"] * bool(selection.datasets)
    words += [f"--limit={selection.limit}"] * bool(selection.limit)
    return shlex.join([*words, f"--out={_shown(_rescored(folder))}"])


def _rescored(folder: Path) -> Path:
    return folder.resolve().with_name(f"{folder.resolve().name}-rescored")


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
