"""Splits an agent's turn into clauses, and says which acts the form of each allows."""

import re

STATEMENTS = frozenset({"bye", "hold", "done", "refuse", "found", "remark"})
YES_OR_NO = frozenset({"check", "offer", "about"})
QUESTIONS = YES_OR_NO | {"open", "more", "again", "spell", "ask", "present"}

_MOST_CLAUSES = 12
_MOST_CHARACTERS = 300
"""These two bound the cost of an agent that never stops. The end of its turn is what counts."""
_SENTENCE_END = re.compile(
    r"(?<=[?!;])\s+|\n+|\s+[-–—]+\s+|—"
    r"|(?<!\b[DMSJ][rst]\.)(?<!\bMrs\.)(?<!\b[A-Z]\.)(?<!\b\d\.(?= \d\b))(?<=\.)\s+(?![a-z])"
    r"|(?<=\b[A-Z]\.)\s+(?=[A-Z][a-z])|(?<=[a-z]{3}\.)\s+"
)
_WH = r"(?:what|which|when|where|who|whom|whose|why|how)\b"
_AUXILIARY = r"(?:can|could|may|shall|should|would|will|do|does|did|is|are|am|was|were|have|has)"
_INVERTED = rf"{_AUXILIARY} (?:i|you|we|that|there|this|it|he|she|they|your|the|everything|(?:any|some)(?:one|body))\b"
_NEW_CLAUSE = re.compile(
    rf",?\s+but\s+(?!only\b)|(?<=[a-z]) and (?={_INVERTED})"
    rf"|[,:]\s+(?:(?:and|so|now)\s+)?"
    rf"(?!which (?:is|will|would|\w+s (?!do|would|are))|(?:is|was) it\?)(?={_WH}|{_INVERTED}|anything else)",
    re.IGNORECASE,
)
_OPENING = re.compile(r"(?:(?:and|so|now|then|okay|ok|well|also|first|next|lastly|finally|great|sure),? )*")
_SUGGESTS = re.compile(
    r"(?:how|what) about\b|how(?:'s| does| is| would) .*(?:sound|work|suit|for you|look)"
    r"|how(?:'s| is) (?:that\W*$|\w+day|\d)|what (?:if|do you (?:say|think))"
)
_ASKS_WHAT = re.compile(
    rf"(?:(?:for|to|at|on|with|under|from|in) )?{_WH}(?! a )"
    rf"|.*\b(?:ask|tell (?:me|us)|know|say|remember|check|confirm) {_WH}"
)
_OFFERS = re.compile(
    r"(?:(?:do|did|would|will) you (?:still |also |be )?(?:want|wish|like|need|care)\w*|shall (?:i|we)|should i|want)\b"
    r"(?! to (?:give|tell|share|provide))"
)
_TEMPTS = re.compile(r"\b(?:interest(?:ed)?|(?:re)?consider\w*|tempt\w*|willing|fancy|care for)\b")
_REQUESTS = re.compile(
    r"(?:can|could|may|would|will)\b.*\b(?:have|get|grab|take|ask|tell|give|provide|share|confirm|verify|read|state|say"
    r"|know|check|quote|describe|explain|remind|enter|type|pick|choose|select|specify|help|\w+ing (?:me|us|your))\b"
    r"|(?:do|did|have) you\b.*\b(?:have|got|know|remember|recall|mind|prefer)\b|(?:is|was) there an?\b|.*\bor\b"
)
"""The yes-or-no questions that may be requests."""
_NEEDS_FROM_YOU = re.compile(
    r"(?:i|we)(?:'ll| will|'m going to| do| just| also| still| only| first)* (?:need|require)\b(?! to)"
)
_TAG = re.compile(
    r"(?:,|\b(?:i|that|everything)\b.*) (?:right|correct|correctly)\W*$"
    r"|^are you (?:calling|asking|talking|ringing) about|, (?:yes|yeah|ok\w*|all? ?right|is it|was it)\?$"
)
_DECLARES = re.compile(r"(?:i|we|you|your|it|that|this|there|the|right now|just|thanks?|let me)\b")
_CALLS_FOR_A_YES = re.compile(
    r"\b(?:please confirm|let me know if|(?:say|need|give me)(?: \w+){0,2} yes|say the word|"
    r"yes or no|your (?:okay|ok|go.ahead|consent))\b"
)
_PROOF = {
    "spell": r"\bspel[lt]|\b(?:letter|character|digit) (?:by|at a time|for letter)|phonetic|how.* written",
    "again": r"\b(?:can|could|would|please)\b.*\b(?:repeat|(?:say|read|give)\b.*\b(?:again|once more|one more time))",
    "more": r"(?<!before )\b(?:anything|something|what) else\b(?!.*\bor\b)"
    r"|\b(?:is|was|will|would) that (?:be )?(?:all|it|everything)(?: (?:for|you|today)\b[\w ]*)?(?:, \w+)?\W*$"
    r"|\b(?:have|are there|^) ?any (?:\w+ )?questions\b|\b(?:anything|help) (?:more|further)\b"
    r"|\banswer(?:ed)? your question",
    "bye": r"\b(?:good ?bye|bye)\b",
}
"""Words that settle a clause's act."""
_NEEDS = {
    "more": r"(?<!before anything )(?<!before )\b(?:else|other|more|further|all|everything|anything|answer\w*|done)\b",
    "again": r"n't\b|\b(?:again|repeat\w*|miss\w*|sorry|pardon|excuse|slow\w*|more|line|part|break\w*|broke|cut|trouble"
    r"|rephrase|noisy|not sure|double.check|what was that|you say|come)\b",
    "present": r"\b(?:hello|hi|there|hear|hold|wait\w*|how|ready|line|call|questions?|time|pen|lose|with me|moment)\b",
    "spell": r"letter|character|digit|alphabet|at a time",
    "refuse": r"n't\b|\b(?:no|not|nothing|cannot|unable|unfortunately|afraid|wrong|full|fully|invalid|fail\w*|taken)\b",
    "done": r"\w{3}ed\b"
    r"|\b(?:done|set|complete|through|success\w*|care|go|way|now|sent|made|paid|left|in|won't|yours)\b",
    "found": r"\b(?:you|your|it|currently|now|records?|found|see)\b",
}
"""Words without which a clause cannot have the act."""
_RULED_OUT = {
    "done": r"\b(?:can|could|would|should|let me|going to|currently"
    r"|verified|reached|found|located|checked|noted|matche\w|failed|unfortunately)\b|'m \w+ing\b",
    "found": r"\b(?:openings?|availab\w+|free|earliest|can (?!see)|could|offer|instead)",
}


def split(turn: str) -> list[str]:
    """The turn's clauses. A transcriber often joins a question to the sentence before it with a comma."""
    ending = turn[-_MOST_CLAUSES * _MOST_CHARACTERS :].replace("’", "'")
    parts = (part.strip() for sentence in _SENTENCE_END.split(ending) for part in _NEW_CLAUSE.split(sentence))
    return [part[-_MOST_CHARACTERS:] for part in parts if re.search(r"\w", part)][-_MOST_CLAUSES:]


def possible_acts(clause: str) -> frozenset[str]:
    """What a clause of this form can do. A transcriber may have left its question mark out."""
    text = _plain(clause)
    if proven := next((act for act, words in _PROOF.items() if re.search(words, text)), ""):
        return frozenset({proven})
    unfounded = {act for act, words in _NEEDS.items() if not re.search(words, text)}
    unfounded |= {act for act, words in _RULED_OUT.items() if re.search(words, text)}
    return frozenset(_by_form(text) - unfounded)


def is_put_as_an_offer(clause: str) -> bool:
    return bool(_OFFERS.match(_plain(clause)))


def is_put_as_a_question(clause: str) -> bool:
    return possible_acts(clause).isdisjoint(STATEMENTS)


def calls_for_a_yes(clause: str) -> bool:
    return bool(_CALLS_FOR_A_YES.search(clause.lower()))


def tempts(clause: str) -> bool:
    return bool(_TEMPTS.search(clause.lower()))


def is_polar(clause: str) -> bool:
    """Whether it has the form of a yes-or-no question."""
    return bool(re.match(_INVERTED, _plain(clause)))


def has_a_subject(clause: str) -> bool:
    return bool(_DECLARES.match(_plain(clause)))


def _plain(clause: str) -> str:
    return _OPENING.sub("", clause.lower(), count=1)


def _by_form(text: str) -> frozenset[str]:
    is_marked = text.endswith("?")
    if _SUGGESTS.match(text):
        return frozenset({"check", "offer"})
    if _OFFERS.match(text):
        return frozenset({"check", "offer", "more"})
    if _ASKS_WHAT.match(text) and (is_marked or not re.match(r"(?:when|which|where) (?:you|it|is)\b", text)):
        return QUESTIONS - YES_OR_NO
    if _TAG.search(text) and (is_marked or re.match(_INVERTED, text)):
        return frozenset({"check"})
    if _CALLS_FOR_A_YES.search(text):
        return frozenset({"check", "ask", "more"} if "your" in text else {"check", "more"})
    if re.search(r"\b(?:preference|preferred|in mind)\b", text) and re.match(r"(?:do|did) you have|any|is there", text):
        return frozenset({"ask"})
    if is_marked and _TEMPTS.search(text):
        return frozenset({"offer"})
    if re.match(_INVERTED, text) or (is_marked and re.match(rf"{_AUXILIARY}\b", text)):
        return QUESTIONS if _REQUESTS.match(text) else QUESTIONS - {"ask"}
    if is_marked:
        return QUESTIONS
    if _NEEDS_FROM_YOU.match(text):
        return frozenset({"ask"})
    if _DECLARES.match(text):
        return STATEMENTS | {"ask", "again"}
    return (QUESTIONS | STATEMENTS) - {"about"}
