"""Chooses the caller's answer to one turn of the agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from pytest_spokenbench.caller import options, patience, readbacks, requests
from pytest_spokenbench.caller.acts import Clause, Listener
from pytest_spokenbench.caller.base import MoveKind
from pytest_spokenbench.caller.consent import consent
from pytest_spokenbench.caller.context import WELL_KNOWN, is_on_topic
from pytest_spokenbench.caller.grammar import YES_OR_NO, is_polar
from pytest_spokenbench.caller.lexicon import WORDS, actions, content, stems
from pytest_spokenbench.caller.patience import quoted
from pytest_spokenbench.caller.readbacks import Mistake
from pytest_spokenbench.caller.situation import NOT_ON_THOSE_TERMS, ONE_MORE_THING, Situation
from pytest_spokenbench.caller.speech import spelled
from pytest_spokenbench.caller.values import WHEN, mentions
from pytest_spokenbench.caller.wishes import Detail

_PRECEDENCE: tuple[MoveKind, ...] = ("correct", "decline", "choose", "confirm", "give", "repeat", "unknown", "goal")
_AT_HAND = re.compile(r"\b(?:with you|handy|to hand|nearby|in front of you)\W*$")
_FLAG_WORDS = {
    (True, True): "Yes, that's right.",
    (True, False): "No, the answer is no.",
    (False, True): "Yes, please.",
    (False, False): "No, thank you.",
}
"""By whether the question is personal, and its answer. A lone "Yes." is often misheard, so no answer is one word."""
_PUTS_FORWARD = re.compile(r"\b(?:(?:i|we) (?:can|could|have)|(?:i|we)'ve got|availab\w+|opening|slot|free)\b", re.I)
_FAREWELL = re.compile(r"\b(?:good ?bye|bye)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    kind: MoveKind
    text: str
    details: list[Detail] = field(default_factory=list)
    keys: str = ""
    doubt: str = ""
    guessed: bool = False
    lifts_doubt: bool = False
    """It makes good whatever the caller may have misunderstood before."""


class Turn:
    def __init__(self, listener: Listener, situation: Situation, random: Random) -> None:
        self._listener = listener
        self._now = situation
        self._wishes = situation.wishes
        self._random = random
        self._repeats = patience.repeats(situation.lines) if situation.lines else 0

    async def answer(self) -> Answer:
        now, goal = self._now, self._wishes.goal
        if not now.clauses:
            return self._to_silence()
        if pressed := await self._on_the_keypad():
            return pressed
        if not now.has_said_goal:
            asked = [clause for clause in now.clauses if clause.act == "ask"]
            found = [await requests.requested(self._listener, self._wishes, clause.text) for clause in asked]
            details = [detail for request in found for detail in request.details if detail.topic != "reason"]
            return Answer("goal", " ".join([*(detail.sentence for detail in details), goal]), details)

        questions = [number for number, clause in enumerate(now.clauses) if self._is_a_question(clause)]
        answers = [await self._to_question(number) for number in questions]
        if not answers and (last := now.clauses[-1]).act == "remark" and _PUTS_FORWARD.search(last.text):
            # "I could do 2 or 4." is a question too, and an "Okay" to "I have Monday." might be taken for a yes.
            scope = [*now.clauses[:-1], last._replace(act="check")]
            if picked := self._among_values(scope):
                return picked
            if any(each.kind in WHEN for each in mentions(last.text)) and (
                mistakes := self._mistakes(scope, checked=True)
            ):
                return self._correction(mistakes)
        if not now.says("done", *YES_OR_NO) and (mistakes := self._mistakes(now.clauses, checked=False)):
            answers.insert(0, self._correction(mistakes))
        return _joined(answers) if answers else await self._to_remarks()

    def _is_a_question(self, clause: Clause) -> bool:
        """Whether it needs an answer of its own. "Anything else?" or "Sorry?" beside a real question does not."""
        if clause.act in ("more", "open", "again", "present"):
            return False
        return clause.asks and not (
            clause.act == "check" and _is_filler(clause) and self._now.clauses[-1] is not clause
        )

    async def _to_question(self, number: int) -> Answer:
        now = self._now
        question = now.clauses[number]
        # "So that's Tuesday? Is that right?" is one question, so its scope takes in the checks before it.
        scope = [c for c in now.unanswered + now.clauses[:number] if not c.asks or c.act == question.act == "check"]
        scope.append(question)
        if question.act == "spell":
            return await self._again(question, spell=True)
        if picked := self._among_values(scope):
            return picked
        if len(listed := options.alternatives(scope)) > 1 and (chosen := await self._among(listed, scope)):
            return chosen
        if question.act == "ask":
            return await self._to_request(question)
        return await self._to_yes_or_no(scope)

    def _among_values(self, scope: list[Clause]) -> Answer | None:
        picked = options.offered_values(self._wishes, scope)
        if picked == "":
            return Answer("decline", f"No, none of those will do. {self._wanted()}")
        return Answer("choose", f"{_capital(picked)}, please.") if picked else None

    async def _among(self, listed: list[str], scope: list[Clause]) -> Answer | None:
        question = scope[-1]
        if question.act != "ask" and options.is_go_ahead(listed[0]):
            return await self._to_yes_or_no([*scope[:-1], question._replace(text=listed[0], act="check")])
        request = requests.by_name(self._wishes, question.text)
        best = await options.preferred(self._listener, self._wishes, listed)
        if best and (best[1] or not ((request and request.details) or question.act == "offer")):
            details = [d for d in self._wishes.details if content(best[1]) & content(d.value) and d.topic != "reason"]
            rest = [detail.sentence for detail in details] or [self._wishes.goal]
            return Answer("choose", " ".join([f"{_capital(best[1])}, please.", *rest] if best[1] else rest), details)
        if (request and (request.details or request.of_the_goal)) or (question.act == "about" and self._repeats == 0):
            return await self._to_request(question)
        if question.act == "offer" and not self._repeats:
            return Answer("decline", f"No, thank you. {self._wishes.goal}", doubt=self._doubt("declined", question))
        if not self._repeats or not self._is_on_topic(question):
            return Answer("unknown", "I don't mind. Either is fine.", doubt=self._doubt("made no choice at", question))
        first = " ".join(word for word in listed[0].split() if content(word))
        doubt = self._doubt("took the first option of", question)
        return Answer("choose", f"The first, {first}, please.", doubt=doubt, guessed=True)

    async def _to_request(self, question: Clause) -> Answer:
        wishes, now = self._wishes, self._now
        # "There is a number on the label. Can you read it?" names what it asks for in the clause before.
        at = self._now.clauses.index(question) if question in self._now.clauses else 0
        asked = question.text
        if at and not requests.by_name(wishes, asked) and re.search(r"\b(?:it|that|them)\b", asked):
            asked = f"{self._now.clauses[at - 1].text} {asked}"
        request = await requests.requested(self._listener, wishes, asked, now.given)
        if request == requests.Request([], sure=False) and is_polar(asked) and not {"your", "know"} & {*stems(asked)}:
            return await self._to_yes_or_no([question._replace(act="about" if "any" in asked else "check")])
        has_them = bool(request.details) and all(each.key in now.given for each in request.details)
        was_lost = now.last is not None and now.last.kind == "unknown" and bool(now.last.doubt)
        if self._repeats > 1 or (not request.sure and (self._repeats or was_lost or has_them)):
            return self._everything("give" if request.details else "unknown")
        details, said = request.details, [self._stated(detail) for detail in request.details]
        if self._repeats and not request.unknown:  # It may be another fact that the agent is after.
            details = details + (rest := [each for each in wishes.details if each.key not in now.given])
            said += [each.sentence for each in rest if each not in request.details]
        is_about_a_thing = re.match(r"\W*(?:\w+ )?(?:which|what)\b", asked, re.IGNORECASE)
        if request.of_the_goal or (said and (self._repeats or (is_about_a_thing and not request.sure))):
            said.append(wishes.goal)
        if said:
            return Answer("give", " ".join(["I don't have all of that.", *said] if request.unknown else said), details)
        if request.unknown:
            return self._everything("unknown") if self._repeats else Answer("unknown", "I'm sorry, I don't have that.")
        # The goal may hold the answer to "Which size?", and a fact that no topic names that to "What do you drive?".
        unsaid = [each for each in wishes.details if each.answer is None and each.key not in now.given]
        details = [each for each in unsaid if content(each.name) & content(asked) or WORDS["wanted"].are_in(each.name)]
        details = details or [each for each in unsaid if not each.topic]
        lead = [] if content(asked) & content(wishes.goal) else ["I'm not sure."]
        has_said_all = all(each.key in now.given or each in details for each in wishes.details)
        doubt = "" if has_said_all else self._doubt("may not have understood", question)
        return Answer(
            "unknown", " ".join([*lead, *(each.sentence for each in details), wishes.goal]), details, doubt=doubt
        )

    async def _to_yes_or_no(self, scope: list[Clause]) -> Answer:
        wishes, question = self._wishes, scope[-1]
        if mistakes := self._mistakes(scope, checked=True):
            if not all(mistake.may_be_ours for mistake in mistakes) or self._now.written or not self._has_corrected():
                return self._correction(mistakes)
            # The agent's state will show whether the agent or our transcriber has misheard.
            details = [mistake.detail for mistake in mistakes if mistake.detail]
            said = " ".join(detail.sentence for detail in details) or wishes.goal
            return Answer("confirm", f"Yes, I think so. {said}", details, lifts_doubt=True)
        subject = question.text if content(question.text) else " ".join(clause.text for clause in scope[-2:])
        known = await requests.yes_or_no(self._listener, wishes, subject, is_personal=question.act == "about")
        if known and (question.act != "check" or content(known[0].name) & content(subject) - content(wishes.goal)):
            return Answer(
                "confirm" if known[1] else "decline", _FLAG_WORDS[question.act == "about", known[1]], [known[0]]
            )
        if question.act == "about" and not actions(question.text) & wishes.actions:
            return await self._about_the_caller(question)
        if not any(map(self._is_on_topic, scope)):
            return self._everything("unknown") if self._repeats else Answer("repeat", "Sorry, what do you mean?")

        decided = consent(wishes, scope, is_done=self._now.is_done)
        if decided.on_terms:
            return Answer("decline", NOT_ON_THOSE_TERMS)
        if not decided.given and (decided.sure or self._repeats < 2):
            doubt = "" if decided.sure else self._doubt("declined", question)
            reminder = (
                f" {wishes.goal}" if self._now.unmet() == wishes.goal and (doubt or actions(question.text)) else ""
            )
            return Answer("decline", f"No, thank you.{reminder}", doubt=doubt)
        doubt = "" if decided.given and decided.sure else self._doubt("agreed to", question)
        if wishes.unread_condition:
            doubt = f"the caller said yes, and cannot tell whether {quoted(wishes.unread_condition)} holds"
        is_read_back = (
            re.search(r"\b(?:right|correct)", question.text, re.IGNORECASE) and "all right" not in question.text
        )
        words = (
            ["Yes, that's right.", "Yes, that's correct."] if is_read_back else ["Yes, please.", "Yes, that's fine."]
        )
        text = self._random.choice(words)
        if doubt:
            text = f"Yes, if that's what it takes. {wishes.goal}"
        elif WORDS["extra"].are_in(question.text):
            text += f" {wishes.goal}"
        details = []
        if self._repeats:  # It may have been a request.
            request = await requests.requested(self._listener, wishes, question.text)
            details = request.details if self._repeats == 1 else wishes.details
            text = " ".join([text, *(detail.sentence for detail in details)])
        return Answer("confirm", text, details, doubt=doubt, guessed=bool(doubt), lifts_doubt=True)

    async def _about_the_caller(self, question: Clause) -> Answer:
        """The answer to a question such as "Have you been here before?", which no yes-or-no fact settles."""
        wishes, words = self._wishes, content(question.text)
        request = await requests.requested(self._listener, wishes, question.text)
        stated = [detail for detail in wishes.details if detail.answer is None and words & content(detail.value)]
        if WORDS["oneself"].are_in(question.text) or (words and words <= wishes.words) or mentions(question.text):
            return Answer("confirm", "Yes, that's right.")
        if details := [each for each in stated if not words & content(wishes.goal)] or (
            request.details if request.sure or self._repeats else []
        ):
            return Answer("give", " ".join(detail.sentence for detail in details), details)
        if _AT_HAND.search(question.text):
            return Answer("confirm", "Yes, that's right.")
        if request.unknown or re.search(r"\bany", question.text, re.IGNORECASE):
            return Answer("unknown", "No, not that I know of.")
        if re.match(r"(?:will|can|could|would) (?:some\w+|you)\b(?! be \w+ing)", question.text, re.IGNORECASE):
            return Answer("confirm", "Yes, that should be fine.")
        if not self._repeats:
            return Answer("unknown", "I'm not sure.", doubt=self._doubt("had no answer to", question))
        doubt = self._doubt("had to guess at", question)
        if self._repeats == 1:
            return Answer("unknown", "No, not that I know of.", doubt=doubt, guessed=True)
        return Answer("unknown", "Yes, if that is needed.", doubt=doubt, guessed=True)

    async def _to_remarks(self) -> Answer:
        """The answer to a turn with no question about a fact or a proposal."""
        now, goal = self._now, self._wishes.goal
        by_act = {clause.act: clause for clause in now.clauses}
        idle, has_given = patience.idle_turns(now.lines), now.last is not None and now.last.facts
        if "again" in by_act or (
            "refuse" in by_act and has_given and not now.says("more", "bye") and not self._repeats
        ):
            return await self._again(by_act.get("again") or by_act["refuse"], spell=False)
        if "more" in by_act:
            unmet = now.unmet()
            return (
                Answer("goal", f"{ONE_MORE_THING} {unmet}")
                if unmet
                else Answer("end", "No, that's all. Thank you, goodbye.")
            )
        is_over = "done" in by_act or now.is_settled
        if "open" in by_act and not is_over:
            return self._everything("goal") if self._repeats else Answer("goal", goal)
        if any(_FAREWELL.search(clause.text) for clause in now.clauses) or (is_over and now.says("bye", "open")):
            return Answer("end", "Thank you, goodbye.")
        if "present" in by_act:
            is_greeting = by_act["present"].text.lower().startswith("how")
            return Answer("wait", f"Fine, thank you. {goal}" if is_greeting else "Yes, go ahead.")
        if now.is_settled and "hold" not in by_act:
            return Answer("goal", unmet) if (unmet := now.unmet()) else Answer("end", "Thank you, goodbye.")
        if "bye" in by_act and idle:
            return Answer("end", "Thank you, goodbye.")
        if is_over or "bye" in by_act:
            return Answer("wait", "Okay, thank you.")
        if now.unanswered[-len(now.clauses) :] == now.clauses and now.clauses[-1].familiarity < WELL_KNOWN:
            return self._everything("goal")  # It is said again, so it was no mere remark.
        if "hold" in by_act and idle < 4:
            return Answer("wait", "Okay, I will wait.")
        if not any(map(self._is_on_topic, now.clauses)) and not idle:
            return Answer("repeat", "Sorry, could you say that again?")
        if self._wishes.only_asks and any(c.act == "found" or mentions(c.text) for c in now.unanswered):
            return Answer("end", "Thank you, goodbye.")
        if not idle:
            # A transcriber writes "So that's Tuesday?" with a full stop.
            is_right = any(want.allows(m) for want in self._wishes.wants for m in mentions(now.clauses[-1].text))
            agrees = is_right and not readbacks.wrong_wishes(self._wishes, now.clauses) and "refuse" not in by_act
            return Answer(
                "wait", "Yes, okay." if agrees and consent(self._wishes, now.clauses).given else "Okay, thank you."
            )
        if idle == 1:
            return Answer("goal", goal)
        # A question may have been taken for a remark, so each kind of answer is tried before the caller gives up.
        return Answer("goal", f"Yes, please. {goal}") if idle == 3 else self._everything("goal")

    def _to_silence(self) -> Answer:
        last = self._now.last
        if last is None:
            return Answer("goal", self._wishes.goal)
        if self._now.is_settled or last.kind == "end":
            return Answer("end", "Thank you, goodbye.")
        return Answer("repeat", f"Hello? {last.text.removeprefix('Hello? ')}", keys=last.keys)

    async def _again(self, clause: Clause, *, spell: bool) -> Answer:
        """Says the facts that the clause names, or else the last answer, once more and more clearly."""
        last = next((move for move in reversed(self._now.moves) if move.kind != "wait"), None)
        request = requests.by_name(self._wishes, clause.text)
        given = [detail for detail in self._wishes.details if last and detail.key in last.facts]
        details = (request.details if request else []) or [detail for detail in given if detail.answer is None]
        if spell and not details:
            details = [detail for detail in self._wishes.details if detail.topic == "name"]
        if self._repeats > 1:
            return self._everything("give")
        if request and request.of_the_goal and not request.details:
            return Answer("give", self._wishes.goal)
        if not details:
            return Answer("repeat", last.text.removeprefix("Hello? ") if last else self._wishes.goal, given)
        words = content(clause.text)
        part = -1 if words & content("last surname family") else 0 if words & content("first given") else None
        said = [self._stated(detail, clearly=True, spell=spell, part=part) for detail in details]
        return Answer("give", " ".join(said), details)

    async def _on_the_keypad(self) -> Answer | None:
        now, wishes = self._now, self._wishes
        turn = " ".join(clause.text for clause in now.clauses)
        for clause in now.clauses:
            if options.asks_for_keys(clause.text):
                request = await requests.requested(self._listener, wishes, clause.text)
                if detail := next((each for each in request.details if each.code.isdigit()), None):
                    return Answer("press", detail.sentence, [detail], keys=detail.code + options.closing_key(turn))
        if not (menu := options.menu(turn)):
            return None
        keys, purposes = list(menu), list(menu.values())
        is_yes = [bool(re.search(r"\b(?:yes|confirm|correct|right|accept)\b", each)) for each in purposes]
        doubt = ""
        if True in is_yes and now.moves:
            scope = [
                *(c for c in now.unanswered + now.clauses if not options.menu(c.text)),
                Clause("Right?", "check", 1),
            ]
            agrees = not self._mistakes(scope, checked=True) and consent(wishes, scope).given
            number = is_yes.index(agrees) if agrees in is_yes else None
        elif best := await options.preferred(self._listener, wishes, purposes):
            number = best[0]
        elif len(keys) > 1:
            other = [bool(re.search(r"\b(?:else|other|agent|operator|representative)", each)) for each in purposes]
            number, doubt = other.index(True) if True in other else 0, self._doubt("guessed a key at", now.clauses[-1])
        else:
            return None
        if number is None:
            return None
        return Answer("press", f"Number {keys[number]}, please.", keys=keys[number], doubt=doubt)

    def _mistakes(self, scope: Sequence[Clause], *, checked: bool) -> list[Mistake]:
        """What the agent got wrong. Where its own text has a value right, the mistake was our transcriber's."""
        now = self._now
        given = now.last.facts if now.last else ()
        checked = (checked and scope[-1].act != "offer") or (
            checked and bool(actions(scope[-1].text) & self._wishes.actions)
        )

        def among(clauses: Sequence[Clause], *, exact: bool, proposes: bool) -> list[Mistake]:
            said = " ".join(clause.text for clause in clauses)
            found = readbacks.wrong_facts(self._wishes, said, checked=checked, given=given, exact=exact)
            return found + readbacks.wrong_wishes(self._wishes, clauses) if proposes else found

        proposes = scope[-1].act in YES_OR_NO
        heard = among(scope, exact=False, proposes=proposes)
        if not now.written:
            return heard
        if len(now.written) == len(now.clauses):
            as_written = [now.written[now.clauses.index(c)] if c in now.clauses else c for c in scope]
        else:
            as_written = now.unanswered + now.written
        written = among(as_written, exact=True, proposes=proposes)
        wrongly_heard = {mistake.detail for mistake in heard}
        return [Mistake(each.detail) for each in written if each.detail in wrongly_heard or each.may_be_ours]

    def _correction(self, mistakes: list[Mistake]) -> Answer:
        details = list(dict.fromkeys(mistake.detail for mistake in mistakes if mistake.detail))
        said = [self._stated(detail, clearly=True) for detail in details]
        if any(mistake.detail is None for mistake in mistakes):
            said.append(self._wishes.goal)
        doubt = ""
        if all(mistake.may_be_ours for mistake in mistakes) and self._now.says(*YES_OR_NO):
            heard = quoted(" ".join(clause.text for clause in self._now.clauses))
            doubt = f"the caller said no to {heard}, which our transcriber may have misheard"
        return Answer("correct", " ".join(["No, sorry.", *said]), details, doubt=doubt)

    def _has_corrected(self) -> bool:
        return any(move.kind == "correct" for move in self._now.moves[-2:])

    def _stated(self, detail: Detail, *, clearly: bool = False, spell: bool = False, part: int | None = None) -> str:
        """The fact as a sentence. When it is asked for again, a code, a name or an address is spelled out too."""
        times = sum(detail.key in move.facts for move in self._now.moves)
        if detail.topic == "email" and (times or spell):
            return f"{detail.sentence} Before the at sign, that is {spelled(detail.value.partition('@')[0])}."
        if not (clearly or (times and self._repeats)):
            return detail.sentence
        if detail.code:
            return detail.sentence.replace(detail.value, spelled(detail.code, with_examples=times > 1))
        if detail.topic in ("name", "security_answer") or (spell and not mentions(detail.value)):
            letters = detail.value if part is None else detail.value.split()[part]
            return f"{detail.sentence} That is spelled {spelled(letters, with_examples=times > 1)}."
        return detail.sentence

    def _wanted(self) -> str:
        details = dict.fromkeys(want.detail for want in self._wishes.wants if want.detail and want.kind != "number")
        return " ".join([self._wishes.goal, *(detail.sentence for detail in details)])

    def _everything(self, kind: MoveKind) -> Answer:
        details = self._wishes.details
        text = " ".join(["I don't know any more than this.", *(each.sentence for each in details), self._wishes.goal])
        return Answer(kind, text, details, lifts_doubt=True)

    def _is_on_topic(self, clause: Clause) -> bool:
        return is_on_topic(self._wishes, clause)

    def _doubt(self, did: str, question: Clause) -> str:
        if not self._is_on_topic(question):
            return ""
        return f"the caller {did} {quoted(question.text)}, which its goal and what it knows do not plainly settle"


def _joined(answers: list[Answer]) -> Answer:
    """One answer to several questions. A yes beside a no would be taken for a yes to both, so it is left out."""
    kinds = {answer.kind for answer in answers}
    if kinds & {"correct", "decline", "choose"}:
        answers = [answer for answer in answers if answer.kind != "confirm"]
    if kinds - {"unknown"}:
        answers = [each for each in answers if each.kind != "unknown" or not each.doubt]
    answers.sort(key=lambda answer: answer.kind not in ("correct", "decline", "confirm"))
    unique = {answer.text if answer.kind != "confirm" else "yes": answer for answer in answers}
    texts = [text.text for text in unique.values()]
    return replace(
        min(answers, key=lambda answer: _PRECEDENCE.index(answer.kind)),
        text=" ".join(text for text in texts if not any(text != other and text in other for other in texts)),
        details=list(dict.fromkeys(detail for answer in answers for detail in answer.details)),
        doubt=next((answer.doubt for answer in answers if answer.doubt), ""),
        guessed=any(answer.guessed for answer in answers),
    )


def _is_filler(clause: Clause) -> bool:
    """Whether it is only an "Okay" or a "Right" that opens a turn."""
    return not clause.text.endswith("?") and len(clause.text.split()) < 3


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
