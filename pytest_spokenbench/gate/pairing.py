"""Which samples can be compared, which were lost, and whether both runs were measured alike."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_spokenbench.core.formatting import counted, listed
from pytest_spokenbench.core.records import Record, Signature
from pytest_spokenbench.core.selection import wants
from pytest_spokenbench.gate.result import Check
from pytest_spokenbench.runs.folder import Run

MOS = "mos"
_MOST_LISTED = 10

RecordPair = tuple[Record, Record]


class Loss(NamedTuple):
    id: str
    kind: str
    reason: str


@dataclass
class Pairing:
    pairs: dict[str, list[RecordPair]] = field(default_factory=lambda: defaultdict(list))
    """By dataset, the baseline's record and the run's, where both have a score for the same question."""
    lost: list[Loss] = field(default_factory=list)
    known: list[Record] = field(default_factory=list)
    """Failed or unscored, as in the baseline."""
    unmatched: list[str] = field(default_factory=list)
    """Scored here, but not in the baseline."""
    without_mos: set[str] = field(default_factory=set)
    """Datasets in which the two runs do not share a MOS model."""
    mos_dropped: list[str] = field(default_factory=list)
    """Those of them in which only the baseline has one."""
    mismatches: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Each difference between the signatures, with its datasets."""
    notes: list[str] = field(default_factory=list)


def is_known(before: Record | None, after: Record) -> bool:
    """Whether the sample went wrong in the baseline just as it did now."""
    return (
        before is not None
        and before.status == after.status
        and (after.status == "unscored" or (after.status == "failed" and not _changed(before, after)))
    )


def loss_of(before: Record | None, after: Record) -> Loss | None:
    had_score = before is not None and before.score is not None
    if after.status == "skipped":
        return Loss(after.id, "skipped", after.reason) if had_score else None
    if after.status != "scored" and not is_known(before, after):
        return Loss(after.id, after.status, after.reason)
    if had_score and before and _changed(before, after):
        return Loss(after.id, "changed", "its question or reference is not the one that the baseline answered")
    return None


def pair_up(baseline: Run | None, run: Run) -> Pairing:
    """With no baseline, every failed or unscored sample is a loss."""
    pairing = Pairing()
    earlier = baseline.records if baseline else {}
    for after in run.records.values():
        before = earlier.get(after.id)
        if after.status != "scored" or (before is not None and before.hash != after.hash):
            if loss := loss_of(before, after):
                pairing.lost.append(loss)
            elif is_known(before, after):
                pairing.known.append(after)
        if after.score is None:
            continue
        if before is None or before.score is None:
            pairing.unmatched.append(after.id)
        elif not _changed(before, after):
            pairing.pairs[after.dataset].append((before, after))
    if baseline:
        pairing.lost += _missing(baseline, run)
        _match_signatures(pairing, baseline, run)
        _note_gaps(pairing, baseline, run)
    return pairing


def left_out(dataset: str, baseline: Run, run: Run) -> bool:
    """Whether the run's selection passed over a whole dataset of the baseline on purpose."""
    manifest = run.manifest
    if manifest.selected.get(dataset):
        return False
    return dataset in manifest.datasets or not wants(manifest.selection, baseline.manifest.datasets[dataset].dataset)


def check_losses(pairing: Pairing, allowed: int) -> Check:
    lost = pairing.lost
    if not lost:
        return Check("samples", "passed", "No sample is newly missing, skipped, failed or unscored.")
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(loss.kind for loss in lost).most_common())
    details = [f"{loss.id} {loss.kind}: {loss.reason}" for loss in lost[:_MOST_LISTED]]
    details += [f"and {len(lost) - _MOST_LISTED:,} more"] if len(lost) > _MOST_LISTED else []
    message = f"{counted(len(lost), 'sample')} lost ({kinds}); --allow-lost allows {allowed:,}."
    return Check("samples", "failed" if len(lost) > allowed else "passed", message, tuple(details))


def check_signatures(pairing: Pairing) -> Check:
    if pairing.mos_dropped and not pairing.mismatches:
        message = (
            f"The baseline has MOS for {counted(len(pairing.mos_dropped), 'dataset')} and this run has no MOS model, "
            "so a worse voice could pass unseen. Leave out --mos=none, or make the baseline with it too."
        )
        return Check("signature", "inconclusive", message)
    if not pairing.mismatches:
        return Check("signature", "passed", "Both runs were measured alike.")
    return Check(
        "signature",
        "failed",
        "The runs were measured differently. Use the baseline's measuring models, "
        "or score its replies again with --model=replay:FOLDER.",
        tuple(f"{difference} ({listed(keys)})" for difference, keys in pairing.mismatches.items()),
    )


def _changed(before: Record, after: Record) -> bool:
    """A sample that failed before it was read has no hash."""
    unread = any(not record.hash and record.status != "scored" for record in (before, after))
    return before.hash != after.hash and not unread


def _missing(baseline: Run, run: Run) -> Iterator[Loss]:
    for dataset, ids in baseline.manifest.selected.items():
        if left_out(dataset, baseline, run):
            continue
        deselected = set(run.manifest.deselected.get(dataset, ()))
        where = "it" if dataset in run.manifest.datasets else dataset
        for sample_id in ids:
            absent = sample_id not in run.records and sample_id not in deselected
            if absent and baseline.records[sample_id].score is not None:
                yield Loss(sample_id, "missing", f"{where} is in the baseline, but not in this run's data")


def _match_signatures(pairing: Pairing, baseline: Run, run: Run) -> None:
    """Takes out the datasets that were measured differently. The MOS model bears only on MOS."""
    mos_added: list[str] = []
    for dataset, pairs in list(pairing.pairs.items()):
        before, after = (each.manifest.datasets[dataset].signature for each in (baseline, run))
        if not all(any(record.status == "scored" for record in side) for side in zip(*pairs, strict=True)):
            continue
        for part in sorted(before.keys() | after.keys()):
            old, new = _part(before, part), _part(after, part)
            if old == new:
                continue
            if part == MOS:
                pairing.without_mos.add(dataset)
            else:
                pairing.pairs.pop(dataset, None)
            if part == MOS and "none" in (old, new):
                (mos_added if old == "none" else pairing.mos_dropped).append(dataset)
            else:
                pairing.mismatches[f"{part}: {old} in the baseline, {new} now"].append(dataset)
    if mos_added:
        pairing.notes.append(f"MOS is not gated, since the baseline has none ({counted(len(mos_added), 'dataset')}).")


def _part(signature: Signature, name: str) -> str:
    return signature.get(name) or "none"


def _note_gaps(pairing: Pairing, baseline: Run, run: Run) -> None:
    lost = {loss.id for loss in pairing.lost}
    unselected = sum(
        record.score is not None and record.id not in run.records and record.id not in lost
        for record in baseline.records.values()
    )
    if unselected:
        pairing.notes.append(f"The selection leaves out {unselected:,} of the baseline's samples.")
    if unmatched := pairing.unmatched:
        pairing.notes.append(f"Not compared, since the baseline has no score for them: {listed(unmatched)}.")
    for status, effect in (("failed", "counted as 0"), ("unscored", "left out")):
        if ids := [record.id for record in pairing.known if record.status == status]:
            pairing.notes.append(f"{status.title()} in the baseline too, and {effect} on both sides: {listed(ids)}.")
