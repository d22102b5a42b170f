"""What a run has already done, kept so that `--resume` repeats none of it."""

from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pytest_spokenbench.core.records import Manifest, Record
from pytest_spokenbench.core.samples import Response
from pytest_spokenbench.files.paths import inside
from pytest_spokenbench.runs.folder import ENDED_EARLY, REPLIES, read_records
from pytest_spokenbench.runs.journal import Journal, read_journal


class StoredReply(Struct, frozen=True, omit_defaults=True):
    """One line of `replies.jsonl`. The engine works ahead of the tests, so a reply is stored before its record is."""

    id: str
    hash: str
    response: Response | None = None
    """With audio paths relative to the run folder."""
    failure: str = ""
    log: str = ""


class ResumeStore:
    def __init__(self, folder: Path, manifest: Manifest | None) -> None:
        self._folder = folder
        self._records: dict[str, tuple[str, bytes]] = {}
        self._replies: dict[str, StoredReply] = {}
        self._journal: Journal | None = None
        if manifest is None:
            return
        self._replies = {reply.id: reply for reply in read_journal(folder / REPLIES, StoredReply)}
        for record in read_records(folder):
            self._records.pop(record.id, None)
            info = manifest.datasets.get(record.dataset)
            # A skip stands only if the model asked for it, which cannot be known again without loading the model.
            by_model = (
                record.status == "skipped" and info and info.signature and not record.reason.startswith(ENDED_EARLY)
            )
            if record.status in ("scored", "failed") or by_model:
                self._records[record.id] = (record.hash, msgspec.json.encode(record))

    def hashes(self) -> dict[str, str]:
        return {sample_id: stored for sample_id, (stored, _) in self._records.items() if stored}

    def covers(self, sample_id: str) -> bool:
        """Whether the sample is likely to need no model."""
        return sample_id in self._records or sample_id in self._replies

    def skip(self, sample_id: str) -> Record | None:
        """The stored record of a sample that was skipped unread."""
        return self.record(sample_id, "")

    def record(self, sample_id: str, sample_hash: str) -> Record | None:
        stored_hash, line = self._records.get(sample_id, (None, b""))
        return msgspec.json.decode(line, type=Record) if stored_hash == sample_hash else None

    def reply(self, sample_id: str, sample_hash: str) -> StoredReply | None:
        """With absolute audio paths. None if the question has changed or the audio is gone."""
        stored = self._replies.get(sample_id)
        if stored is None or stored.hash != sample_hash or stored.response is None:
            return stored if stored and stored.hash == sample_hash else None
        place = str(self._folder / REPLIES)
        turns = [replace(t, audio=t.audio and str(inside(self._folder, t.audio, place))) for t in stored.response.turns]
        if not all(Path(turn.audio).is_file() and Path(turn.audio).stat().st_size for turn in turns if turn.audio):
            return None
        return replace(stored, response=replace(stored.response, turns=tuple(turns)))

    def add(self, reply: StoredReply) -> None:
        if reply.response:
            turns = tuple(replace(turn, audio=self.relative(turn.audio)) for turn in reply.response.turns)
            reply = replace(reply, response=replace(reply.response, turns=turns))
        self._journal = self._journal or Journal(self._folder / REPLIES)
        self._journal.append(reply)

    def relative(self, audio: str | None) -> str | None:
        return audio and audio.removeprefix(f"{self._folder}/")
