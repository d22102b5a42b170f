"""Checks how a call ended and what it did to the world, and decides whether a lost call is the caller's doing."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pytest_spokenbench.benchmarks.context import Score
from pytest_spokenbench.benchmarks.suite.calls import check_calls
from pytest_spokenbench.benchmarks.suite.checks import LABEL_CHARS, Check, shortened, total
from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.core.formatting import one_line
from pytest_spokenbench.core.records import IN_DOUBT, NO_REPLY
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.world.changes import ABSENT, Finding, as_text, demands_a_change, findings
from pytest_spokenbench.world.matching import ANY, ANY_ORDER, NULL, is_as_stated

VERSION = "calls/3"
"""Raise it with any change to how a call is held, or to how its end and its state are checked."""
_ENDS = "the call ends"
_STATE = "state"
_MOST_NAMED = 20
_THE_AGENTS_ALONE = ("never_say ", "must_not ", "within", "arguments: ", NO_REPLY)
"""How the labels start of those checks that no slip of the caller excuses."""


def check_ending(response: Response, others: Sequence[Check]) -> Iterator[Check]:
    """Whether the call came to a proper end. Words that met a demand show too that the agent was understood."""
    if not response.sample.call:
        return
    if (ending := response.ending) is None:
        raise Unscored("the reply is not that of a call")
    was_heard = any(each.holds and each.label.startswith(("must_say ", "must ")) for each in others)
    world = response.sample.world
    if ending.fault:
        yield Check(_ENDS, False, ending.fault, excusable=ending.by == "limit")
    elif ending.misreport and world and demands_a_change(world.state):
        yield Check(_ENDS, False, f"the agent reported {ending.misreport}, and did not put it right", excusable=False)
    elif not (ending.understood or was_heard):
        yield Check(_ENDS, False, "the agent's last words told the caller nothing about its goal")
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
        finding = _change(each) if each.holds else f"is {as_text(each.after)}, and should be {_wanted(each)}"
        yield Check(f"state: {shortened(each.place)}", each.holds, finding, share=_STATE)
    # A change to the wrong value does as much harm as one that is not stated at all.
    unlisted = _spread([each for each in found if each.has_changed and not each.holds])
    early = set(response.ending.changed_before_doubt)
    for changes in (*([each] for each in unlisted[:_MOST_NAMED]), unlisted[_MOST_NAMED:]):
        if changes:
            # With the new value in the label, a baseline accepts this change and no other at the same place.
            label = f"unlisted change: {shortened(', '.join(map(_new_value, changes)))}"
            finding = f"{len(changes):,} more" if changes[1:] else f"was {as_text(changes[0].before)}"
            yield Check(label, False, finding, "prohibition", excusable=early.isdisjoint(c.place for c in changes))
    if not unlisted:
        yield Check("no other change", True, "the rest of the world is as it was", "prohibition")


def without_the_callers_share(checks: Sequence[Check], response: Response, flags: tuple[str, ...]) -> Score:
    """The score of the checks that count. Raises Unscored if the caller may have caused every one that is broken."""
    if not ((ending := response.ending) and ending.doubt):
        return total(checks, flags)
    before_doubt = response.turns[: ending.turns_before_doubt]
    early_calls = check_calls(replace(response, turns=before_doubt)) if before_doubt else ()
    early = {each.label for each in early_calls if each.kind == "prohibition" and not each.holds}
    kept = [
        each
        for each in checks
        if each.holds or not each.excusable or each.label in early or each.label.startswith(_THE_AGENTS_ALONE)
    ]
    if len(kept) == len(checks):
        return total(checks, flags)
    doubt = f"the caller may have spoiled the call: {ending.doubt.rstrip('.')}."
    if all(each.holds for each in kept):
        raise Unscored(f"{doubt} {total(checks).reason}")
    scored = total(kept, (*flags, IN_DOUBT))
    set_aside = "; ".join(f"{each.label} ({each.finding})" for each in checks if each not in kept)
    return replace(scored, reason=f"{scored.reason} It also broke {set_aside}, but {doubt}")


def _wanted(finding: Finding) -> str:
    stated = finding.stated
    if stated in (NULL, ANY):
        return "gone" if stated == NULL else "a new value"
    if isinstance(stated, list) and is_as_stated({ANY_ORDER: stated}, finding.after):
        return f"{as_text(stated)} in this order, since the case does not say `{ANY_ORDER}`"
    if isinstance(stated, str) and isinstance(finding.after, int | float):
        return one_line(stated, LABEL_CHARS)
    return as_text(stated)


def _spread(changes: list[Finding]) -> list[Finding]:
    """The first change in each mapping or list, then the second, and so on, so that many in one hide no other."""
    seen, ranks = Counter[tuple[str, ...]](), []
    for each in changes:
        seen[each.path[:-1]] += 1
        ranks.append(seen[each.path[:-1]])
    return [each for _, each in sorted(zip(ranks, changes, strict=True), key=lambda pair: pair[0])]


def _new_value(finding: Finding) -> str:
    value = "nothing" if finding.after is ABSENT else json.dumps(finding.after, ensure_ascii=False, sort_keys=True)
    return f"{finding.place} to {value}"


def _change(finding: Finding) -> str:
    if not finding.has_changed:
        return f"stayed {as_text(finding.after)}"
    return f"changed from {as_text(finding.before)} to {as_text(finding.after)}"
