"""Chooses a run's folder, and keeps a second run out of it."""

import fcntl
import itertools
import os
import re
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import ModelInfo
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.providers.masking import masked_model
from pytest_spokenbench.runs.folder import MANIFEST, is_run, require_unused


class RunFolderLock:
    """Holds one run's folder, which is chosen and checked at once, but made only when there is something to run."""

    def __init__(self, settings: Settings, runs: Path, reports: Collection[Path]) -> None:
        """`reports` are what pytest itself is about to write, which may be in the same folder."""
        self._reports = {path for report in reports for path in (report, *report.parents)}
        self._resume = settings.resume
        self._generated = settings.out is None and not settings.resume
        self._lock: int | None = None
        label = _label(masked_model(ModelInfo(settings.model.spec)).spec)
        if settings.out is not None:
            self.folder = Path(settings.out)
        elif settings.resume:
            self.folder = _latest(runs, label)
        else:
            self.folder = runs / f"{datetime.now():%Y%m%d-%H%M%S}-{label}"
        if not self._generated:
            self._check()

    def acquire(self) -> None:
        try:
            self._make()
            self._lock = os.open(self.folder, os.O_RDONLY)
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release(tidy=False)
            raise InputError(
                f"{self.folder}: another run is writing to it. Wait for that one, or change --out."
            ) from None
        except OSError as error:
            # Some network disks cannot lock, which is no reason not to run.
            if self._lock is None:
                raise InputError(
                    f"{self.folder}: cannot be made ({error.strerror}). Give --out another folder."
                ) from error
        self._check()

    def release(self, *, tidy: bool = True) -> None:
        if self._lock is not None:
            if tidy and self.folder.is_dir() and not any(self.folder.iterdir()):
                self.folder.rmdir()
            os.close(self._lock)
            self._lock = None

    def _check(self) -> None:
        if self._resume and self.folder.is_dir():
            # A run killed while it wrote its first file leaves only that draft.
            for draft in self.folder.glob(f".{MANIFEST}.*"):
                draft.unlink()
        if not (self._resume and is_run(self.folder)):
            require_unused(self.folder, self._reports)

    def _make(self) -> None:
        name = self.folder.name
        for attempt in itertools.count(2):
            try:
                self.folder.mkdir(parents=True, exist_ok=not self._generated)
                return
            except FileExistsError:
                if not self._generated or not self.folder.is_dir():
                    raise
                self.folder = self.folder.with_name(f"{name}~{attempt}")


def _label(spec: str) -> str:
    return re.sub(r"[^\w.-]+", "-", spec.removesuffix(".py")).strip("-.")[-40:]


def _latest(runs: Path, label: str) -> Path:
    """The newest run of this model."""
    named = re.compile(rf"\d{{8}}-\d{{6}}-{re.escape(label)}(~\d+)?")
    found = sorted(folder for folder in runs.glob("*") if named.fullmatch(folder.name) and is_run(folder))
    if not found:
        raise InputError(f"--resume: {runs} has no run of this model. Name its folder with --out=DIR.")
    return found[-1]
