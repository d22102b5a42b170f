"""Opens what `--model=replay:PATH` names: one of our runs, or the output of a benchmark's own scripts."""

import contextlib
import hashlib
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

import msgspec

from pytest_spokenbench.benchmarks import benchmarks
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Recorded, Recording, Sample, Utterance
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.evaluation.plan import Plan
from pytest_spokenbench.evaluation.resume import ResumeStore
from pytest_spokenbench.files.paths import file_hash
from pytest_spokenbench.models.lookup import REPLAY
from pytest_spokenbench.runs.folder import SAMPLES, Run, is_run, open_run
from pytest_spokenbench.runs.media import sample_hash


def open_recording(settings: ModelSettings, plan: Plan, wanted: Sequence[str]) -> Recording:
    path = Path(settings.spec.removeprefix(REPLAY)).expanduser().absolute()
    if not path.exists():
        raise InputError(f"{path}: there is no such file or folder. Give replay: a run or an official script's output.")
    ours = is_run(path)
    if refused := ["--checkpoint"] * bool(settings.checkpoint) + [
        key for key in settings.options if ours or key != "model"
    ]:
        raise InputError(f"--model={settings.spec} does not accept {refused[0]}. Remove it.")
    if ours:
        recording = _from_run(open_run(path), plan, set(wanted))
    else:
        recording = _from_scripts(path, list(plan.samples()), settings.options.get("model"))
    if wanted and not any(sample_id in recording.answers for sample_id in wanted):
        raise InputError(f"{path}: has no reply to any selected sample. Give --data the data that it was made from.")
    return recording


def recording_hash(recording: Recording) -> str:
    """By content, so that `--resume` notices other replies under the same path."""
    digest = hashlib.sha256()
    for sample_id, answer in sorted(recording.answers.items()):
        heard = [turn.audio and Path(turn.audio).is_file() and file_hash(turn.audio) for turn in answer.turns]
        digest.update(msgspec.json.encode([sample_id, answer.failure, [turn.text for turn in answer.turns], heard]))
    return digest.hexdigest()[:32]


def _from_run(run: Run, plan: Plan, wanted: Collection[str]) -> Recording:
    answers = {}
    earlier = cache(lambda: ResumeStore(run.folder.absolute(), run.manifest))
    for record in run.records.values():
        now = record.hash
        if record.id in wanted and (record.hash or record.status != "skipped"):
            # A data file that is unreadable now costs its own sample later.
            with contextlib.suppress(Unscored):
                now = sample_hash(plan.sample(record.id))
        if record.hash not in ("", now):
            raise InputError(
                f"{run.folder / SAMPLES}: {record.id} had another question or reference there. Give --data the data "
                "that the run was made from."
            )
        answer = _recorded(run, record)
        # A run that was stopped has replies that no test had yet asked for.
        if answer.unscored and (reply := earlier().reply(record.id, now)):
            answer = Recorded(reply.response.turns if reply.response else (), reply.failure)
        answers[record.id] = answer
    return Recording(answers, run.manifest.spoken, run.manifest.concurrency)


def _recorded(run: Run, record: Record) -> Recorded:
    if record.status == "failed":
        return Recorded(failure=record.reason)
    answered = any(turn.audio or turn.text is not None or turn.total_s is not None for turn in record.turns)
    if not answered and record.status == "skipped":
        return Recorded(skipped=f"skipped in the replayed run, so it has no reply ({record.reason})")
    if not answered and record.status == "unscored":
        return Recorded(unscored=f"the replayed run has no reply: {record.reason}")
    turns = [
        Utterance(turn.text, turn.audio and str(run.media(turn.audio)), None, turn.first_audio_s, turn.total_s)
        for turn in record.turns
    ]
    return Recorded(tuple(turns))


def _from_scripts(path: Path, samples: Sequence[Sample], model: str | None) -> Recording:
    for each in benchmarks().values():
        own = [sample for sample in samples if sample.dataset.benchmark == each.name]
        if (recording := each.recorded(path, own, model)) is not None:
            return recording
    raise InputError(f"{path}: is neither a run folder nor the output of a benchmark's scripts. Check the path.")
