"""The run folder: where its files are, and how it is opened and written."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import FORMAT, Manifest, ModelInfo, Record, TurnRecord, made_by_tests
from pytest_spokenbench.core.responses import Utterance
from pytest_spokenbench.core.samples import Turn
from pytest_spokenbench.core.selection import wants
from pytest_spokenbench.files.paths import inside, write_atomically
from pytest_spokenbench.files.text import read_json
from pytest_spokenbench.runs.journal import read_journal
from pytest_spokenbench.runs.repeats import without_repeats
from pytest_spokenbench.runs.stored_secrets import OldKeys, shown_model

T = TypeVar("T")

MANIFEST = "run.json"
SAMPLES = "samples.jsonl"
SUMMARY = "summary.json"
REPLIES = "replies.jsonl"
OWN_TESTS = "own-tests.jsonl"
ASKED_AGAIN = "asked-again.jsonl"


@dataclass(frozen=True)
class Run:
    """A run's manifest and records."""

    folder: Path
    manifest: Manifest
    records: dict[str, Record]
    """One for every selected sample, by id, in the manifest's order."""
    asked_again: dict[str, list[Record]] = field(default_factory=dict)
    """By id, the records of the further replies that the gate asked for. They are part of no score."""

    @property
    def is_all_skipped(self) -> bool:
        """Whether every sample was skipped. A shard is not, since the other shards may score some."""
        return not self.manifest.selection.shard and {each.status for each in self.records.values()} == {"skipped"}

    def clean(self) -> "Run":
        """The run as a benchmark sees it: without conditions, and with one record for all of a sample's repeats."""
        kept = {key for key, info in self.manifest.datasets.items() if not info.dataset.condition}
        records = without_repeats([record for record in self.records.values() if record.dataset in kept])
        return Run(self.folder, self.manifest, {record.id: record for record in records})

    def only(self, records: Iterable[Record]) -> "Run":
        """The run as if it had selected just these samples, and had these records of them."""
        kept, selected = {record.id: record for record in records}, defaultdict(list)
        for record in kept.values():
            selected[record.dataset].append(record.id)
        return Run(self.folder, replace(self.manifest, selected=dict(selected)), kept, self.asked_again)

    def never_ran(self, key: str) -> int:
        """At most how many of a dataset's samples an early stop left out. The manifest lists them as deselected."""
        manifest, selection = self.manifest, self.manifest.selection
        if manifest.stopped_early is None:
            return 0
        most = min(manifest.stopped_early.left, len(manifest.deselected.get(key, ())))
        if not most or made_by_tests(key):
            return most
        if selection.limit:
            most = min(most, selection.limit * selection.repeats - len(manifest.selected.get(key, ())))
        return max(0, most) if wants(selection, manifest.datasets[key].dataset.clean) else 0

    def media(self, relative: str) -> Path:
        """The file that a record names. A run from a stranger cannot point outside its folder."""
        return inside(self.folder, relative, str(self.folder / SAMPLES))

    def replies(self, record: Record) -> tuple[Utterance, ...]:
        """The record's replies as the model gave them, without their transcripts, so that they can be scored again."""
        replies = [self._reply(turn) for turn in record.turns]
        if record.ending and record.ending.by != "script":
            asked = (Turn((t.said,) if t.said else (), t.question, t.references) for t in record.turns)
            replies = [replace(reply, asked=turn) for reply, turn in zip(replies, asked, strict=True)]
        if replies:
            replies[0] = replace(replies[0], greeting=record.greeting and self._reply(record.greeting))
            replies[-1] = replace(replies[-1], ending=record.ending)
        return tuple(replies)

    def _reply(self, turn: TurnRecord) -> Utterance:
        return Utterance(
            turn.text,
            turn.audio and str(self.media(turn.audio)),
            turn.duration_s,
            turn.first_audio_s,
            turn.total_s,
            tool_calls=turn.tool_calls,
            timeline=turn.timeline,
            cut_by=turn.cut_by,
            hung_up=turn.hung_up,
        )


class _StoredModel(msgspec.Struct):
    model: ModelInfo
    version: str = ""


def is_run(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def open_run(folder: Path) -> Run:
    """A run, finished or not. A selected sample with no line is `unscored`."""
    manifest = read_manifest(folder)
    return Run(folder, manifest, account_for(manifest, read_records(folder)), read_asked_again(folder))


def read_asked_again(folder: Path) -> dict[str, list[Record]]:
    found: dict[str, list[Record]] = {}
    for record in read_journal(folder / ASKED_AGAIN, Record):
        found.setdefault(record.id, []).append(record)
    return found


@contextmanager
def asking_again_reopened(folder: Path) -> Iterator[None]:
    """Has a resumed run take up again the further replies that could not be scored. An error in the block undoes it.

    A further reply's place is its number, so those after it go too. The model's own replies stay stored.
    """
    path, found = folder / ASKED_AGAIN, read_asked_again(folder).values()
    kept = [r for each in found for r in takewhile(lambda r: r.status != "unscored" and not r.metric_errors, each)]
    if len(kept) == sum(map(len, found)):
        yield
        return
    before = path.read_bytes()
    write_atomically(path, msgspec.json.Encoder().encode_lines(kept))
    try:
        yield
    except BaseException:
        write_atomically(path, before)
        raise


def read_manifest(folder: Path) -> Manifest:
    """The run's manifest, without the keys that an earlier release stored."""
    if not is_run(folder):
        raise InputError(f"{folder}: not a run folder, since it has no {MANIFEST}. Give the folder that --out named.")
    return masked_manifest(read_stored(folder / MANIFEST, Manifest))


def masked_manifest(stored: Manifest) -> Manifest:
    cleaned = OldKeys(stored.model, stored.version).removed_from(stored)
    return replace(cleaned, model=shown_model(stored.model, stored.version))


def read_entries(folder: Path, names: Iterable[str], kind: type[T]) -> Iterator[tuple[str, T]]:
    """Every line of these journals, with its journal's name, and without the keys that an earlier release stored."""
    keys = _old_keys(folder)
    for name in names:
        for entry in read_journal(folder / name, kind):
            yield name, keys.removed_from(entry)


def remove_old_keys(folder: Path) -> None:
    """Rewrites the journals of a run that is resumed, while its manifest can still tell which keys they hold."""
    if keys := _old_keys(folder):
        for path in filter(Path.exists, (folder / name for name in (SAMPLES, OWN_TESTS, REPLIES))):
            if any(keys.removed_from(entry) != entry for entry in read_journal(path, dict)):
                entries = map(keys.removed_from, read_journal(path, dict))
                write_atomically(path, msgspec.json.Encoder().encode_lines(entries))


def _old_keys(folder: Path) -> OldKeys:
    stored = read_stored(folder / MANIFEST, _StoredModel) if is_run(folder) else _StoredModel(ModelInfo(""))
    return OldKeys(stored.model, stored.version)


def journal_for(record: Record) -> str:
    """The name of the file that the record belongs in."""
    return OWN_TESTS if record.made_by_tests else SAMPLES


def read_records(folder: Path) -> Iterator[Record]:
    """Every line of both journals, in order."""
    for name, record in read_entries(folder, (SAMPLES, OWN_TESTS), Record):
        # Before own tests were aggregated, their lines bore a benchmark's keys. They must not join its scores.
        if journal_for(record) != name:
            continue
        if not has_valid_score(record):
            raise InputError(
                f"{folder / name}: {record.id} is {record.status} with a score of {record.score}. "
                "Delete its line, and score it again with --resume."
            )
        yield record


def has_valid_score(record: Record) -> bool:
    """Whether the score fits the status, as it may not in a file that was edited."""
    if record.score is None:
        return not record.counts or (record.status == "scored" and record.made_by_tests)
    return record.counts and 0 <= record.score <= 100


def account_for(manifest: Manifest, records: Iterable[Record]) -> dict[str, Record]:
    """The last record of every selected sample, and a pending one for each that has none."""
    latest = {record.id: record for record in records}
    return {
        sample_id: latest.get(sample_id) or Record.start(sample_id, dataset)
        for dataset, ids in manifest.selected.items()
        for sample_id in ids
    }


def read_stored(path: Path, kind: type[T]) -> T:
    """A JSON file of ours, which starts with its format number."""
    return convert_stored(read_json(path), kind, str(path))


def convert_stored(value: Any, kind: type[T], place: str) -> T:
    """Checks the format number of parsed JSON, and gives it its type."""
    found = value.get("format") if isinstance(value, dict) else None
    if not str(found).isdecimal():
        raise InputError(f"{place}: has no `format` number, so spokenbench did not write it. Check the path.")
    if int(str(found)) > FORMAT:
        raise InputError(
            f"{place}: is in format {found}, and this version reads up to {FORMAT}. Upgrade pytest-spokenbench."
        )
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}. Restore the file, or write it again.") from error


def write_stored(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def write_run(run: Run, summary: object) -> None:
    """Writes a whole run at once. The manifest comes last, so that half a run is never taken for one."""
    run.folder.mkdir(parents=True, exist_ok=True)
    for name in {SAMPLES, *map(journal_for, run.records.values())}:
        records = [record for record in run.records.values() if journal_for(record) == name and not record.pending]
        write_atomically(run.folder / name, msgspec.json.Encoder().encode_lines(records))
    write_stored(run.folder / SUMMARY, summary)
    write_stored(run.folder / MANIFEST, run.manifest)


def require_unused(folder: Path, apart_from: Collection[Path] = ()) -> None:
    """Raises InputError for a folder with anything else in it, since a run never overwrites one."""
    if folder.exists() and (not folder.is_dir() or any(entry not in apart_from for entry in folder.iterdir())):
        hint = ", or continue that run with --resume" if is_run(folder) else ""
        raise InputError(f"{folder}: is already in use. Give --out a new folder{hint}.")
