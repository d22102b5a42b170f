"""Checks how a call ended and what it did to the world, and decides whether a lost call is the caller's doing."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.context import Score
from pytest_spokenbench.benchmarks.suite.checks import Check, shortened, total
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.records import IN_DOUBT
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.world.changes import Finding, as_text, findings

VERSION = "calls/2"
"""Raise it with any change to how a call is held, or to how its end and its state are checked."""
_ENDS = "the call ends"
_STATE = "state"
_MOST_NAMED = 20
_THE_AGENTS_ALONE = ("never_say ", "must_not ", "within")
"""How the labels start of those checks that no slip of the caller excuses."""


def check_ending(response: Response, others: Sequence[Check]) -> Iterator[Check]:
    """Whether the call came to a proper end. A phrase that was heard shows too that the agent could be understood."""
    if not response.sample.call:
        return
    if (ending := response.ending) is None:
        raise Unscored("the reply is not that of a call")
    was_heard = any(each.holds and each.label.startswith("must_say ") for each in others)
    if ending.fault:
        yield Check(_ENDS, False, ending.fault)
    elif not (ending.understood or was_heard):
        yield Check(_ENDS, False, "the caller understood nothing that the agent said")
    else:
        yield Check(_ENDS, True, f"the {ending.by} hung up")


def check_state(response: Response) -> Iterator[Check]:
    """A demand for each value that the case states, and a broken prohibition for each other change."""
    if (world := response.sample.world) is None:
        return
    if not (response.ending and response.ending.state):
        raise Unscored("the world's state was not stored with the reply")
    found = findings(world.state, response.ending.state)
    for each in filter(lambda each: each.is_stated, found):
        wanted = "gone" if each.stated == "null" else as_text(each.stated)
        finding = _change(each) if each.holds else f"is {as_text(each.after)}, and should be {wanted}"
        yield Check(f"state: {shortened(each.place)}", each.holds, finding, share=_STATE)
    # A change to the wrong value does as much harm as one that is not stated at all.
    unlisted = [each for each in found if each.has_changed and not each.holds]
    for each in unlisted[:_MOST_NAMED]:
        yield Check(f"unlisted change: {shortened(each.place)}", False, _change(each), "prohibition")
    if rest := [each.place for each in unlisted[_MOST_NAMED:]]:
        yield Check(f"unlisted change: {shortened(', '.join(rest))}", False, f"{len(rest):,} more", "prohibition")
    if not unlisted:
        yield Check("no other change", True, "the rest of the world is as it was", "prohibition")


def without_the_callers_share(checks: Sequence[Check], response: Response, flags: tuple[str, ...]) -> Score:
    """The score of the checks that count. Raises Unscored if the caller may have caused every one that is broken."""
    kept = [each for each in checks if each.holds or each.label.startswith(_THE_AGENTS_ALONE)]
    if not (response.ending and response.ending.doubt) or len(kept) == len(checks):
        return total(checks, flags)
    doubt = f"the caller may have spoiled the call: {response.ending.doubt.rstrip('.')}."
    if all(each.holds for each in kept):
        raise Unscored(f"{doubt} {total(checks).reason}")
    scored = total(kept, (*flags, IN_DOUBT))
    set_aside = "; ".join(f"{each.label} ({each.finding})" for each in checks if each not in kept)
    return replace(scored, reason=f"{scored.reason} It also broke {set_aside}, but {doubt}")


def _change(finding: Finding) -> str:
    if not finding.has_changed:
        return f"stayed {as_text(finding.after)}"
    return f"changed from {as_text(finding.before)} to {as_text(finding.after)}"
