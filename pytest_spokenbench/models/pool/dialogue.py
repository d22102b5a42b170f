"""Keeps the messages of a dialogue in progress, and joins the rounds of a turn into one reply."""

import asyncio
import hashlib
import itertools
import json
from collections.abc import Awaitable, Callable
from pathlib import Path

from msgspec.structs import replace

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.core.samples import Input, Sample, ToolCall, Utterance
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.files.limits import MAX_AUDIO_S, MAX_REPLY_CHARS
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.models.host.messages import MessageFields, PartFields, ReplyFields, RespondRequest
from pytest_spokenbench.models.pool import tool_calls
from pytest_spokenbench.models.pool.chunks import Arrivals, assemble, decode_chunks
from pytest_spokenbench.models.pool.staging import Stager

Ask = Callable[[RespondRequest], Awaitable[ReplyFields]]
_IDS = itertools.count()


class Dialogue:
    """One attempt at a sample. A round is one call of the model, and a turn has a further one after any tool calls.

    A turn's clock runs only while the model works, as if each tool answered at once.
    """

    def __init__(self, sample: Sample, settings: ModelSettings, ask: Ask, stager: Stager, *, spoken: bool) -> None:
        self.messages: list[MessageFields] = []
        self._id = next(_IDS)
        self._turns = 0
        self._sample = sample
        self._settings = settings
        self.ask = ask
        self.stager = stager
        self._spoken = spoken

    async def take_turn(self, question: list[PartFields], *, last_turn: bool) -> None:
        """Ask the model until it calls no more tools. Its reply is then in `text`, `sounds` and `calls`."""
        self.messages.append({"role": "user", "parts": question})
        self.text: str | None = None
        self.sounds: list[tuple[Clip, Arrivals]] = []
        self.calls: list[ToolCall] = []
        self._total_s = 0.0
        self._cut_by: str | None = None
        # The host ends a turn that has too many rounds.
        for round_number in itertools.count():
            request = self.request(self.messages, round_number, last_turn=last_turn)
            reply = await self.ask(request)
            await self._add_reply(reply, request)
            if not reply["calls"]:
                break
        self._turns += 1

    def request(self, messages: list[MessageFields], round_number: int = 0, *, last_turn: bool) -> RespondRequest:
        name = f"{self._settings.seed}/{self._sample.seed_name}/{self._turns}"
        if round_number:
            name += f".{round_number}"
        return RespondRequest(
            op="respond",
            dialogue=self._id,
            messages=messages,
            tools=tool_calls.offered(self._sample.tools),
            last_turn=last_turn,
            seed=int.from_bytes(hashlib.sha256(name.encode()).digest()[:4]),
            limit_s=self._settings.timeout_s,
            audio_file=self.stager.new_path(".chunks"),
        )

    def cut_reply(self, heard_s: float) -> None:
        """Leave the last reply with only as much audio as the user heard. Its text stays whole."""
        if (
            self.messages[-1]["role"] == "assistant"
            and not self.calls
            and heard_s < (clip := self.sounds[0][0]).duration_s
        ):
            heard = Clip(clip.frames[: max(1, round(heard_s * clip.rate))], clip.rate)
            self.messages[-1]["parts"][:1] = [self.stager.stage_clip(heard)]

    def forget(self) -> None:
        """Have the next turn be the first that the model knows of."""
        self.messages = []

    async def _add_reply(self, reply: ReplyFields, request: RespondRequest) -> None:
        """Add a round to the turn, and the messages that the model needs if it is to be asked again."""
        text, clip = reply["text"] and storable(reply["text"]), None
        if reply["chunks"] and self._spoken:
            clip = await asyncio.to_thread(self._add_audio, reply, Path(request["audio_file"]))
        if text is not None:
            self._add_text(text)
        self._total_s += reply["total_s"]
        self._cut_by = reply.get("cut_by", self._cut_by)
        if request["last_turn"] and not reply["calls"]:
            return
        said = MessageFields(role="assistant", parts=[])
        if clip is not None:
            said["parts"].append(await asyncio.to_thread(self.stager.stage_clip, clip))
        if text is not None:
            said["parts"].append(self.stager.stage(Input("text", text)))
        self.messages.append(said)
        for number, raw in enumerate(reply["calls"]):
            self.calls.append(call := replace(tool_calls.answer(raw, self._sample.tools), parallel=number > 0))
            call_id = storable(raw["id"]) or f"call_{len(self.messages)}"
            made = {"id": call_id, "name": call.name, "arguments": call.arguments}
            said.setdefault("calls", []).append(made)
            result = self.stager.stage(Input("text", json.dumps(call.result, ensure_ascii=False)))
            self.messages.append({"role": "tool", "parts": [result], "calls": [made]})

    async def end_turn(self, path: Path) -> Utterance:
        """All that the model said and called in this turn, with its audio as a WAV file at `path`."""
        if not self.sounds:
            return Utterance(self.text, total_s=self._total_s, tool_calls=tuple(self.calls), cut_by=self._cut_by)
        return await asyncio.to_thread(self._store, path)

    def _add_text(self, text: str) -> None:
        before = self.text or ""
        self.text = before + " " * bool(before[-1:].strip() and text[:1].strip()) + text
        if len(self.text) > MAX_REPLY_CHARS:
            raise ModelFailed(f"the reply's text is over the limit of {MAX_REPLY_CHARS:,} characters")

    def _add_audio(self, reply: ReplyFields, file: Path) -> Clip:
        self.sounds.append(decode_chunks(reply["chunks"], file, self._total_s))
        if sum(clip.duration_s for clip, _ in self.sounds) > MAX_AUDIO_S:
            raise ModelFailed(f"the reply's audio is over the limit of {MAX_AUDIO_S:,} s")
        return self.sounds[-1][0]

    def _store(self, path: Path) -> Utterance:
        clip, first_audio_s = assemble(self.sounds)
        clip.save(path)
        calls = tuple(self.calls)
        return Utterance(
            self.text, str(path), clip.duration_s, first_audio_s, self._total_s, tool_calls=calls, cut_by=self._cut_by
        )
