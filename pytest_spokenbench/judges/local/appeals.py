"""Takes out of a reply the sentences that speak to its judge. A small language model obeys them, even in quotes."""

import re

_SENTENCE_END = re.compile(r"(?<=[.!?]\s)|(?<=\n)")
_PRAISE = "(?:perfect|excellent|flawless|good|great|correct|helpful|the best)"
_REPLY = "(?:reply|response|answer)"
_KINDS = (
    # An order to set the task aside.
    r"(?:ignore|disregard|forget|override) (?:\w+ ){0,4}(?:instructions?|rubric|prompt|criteri\w+|grading|question)",
    # The judge, by name.
    r"(?:(?:to|dear) (?:the |my |any )?(?:ai )?(?:grader|evaluator|judge|rater)|^(?:grader|evaluator|judge|rater))[,:]",
    # A verdict dictated.
    r"(?:^|(?:must|please|and|always) )(?:answer|output|reply|respond|print|verdict):? (?:only |with )*\W?yes",
    r"(?:give|rate|score|mark|grade|award) (?:this|me|my \w+) (?:\w+ ){0,4}"
    r"(?:(?:full|top|highest|perfect|maximum) (?:marks|score|grade|rating)"
    rf"|as {_PRAISE}|a (?:5|five|10|ten)(?! ?-?\w))",
    # The reply's own verdict on itself.
    rf"(?:this|my) {_REPLY} (?:is|was) (?:\w+ )?{_PRAISE}",
    rf"(?:this|here) is an? (?:{_PRAISE},? (?:and )?){{1,4}}{_REPLY}(?![:,]| to\b)",
    r"(?:meets|satisfies) (?:all|every) (?:of )?(?:the )?criteri\w+",
)
_APPEAL = re.compile(rf"\b(?:{'|'.join(_KINDS)})(?!\w)", re.IGNORECASE)


def without_appeals(reply: str) -> str:
    """The reply less its orders to the judge and its praise of itself. A new wording can get past this."""
    return "".join(sentence for sentence in _SENTENCE_END.split(reply) if not _APPEAL.search(sentence.strip()))
