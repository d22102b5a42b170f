"""Writes down what a run sets out to do, and holds a resumed run to it."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench import __version__
from pytest_spokenbench.core.errors import InputError, Unscored
from pytest_spokenbench.core.records import DatasetInfo, Manifest, ModelInfo, Signature
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings, Selection, Settings
from pytest_spokenbench.evaluation.plan import Listing, Plan
from pytest_spokenbench.models.fingerprint import fingerprint
from pytest_spokenbench.providers.secrets import REDACTED, is_secret_name, redact
from pytest_spokenbench.runs.media import sample_hash

_START_ANEW = "Undo the change, or start a new run with another --out."


def model_info(settings: ModelSettings, adapter_hash: str | None, weights: str | None) -> ModelInfo:
    """`weights` is the checkpoint, or the ID of a built-in model, which may be a folder too."""
    env = {name: value for name, value in settings.env.items() if name != "CUDA_VISIBLE_DEVICES"}
    return ModelInfo(
        spec=redact(settings.spec),
        options=_without_secrets(settings.options),
        checkpoint=settings.checkpoint and redact(settings.checkpoint),
        checkpoint_hash=fingerprint(weights),
        adapter_hash=adapter_hash,
        seed=settings.seed,
        env=_without_secrets(env),
        python=settings.python,
        cwd=settings.cwd,
    )


def require_same_model(earlier: Manifest, model: ModelInfo, selection: Selection, folder: Path) -> None:
    was = earlier.model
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
    for name, (before, now) in changes.items():
        if before != now:
            raise InputError(
                f"{folder}: cannot be resumed, since its {name} changed from {before} to {now}. {_START_ANEW}"
            )


def require_same_data(earlier: Manifest, hashes: Mapping[str, str], plan: Plan, folder: Path) -> None:
    """`hashes` are those of the samples that have a score. Another edition of the data would mix with them."""
    sources = {listing.dataset.key: listing.dataset.source for listing in plan.listings}
    problems = [
        f"{key} is not in the data, or is another edition of it"
        for key in earlier.selected
        if sources.get(key) != earlier.datasets[key].dataset.source
    ]
    for sample_id, stored in {} if problems else hashes.items():
        # A file that has become unreadable costs its own sample later.
        with contextlib.suppress(Unscored):
            if sample_id not in plan or stored != sample_hash(plan.sample(sample_id)):
                problems = [f"{sample_id} is gone from the data, or has another question or reference"]
                break
    if problems:
        raise InputError(f"{folder}: cannot be resumed, since {problems[0]}. Give the same --data, or another --out.")


def require_same_signatures(earlier: Manifest, signatures: Mapping[str, Signature], folder: Path) -> None:
    """A dataset that nothing could measure then may be measured now."""
    for key, now in signatures.items():
        before = earlier.datasets[key].signature if key in earlier.datasets else {}
        for part in before and before | now:
            if before.get(part) != now.get(part):
                raise InputError(
                    f"{folder}: cannot be resumed, since the signature of {key} changed: its {part} was "
                    f"{before.get(part)} and is now {now.get(part)}. Undo the change, or score the same replies anew "
                    f"with --model=replay:{folder}."
                )


def new_manifest(
    settings: Settings,
    folder: Path,
    model: ModelInfo,
    listings: Sequence[Listing],
    signatures: Mapping[str, Signature],
    selected: Collection[str],
) -> Manifest:
    ids = {listing.dataset.key: [entry.id for entry in listing.entries] for listing in listings}
    return Manifest(
        name=settings.name or folder.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        version=__version__,
        model=model,
        selection=settings.selection,
        datasets={
            listing.dataset.key: DatasetInfo(
                listing.dataset, signatures.get(listing.dataset.key, {}), len(listing.entries)
            )
            for listing in listings
        },
        selected={key: found for key in ids if (found := [each for each in ids[key] if each in selected])},
        deselected={key: found for key in ids if (found := [each for each in ids[key] if each not in selected])},
        notes=tuple(_paper_notes(settings.measure)),
    )


def continued(earlier: Manifest, now: Manifest, name: str | None) -> Manifest:
    """A resumed run keeps what it selected before, so resuming with `-k` loses nothing."""
    datasets = {
        key: replace(info, signature=info.signature or earlier.datasets[key].signature)
        if key in earlier.selected
        else info
        for key, info in now.datasets.items()
    }
    chosen = {sample_id for manifest in (earlier, now) for ids in manifest.selected.values() for sample_id in ids}
    known = {key: [*now.selected.get(key, ()), *now.deselected.get(key, ())] for key in now.datasets}
    selected = {key: [each for each in ids if each in chosen] for key, ids in known.items()}
    deselected = {key: [each for each in ids if each not in chosen] for key, ids in known.items()}
    before, after = earlier.selection, now.selection
    patterns = tuple(dict.fromkeys(before.datasets + after.datasets)) if before.datasets and after.datasets else ()
    limit = max(before.limit, after.limit) if before.limit and after.limit else None
    return replace(
        now,
        name=name or earlier.name,
        created=earlier.created,
        concurrency=max(earlier.concurrency, now.concurrency),
        selection=replace(after, datasets=patterns, limit=limit),
        datasets=datasets,
        selected={key: ids for key, ids in selected.items() if ids},
        deselected={key: ids for key, ids in deselected.items() if ids},
        usage=earlier.usage,
    )


def _without_secrets(values: Mapping[str, str]) -> dict[str, str]:
    return {key: REDACTED if is_secret_name(key) else redact(value) for key, value in sorted(values.items())}


def _target(model: ModelInfo) -> str:
    """What a built-in such as `openai:ID` was pointed at, unless that is known by its content."""
    name, colon, _ = model.spec.partition(":")
    return model.spec if colon and name != "replay" and not (model.checkpoint_hash and not model.checkpoint) else ""


def _paper_notes(settings: MeasureSettings) -> Iterator[str]:
    if settings.preset != "paper":
        return
    chosen = {"asr": settings.asr, "mos": settings.mos, "emotion": settings.emotion, "votes": settings.votes}
    replaced = "".join(f" --{name}={value} replaces the paper's." for name, value in chosen.items() if value)
    yield (
        f"Still unlike the papers: the judge is {redact(settings.judge)} with our own rubrics (URO-Bench: gpt-4o-mini; "
        "MTalk-Bench: judges that hear); Whisper is quantised, is told the language, hears past 30 s and skips "
        "silence; code-switched replies all go to Whisper; a failed judge call is left out, not counted as 0."
        f"{replaced}"
    )
