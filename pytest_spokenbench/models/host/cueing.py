"""Decides, frame by frame, when each input of a live conversation is heard and when the microphone closes."""

from __future__ import annotations

from pytest_spokenbench.models.host.messages import ScriptFields

FRAME_S = 0.08
PATIENCE_S = 10.0
"""How long the user waits for a silent model. One that says "one moment" gets as long, since more may follow."""
_BREATH_S = 0.5


def longest_s(script: ScriptFields) -> float:
    """How long the conversation can last."""
    cues = script["cues"]
    waits_s = sum(PATIENCE_S + cue["delay_s"] + FRAME_S for cue in cues if cue["after_reply"])
    return sum(cue["delay_s"] + cue["duration_s"] for cue in cues) + waits_s + script["listen_s"] + FRAME_S


class Cueing:
    """The user's side of a conversation, which follows the script and listens for the model."""

    def __init__(self, script: ScriptFields) -> None:
        self._cues, self._listen_s = script["cues"], script["listen_s"]
        self.starts: list[float] = []
        """When each input so far began."""
        self.frames = 0
        self.frame_s = FRAME_S
        self.is_over = False
        self._ended_s = self._onset_s = 0.0
        self._last_sound_s = -float("inf")

    @property
    def now_s(self) -> float:
        """The end of the latest frame, which is when a microphone delivers it."""
        return self.frames * self.frame_s

    def advance(self, sound_s: float | None) -> None:
        """Moves on by a frame. `sound_s` is when, within that frame, the model could first be heard."""
        began_s, self.frames = self.now_s, self.frames + 1
        if sound_s is not None:
            self._onset_s = sound_s if sound_s - self._last_sound_s > _BREATH_S else self._onset_s
            self._last_sound_s = self.now_s
        while len(self.starts) < len(self._cues) and (due_s := self._due_s(began_s, sound_s)) < self.now_s:
            self._ended_s = due_s + self._cues[len(self.starts)]["duration_s"]
            self.starts.append(due_s)
        if len(self.starts) == len(self._cues):
            silent_since_s = max(self._ended_s, self._last_sound_s)
            self.is_over = self.now_s >= min(self._ended_s + self._listen_s, silent_since_s + PATIENCE_S)

    def _due_s(self, began_s: float, sound_s: float | None) -> float:
        cue = self._cues[len(self.starts)]
        if not cue["after_reply"]:
            return self._ended_s + cue["delay_s"]
        # It comes on a sound of the model's, and never in a gap or after a mere filler.
        if sound_s is not None:
            return max(max(self._onset_s, self._ended_s) + cue["delay_s"], sound_s)
        return began_s if began_s >= self._ended_s + PATIENCE_S + cue["delay_s"] else float("inf")
