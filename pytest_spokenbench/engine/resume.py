"""`--resume`: what a run has already done, and whether this one may continue it."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.errors import InputError
from pytest_spokenbench.core.records import Manifest, ModelInfo, Record, made_by_tests
from pytest_spokenbench.core.responses import Utterance
from pytest_spokenbench.core.settings import Settings
from pytest_spokenbench.core.signatures import differences
from pytest_spokenbench.engine.plan import Plan
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.providers.masking import given_model
from pytest_spokenbench.runs.folder import REPLIES, read_entries, read_records
from pytest_spokenbench.runs.journal import Journal
from pytest_spokenbench.runs.stored_secrets import restated

_START_ANEW = "Undo the change, or start a new run with another --out."


class StoredTurns(Struct, frozen=True):
    """The `response` field of a line of `replies.jsonl`."""

    turns: tuple[Utterance, ...]
    spoken: bool


class StoredReply(Struct, frozen=True, omit_defaults=True):
    """One line of `replies.jsonl`. The engine works ahead of the tests, so a reply is stored before its record is."""

    id: str
    hash: str
    response: StoredTurns | None = None
    """In the file, its audio paths are relative to the run folder."""
    failure: str = ""
    log: str = ""
    answered: tuple[Utterance, ...] = ()
    """The replies before a failure. Their audio paths are relative to the run folder."""

    @property
    def is_sound(self) -> bool:
        """Whether it is worth scoring again. A failure is not, and nor is a call that the caller may have spoiled."""
        return bool(self.response and not any(turn.ending and turn.ending.doubt for turn in self.response.turns))


class ResumeStore:
    """The records and replies that a run folder already has, and the journal that new replies go into."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        replies = (reply for _, reply in read_entries(folder, [REPLIES], StoredReply))
        self.replies = {reply.id: reply for reply in replies if reply.is_sound or not reply.response}
        self._records: dict[str, tuple[str, bytes]] = {}
        self._journal: Journal | None = None
        self.settled: set[str] = set()
        """The ids that have been scored, failed or skipped."""
        for record in read_records(folder):
            if record.status != "unscored":
                self.settled.add(record.id)
            self._records.pop(record.id, None)
            # A user's own test runs again, on its stored reply, since only the test knows what to do with that.
            if (record.counts or record.declined) and not record.metric_errors and not record.made_by_tests:
                self._records[record.id] = (record.hash, msgspec.json.encode(record))

    def hashes(self) -> dict[str, str]:
        """The hash that each sample with a finished record had."""
        return {sample_id: stored for sample_id, (stored, _) in self._records.items() if stored}

    def covers(self, sample_id: str) -> bool:
        """Whether the sample is likely to need no model."""
        return sample_id in self._records or sample_id in self.replies

    def record(self, sample_id: str, sample_hash: str) -> Record | None:
        """The finished record of this very sample. One that the model declined unread has an empty hash."""
        stored_hash, line = self._records.get(sample_id, (None, b""))
        return msgspec.json.decode(line, type=Record) if stored_hash == sample_hash else None

    def reply(self, sample_id: str, sample_hash: str) -> StoredReply | None:
        """The stored reply, with absolute audio paths. None if the question has changed or the audio is gone."""
        stored = self.replies.get(sample_id)
        if stored is None or stored.hash != sample_hash or stored.response is None:
            return stored if stored and stored.hash == sample_hash else None
        place = str(self._folder / REPLIES)
        turns = [turn.with_audio(lambda path: str(inside(self._folder, path, place))) for turn in stored.response.turns]
        if not all(Path(path).is_file() and Path(path).stat().st_size for turn in turns for path in turn.audio_files):
            return None
        return replace(stored, response=replace(stored.response, turns=tuple(turns)))

    def forget(self, record_id: str, sample_id: str, *, keep_reply: bool) -> None:
        """Has a record made again. A stored failure is forgotten too, and so is a reply unless it is to be kept."""
        self._records.pop(record_id, None)
        if (stored := self.replies.get(sample_id)) and not (keep_reply and stored.is_sound):
            del self.replies[sample_id]

    def add(self, reply: StoredReply) -> None:
        if reply.response:
            turns = tuple(turn.with_audio(self.relative) for turn in reply.response.turns)
            reply = replace(reply, response=replace(reply.response, turns=turns))
        self._journal = self._journal or Journal(self._folder / REPLIES)
        self._journal.append(reply)

    def relative(self, audio: str) -> str:
        """A path in the run folder, as the run stores it."""
        return audio.removeprefix(f"{self._folder}/")


def require_same_model(earlier: Manifest, model: ModelInfo, settings: Settings, folder: Path) -> None:
    """Raises InputError if anything that decides the model's replies has changed."""
    was, selection = restated(earlier.model, given_model(settings.model), model), settings.selection
    # Where the content is known it decides, so that a project or a checkpoint can be moved.
    changes = {
        "adapter": (was.adapter_hash or was.spec, model.adapter_hash or model.spec),
        "model": (_target(was), _target(model)),
        "options": (was.options, model.options),
        "checkpoint": (was.checkpoint_hash or was.checkpoint, model.checkpoint_hash or model.checkpoint),
        "--model-env": (was.env, model.env),
        "--model-python": (was.python, model.python),
        "--model-cwd": (was.cwd, model.cwd),
        "seed": (was.seed, model.seed),
        "shard": (earlier.selection.shard, selection.shard),
    }
    if selection.repeats < earlier.selection.repeats:
        changes["--repeats"] = (earlier.selection.repeats, selection.repeats)
    for name, (before, now) in changes.items():
        if before != now:
            raise InputError(
                f"{folder}: cannot be resumed, since its {name} changed from {before} to {now}. {_START_ANEW}"
            )
    if changed := was.differing_file(model):
        raise InputError(f"{folder}: cannot be resumed, since {changed} has changed. {_START_ANEW}")
    for origin, hashes in was.files.items():
        if gone := hashes.keys() - model.files.get(origin, {}).keys():
            raise InputError(f"{folder}: cannot be resumed, since {min(gone)} (from {origin}) is gone. {_START_ANEW}")


def hash_to_check_on_nodes(was: ModelInfo, model: ModelInfo) -> str | None:
    """The earlier hash of a checkpoint that is named as before, and is not on this machine."""
    is_same_name = was.checkpoint == model.checkpoint and bool(model.checkpoint or was.spec == model.spec)
    return was.checkpoint_hash if is_same_name and not model.checkpoint_hash else None


def require_same_data(earlier: Manifest, hashes: Mapping[str, str], plan: Plan, folder: Path) -> None:
    """Raises InputError for another edition of the data. `hashes` are those of the samples that have a score."""
    # Whether data counts as official may change while it stays the same, so only the hashes tell those two apart.
    is_starter = {listing.dataset.key: listing.dataset.source == "starter" for listing in plan.listings}
    for key in earlier.selected.keys() - is_starter.keys():
        if earlier.datasets[key].dataset.condition and not made_by_tests(key):
            raise InputError(f"{folder}: cannot be resumed without {key}. Give the same --conditions and --voices.")
    problems = [
        f"{key} is not in the data, or is another edition of it"
        for key in earlier.selected
        if not made_by_tests(key) and is_starter.get(key) != (earlier.datasets[key].dataset.source == "starter")
    ]
    for sample_id, stored in {} if problems else hashes.items():
        if sample_id not in plan or plan.hash_of(sample_id) not in ("", stored):
            problems = [f"{sample_id} is gone from the data, or has another question or reference"]
            break
    if problems:
        raise InputError(f"{folder}: cannot be resumed, since {problems[0]}. Give the same --data, or another --out.")


def require_same_signatures(earlier: Manifest, now: Manifest, folder: Path) -> None:
    """Raises InputError for a dataset that would be measured in two ways. One that had no signature may get one."""
    for key in now.selected:
        if key in earlier.datasets and earlier.datasets[key].signature:
            for part, before, after in differences(earlier, now, key, None):
                raise InputError(
                    f"{folder}: cannot be resumed, since the signature of {key} changed: its {part} was {before} and "
                    f"is now {after}. Undo the change, or score the same replies anew with --model=replay:{folder}."
                )


def continued(earlier: Manifest, now: Manifest, name: str | None) -> Manifest:
    """The manifest of a resumed run. It keeps what was selected before, so resuming with `-k` loses nothing.

    A user's own test function that is selected again starts afresh. A run that stopped early stays so until it has
    taken up as many samples as it left.
    """
    own = {key: ids for key, ids in earlier.selected.items() if key not in now.datasets}
    datasets = {key: earlier.datasets[key] for key in own} | now.datasets
    for key in earlier.selected:
        if not made_by_tests(key) and not datasets[key].signature:
            datasets[key] = replace(datasets[key], signature=earlier.datasets[key].signature)
    chosen = {sample_id for manifest in (earlier, now) for ids in manifest.selected.values() for sample_id in ids}
    known = {key: [*now.selected.get(key, ()), *now.deselected.get(key, ())] for key in now.datasets} | own
    selected = {key: [each for each in ids if each in chosen] for key, ids in known.items()}
    deselected = {key: [each for each in ids if each not in chosen] for key, ids in known.items()}
    before, after = earlier.selection, now.selection
    patterns = tuple(dict.fromkeys(before.datasets + after.datasets)) if before.datasets and after.datasets else ()
    limit = max(before.limit, after.limit) if before.limit and after.limit else None
    taken_up, stop = len(chosen) - sum(map(len, earlier.selected.values())), earlier.stopped_early
    return replace(
        now,
        stopped_early=replace(stop, left=stop.left - taken_up) if stop and taken_up < stop.left else None,
        name=name or earlier.name,
        created=earlier.created,
        # A file that has appeared since may be the model's own output.
        model=replace(now.model, files=earlier.model.files),
        concurrency=max(earlier.concurrency, now.concurrency),
        selection=replace(after, datasets=patterns, limit=limit),
        datasets=datasets,
        selected={key: ids for key, ids in selected.items() if ids},
        deselected={key: ids for key, ids in deselected.items() if ids},
        metrics=earlier.metrics | now.metrics,
        usage=earlier.usage,
        notes=tuple(dict.fromkeys([*earlier.notes, *now.notes])),
    )


def _target(model: ModelInfo) -> str:
    """What a built-in such as `openai:ID` was pointed at, unless that is known by its content."""
    name, colon, _ = model.spec.partition(":")
    return model.spec if colon and name != "replay" and not (model.checkpoint_hash and not model.checkpoint) else ""
