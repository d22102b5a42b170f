"""The definitions of the speech checks.

The loudness range reaches 10 LU below the broadcast level of -23 LUFS, which sounds about half as loud, and above
-9 speech has no room for its peaks. People speak at 4 to 6 syllables a second, and the pitches run from a low man's
to a child's. A longer pause sounds like a dropped call, and the extra speech leaves room for a breath or a laugh.
The share of replies outside a range is gated, because a mean would hide a stall in one reply of twenty.
"""

from typing import Any

from pytest_spokenbench.core.metrics import MetricDefinition

_MAX_OUTSIDE = 2.0
"""Well under one reply in twenty."""


def _check(title: str, unit: str, normal: tuple[float | None, float | None], **more: Any) -> MetricDefinition:
    more = {"higher_is_better": None if "max_drop" in more else False, "minimum": 0.0, "decimals": 2} | more
    return MetricDefinition(title=title, unit=unit, normal=normal, max_outside=_MAX_OUTSIDE, is_check=True, **more)


SPEECH_CHECKS: dict[str, MetricDefinition] = {
    "loudness": _check("Loudness", "LUFS", (-33.0, -9.0), max_drop=3.0, minimum=None),
    "clipping": _check("Clipping", "%", (None, 0.5)),
    "speech_rate": _check("Speech rate", "syllables/s", (2.5, 7.5), max_drop=0.6),
    "longest_pause": _check("Longest pause", "s", (None, 2.0)),
    "pitch": _check("Pitch", "Hz", (70.0, 400.0), max_drop=10.0),
    "bandwidth": MetricDefinition(
        title="Bandwidth", unit="Hz", higher_is_better=True, max_drop=1000.0, minimum=0.0, decimals=0, is_check=True
    ),
    "duration": MetricDefinition(
        title="Duration", unit="s", higher_is_better=None, minimum=0.0, decimals=2, is_check=True
    ),
    "cut_off": _check("Cut off", "%", (None, 0.0)),
    "extra_speech": _check("Extra speech", "s", (None, 1.5)),
    "wrong_language": _check("Wrong language", "%", (None, 0.0)),
}
VOICE_SIMILARITY = MetricDefinition(
    title="Voice similarity", higher_is_better=True, max_drop=0.03, worst=0.0, minimum=0.0, decimals=4
)
"""The cosine between the x-vectors of a reply and of `--voice-reference`."""
