"""`--model=replay:PATH`: answers from one of our runs, or from the output of a benchmark's own scripts."""

import asyncio
import hashlib
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pytest_spokenbench import audio
from pytest_spokenbench.benchmarks import benchmarks
from pytest_spokenbench.core.errors import InputError, ModelFailed, SampleError, Skipped, Unscored
from pytest_spokenbench.core.records import Record, Signature
from pytest_spokenbench.core.responses import Replay, Response, Utterance
from pytest_spokenbench.core.samples import Sample
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.engine.plan import Plan
from pytest_spokenbench.engine.questions import TEXT_VOICE
from pytest_spokenbench.engine.resume import ResumeStore
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.lookup import REPLAY
from pytest_spokenbench.models.pool.dialogue import AudioPath, Conductor
from pytest_spokenbench.runs.folder import SAMPLES, Run, is_run, open_run, read_manifest
from pytest_spokenbench.runs.media import sample_hash


class ReplayedModel:
    """A `Responder` that gives stored replies."""

    capacity = 4
    capabilities = ModelCapabilities()

    def __init__(self, replay: Replay, settings: ModelSettings) -> None:
        self._replay = replay
        self.spoken = replay.spoken
        self.concurrency = replay.concurrency
        self.timed_by = replay.timed_by
        self.manifest = read_manifest(path) if is_run(path := _path(settings)) else None
        self.shared_hardware = self.manifest.shared_hardware if self.manifest else None
        self.hardware = self.manifest.hardware if self.manifest else ""

    def require_same_conditions(self, signatures: Mapping[str, Signature]) -> None:
        """Raises InputError where the model heard other noise or another voice than these signatures name."""
        for key, info in self.manifest.datasets.items() if self.manifest else ():
            then, now = (each.get("condition") for each in (info.signature, signatures.get(key, {})))
            if then and now and then != now:
                raise InputError(
                    f"The replayed run heard {key} under {then}, and --conditions now gives {now}. Give it the noise "
                    "file that the run had, or ask the model again."
                )
            then, now = (each.get(TEXT_VOICE) for each in (info.signature, signatures.get(key, {})))
            if then and now and then != now:
                raise InputError(f"The replayed run heard {key} from {then}, not {now}. Give it the same --voices.")

    async def start(self) -> None:
        """There is nothing to load."""

    async def require_fit(self, sample: Sample) -> None:
        if sample.call and not sample.turns:
            raise Skipped("a test's own call cannot be replayed, since the test must really run its tools")
        stored = self._replay.replies.get(sample.id, Skipped("the replayed output has no reply to this sample"))
        if isinstance(stored, Skipped):
            raise stored

    async def respond(
        self, sample: Sample, audio_path: AudioPath, log: list[str], conductor: Conductor | None = None
    ) -> Response:
        if sample.id in self._replay.hashes and self._replay.hashes[sample.id] != sample_hash(sample):
            raise Unscored("the replayed run was asked something else under this id")
        if isinstance(stored := self._replay.replies[sample.id], SampleError):
            raise stored
        turns = [
            await asyncio.to_thread(_copied, turn, audio_path(number)) if turn.audio_files else turn
            for number, turn in enumerate(stored)
        ]
        return Response.of(sample, turns, self.spoken)

    def give_up_after(self, seconds: float) -> None:
        """A stored reply takes no time."""

    def activity(self) -> str:
        return ""

    async def close(self) -> None:
        """There is nothing to free."""


def open_replay(settings: ModelSettings, plan: Plan, wanted: Sequence[str]) -> Replay:
    """Reads the replies. Raises InputError if they answer other questions than the `wanted` samples ask."""
    path = _path(settings)
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Give replay: a run or an official script's output.")
    ours = is_run(path)
    refused = ["--checkpoint"] * bool(settings.checkpoint) + [key for key in settings.options if ours or key != "model"]
    if refused:
        raise InputError(f"--model={settings.spec} does not accept {refused[0]}. Remove it.")
    if ours:
        replay = _from_run(open_run(path), plan, set(wanted))
    else:
        replay = _from_scripts(path, list(plan.samples()), settings.options.get("model"))
    if wanted and not any(sample_id in replay.replies for sample_id in wanted):
        raise InputError(f"{path}: has no reply to any selected sample. Give --data the data that it was made from.")
    return replay


def replay_hash(replay: Replay) -> str:
    """A hash of the replies' content, so that `--resume` notices other replies under the same path."""
    digest = hashlib.sha256()
    for sample_id, stored in sorted(replay.replies.items()):
        turns = () if isinstance(stored, SampleError) else stored
        files = [turn.audio and Path(turn.audio).is_file() and file_hash(turn.audio) for turn in turns]
        failure = str(stored) if isinstance(stored, ModelFailed) else ""
        digest.update(msgspec.json.encode([sample_id, failure, [turn.text for turn in turns], files]))
        if calls := [turn.tool_calls for turn in turns if turn.tool_calls]:
            digest.update(msgspec.json.encode(calls))
        if turns and turns[-1].ending:
            digest.update(msgspec.json.encode(turns[-1].ending))
    return digest.hexdigest()[:32]


def _path(settings: ModelSettings) -> Path:
    return Path(settings.spec.removeprefix(REPLAY)).expanduser().absolute()


def _from_run(run: Run, plan: Plan, wanted: Collection[str]) -> Replay:
    live = [info.signature for info in run.manifest.datasets.values() if "clock" in info.signature]
    timed_by: dict[str, str] = {
        part: each[part] for each in live for part in ("clock", "turn_detection") if part in each
    }
    replay = Replay({}, run.manifest.spoken, run.manifest.concurrency, {}, timed_by)
    store = cache(lambda: ResumeStore(run.folder.absolute()))

    def take_from_journal(sample_id: str, expected_hash: str) -> None:
        if reply := store().reply(sample_id, expected_hash):
            replay.replies[sample_id] = reply.response.turns if reply.response else ModelFailed(reply.failure)

    for record in (record for record in run.records.values() if record.id in plan):
        now = record.hash
        if record.id in wanted and (record.hash or record.status != "skipped"):
            now = plan.hash_of(record.id) or now
        if record.hash not in ("", now):
            raise InputError(
                f"{run.folder / SAMPLES}: {record.id} had another question or reference there. Give --data the data "
                "that the run was made from."
            )
        replay.replies[record.id] = _replies_in(run, record)
        # A run that was stopped has replies that no test had yet asked for.
        if isinstance(replay.replies[record.id], Unscored):
            take_from_journal(record.id, now)
    # What a user's own test asks is known only when it runs, so its hash is checked then.
    if any(record_id not in plan for record_id in run.records):
        for sample_id in store().replies.keys() - replay.replies.keys():
            replay.hashes[sample_id] = store().replies[sample_id].hash
            take_from_journal(sample_id, replay.hashes[sample_id])
    return replay


def _replies_in(run: Run, record: Record) -> tuple[Utterance, ...] | SampleError:
    if record.status == "failed":
        return ModelFailed(record.reason)
    answered = any(turn.audio or turn.text is not None or turn.total_s is not None for turn in record.turns)
    if not answered and record.status == "skipped":
        return Skipped(f"skipped in the replayed run, so it has no reply ({record.reason})")
    if not answered and record.status == "unscored":
        return Unscored(f"the replayed run has no reply: {record.reason}")
    return run.replies(record)


def _from_scripts(path: Path, samples: Sequence[Sample], model: str | None) -> Replay:
    for each in benchmarks().values():
        own = [sample for sample in samples if sample.dataset.benchmark == each.name]
        if (replay := each.read_outputs(path, own, model)) is not None:
            return replay
    raise InputError(f"{path}: is neither a run folder nor the output of a benchmark's scripts. Check the path.")


def _copied(turn: Utterance, path: Path) -> Utterance:
    """The reply with its audio in the new run, as 16-bit WAV."""
    if turn.greeting:
        turn = replace(turn, greeting=_copied(turn.greeting, path.with_suffix(".greeting.wav")))
    if not turn.audio:
        return turn
    try:
        clip = audio.read(turn.audio)
    except audio.AudioError as error:
        raise Unscored(f"the replayed file {turn.audio} is unusable: {error}") from error
    clip.save(path)
    return replace(turn, audio=str(path), duration_s=clip.duration_s)
