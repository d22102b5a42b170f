"""The words with which a reply marks its answer, its conclusion, and what it leaves open. They are in lower case."""

import re

SENTENCE = re.compile(r"(?:[^.!?。\n]|(?<=\d)\.(?=\d))+[.!?。]*")
ANSWER = (
    r"(?:\b(?:answer|conclusion|verdict)(?: to [^,:]{1,80}?)?,?(?: is| would be| must be| should be| will be)?"
    r"|\bresult(?: is| would be| should be| will be)|(?:答案|结果)[就是为]*)"
)
SO = (
    r"(?:\b(?:so|therefore|thus|hence|which means|meaning|finally|actually|wait|i mean|conclusion|conclude"
    r"|in summary)\b"
    r"|所以|因此)"
)
UNDECIDED = (
    r"\b(?:whether|(?:determine|see|check|know|tell|say|sure|decide|out|asks?|asking|evaluate|assess) if"
    r"|can't (?:say|tell|determine)|cannot (?:say|tell|determine|be determined)|not sure)\b[^,:;]*$"
)
OPEN = re.compile(
    rf"{UNDECIDED}|\b(?:if|unless|suppose|assume|assuming|in order|for (?:\w+ ){{1,3}}to)\b(?:(?!\bthen\b)[^,:;])*$"
)
"""What follows these words in their clause is not asserted."""
