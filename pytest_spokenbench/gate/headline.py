"""What the gate says first: which samples fell and why, and which speech checks failed."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_spokenbench.core import causes
from pytest_spokenbench.core.formatting import counted, number
from pytest_spokenbench.core.metrics import OUTSIDE, SCORE_DEFINITION
from pytest_spokenbench.gate.pairing import Pairing
from pytest_spokenbench.gate.result import Check, Drop
from pytest_spokenbench.gate.series import ScoreFall, score_falls


def lead(pairing: Pairing, checks: Sequence[Check]) -> Iterator[str]:
    """A sentence on the samples that fell, and one for each metric that failed."""
    pairs = (pair for each in pairing.pairs.values() for pair in each)
    if sentence := fallen(score_falls(pairs), SCORE_DEFINITION.max_drop or 0.0):
        yield sentence
        if causes.WORDS["spoke_badly"] in sentence:
            yield causes.SPOKE_BADLY
    drops = [check.drop for check in checks if check.drop and check.drop.metric and check.verdict == "failed"]
    widest: dict[str, Drop] = {}
    for drop in sorted(drops, key=lambda drop: (drop.metric.endswith(OUTSIDE), -drop.pairs)):
        widest.setdefault(drop.metric.removesuffix(OUTSIDE), drop)
    for drop in widest.values():
        before, after = in_words(drop)
        yield f"{drop.definition.title} went from {before} to {after}."


def in_words(drop: Drop) -> tuple[str, str]:
    """The two values for a sentence, with the unit after the second."""
    definition = drop.definition
    is_share = drop.metric.endswith(OUTSIDE) or definition.is_yes_or_no
    before, after = (number(value, definition.unit) for value in (drop.before, drop.after))
    unit = "% of replies" if is_share else "" if definition.unit == definition.title else definition.unit
    return before, f"{after} {unit}".replace(" %", "%").rstrip()


def fallen(falls: Sequence[ScoreFall], allowed: float) -> str:
    """Such as "19 samples fell: 17 cut off, 2 wrong answers.", or "" if none fell by more than `allowed`."""
    if not (fell := Counter(fall.cause for fall in falls if fall.size > allowed)):
        return ""
    why = f": {causes.tally(fell)}" if any(fell) else ""
    rose = sum(fall.size < -allowed for fall in falls)
    return f"{counted(fell.total(), 'sample')} fell{why}." + (f" {rose:,} rose." if rose else "")
