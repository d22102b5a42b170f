"""How often a reply hedges."""

import re

import pytest_spokenbench as sb


@sb.metric(unit="phrases", higher_is_better=False, max_drop=0.25)
def hedges(reply: sb.Response) -> int:
    return len(re.findall(r"\b(?:maybe|perhaps|possibly|i think|i guess)\b", reply.transcript.lower()))
