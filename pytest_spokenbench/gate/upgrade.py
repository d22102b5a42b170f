"""The commands that bring a run up to date when only the versions of our own scorers keep it from being compared."""

import shlex
from dataclasses import replace
from pathlib import Path

from pytest_spokenbench.core.signatures import upgrades
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.folder import Run

_WHY = "Another version of spokenbench scored the {side}, and its scorers differ from those of the {other}."


def with_upgrade_steps(check: Check, baseline: Run, path: Path, run: Run) -> Check:
    """The check `signature`, with the commands that would mend it if it failed for an upgrade."""
    changes = [each for found in upgrades(baseline.manifest, run.manifest).values() for each in found]
    if check.verdict != "failed" or not changes:
        return check
    if any(each.is_downgrade for each in changes):
        why = _WHY.format(side="run", other="baseline")
        commands = [_replay(run, run.folder, baseline), _compare(path, _rescored(run.folder))]
        return replace(check, message=f"{why} Score its replies again:", commands=tuple(commands))
    why = _WHY.format(side="baseline", other="run")
    if not path.is_file():
        commands = [_replay(baseline, path, run), _compare(_rescored(path), run.folder)]
        return replace(check, message=f"{why} Score its replies again:", commands=tuple(commands))
    folder = run.folder.resolve().with_name(Path(baseline.manifest.name).name or "baseline")
    write = shlex.join(["spokenbench", "baseline", _shown(_rescored(folder)), f"--out={_shown(path)}"])
    return replace(
        check,
        message=f"{why} A baseline file has no replies, so score its run folder again. If that has moved, correct its "
        "path here, and if it is gone, run that checkpoint again.",
        commands=(_replay(baseline, folder, run), write, _compare(path, run.folder)),
    )


def _replay(old: Run, folder: Path, new: Run) -> str:
    """Scores the old run's replies with the tests, data and measuring models of the new one."""
    selection = old.manifest.selection
    words = ["pytest", *(new.manifest.scoring_arguments or ["bench/"]), f"--model=replay:{_shown(folder)}"]
    words += [f"--datasets={','.join(selection.datasets)}"] * bool(selection.datasets)
    words += [f"--limit={selection.limit}"] * bool(selection.limit)
    return shlex.join([*words, f"--out={_shown(_rescored(folder))}"])


def _compare(baseline: Path, run: Path) -> str:
    return shlex.join(["spokenbench", "compare", _shown(baseline), _shown(run)])


def _rescored(folder: Path) -> Path:
    return folder.resolve().with_name(f"{folder.resolve().name}-rescored")


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
