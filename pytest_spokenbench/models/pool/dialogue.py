"""Keeps the messages of a dialogue in progress, and joins the rounds of a turn into one reply."""

import asyncio
import hashlib
import itertools
import json
import shutil
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

from msgspec.structs import replace

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.core.errors import ModelFailed
from pytest_spokenbench.core.responses import ToolCall, Utterance
from pytest_spokenbench.core.samples import Input, Sample
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.files.limits import MAX_AUDIO_S, MAX_REPLY_CHARS
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.host.messages import MessageFields, PartFields, RawCall, ReplyFields, RespondRequest
from pytest_spokenbench.models.pool import tool_calls
from pytest_spokenbench.models.pool.chunks import Arrivals, assemble, decode_chunks
from pytest_spokenbench.models.pool.redacting import without_keys
from pytest_spokenbench.models.pool.staging import Stager

Ask = Callable[[RespondRequest], Awaitable[ReplyFields]]
RunTool = Callable[[ToolCall], Awaitable[Any]]
"""Really runs a tool, and gives its result as a JSON value."""
AudioPath = Callable[[int], Path]
"""Where the reply to the turn with this number is stored."""
Attempt = Callable[["Dialogue", AudioPath], Awaitable[list[Utterance]]]
_IDS = itertools.count()


class Conductor(Protocol):
    """Takes charge of a dialogue whose turns or tools' results are not known beforehand."""

    alone: bool
    """Whether it needs a replica to itself."""

    async def hold(self, talk: "Dialogue", audio_path: AudioPath, as_written: Attempt) -> list[Utterance]:
        """Gets the replies. `as_written` would ask the sample's own turns. A retry calls it again."""


class Dialogue:
    """One attempt at a sample. A round is one call of the model, and a turn has a further one after any tool calls.

    A turn's clock runs only while the model works, as if each tool answered at once.
    """

    def __init__(
        self,
        sample: Sample,
        settings: ModelSettings,
        ask: Ask,
        stager: Stager,
        model: ModelCapabilities,
        end: Callable[[int], Awaitable[None]],
    ) -> None:
        """`end` has the host let go of the dialogue with that id."""
        self.messages: list[MessageFields] = []
        self.replies: list[Utterance] = []
        """Those that whoever asks has kept so far. They outlive a failure in a later turn."""
        self.functions: Mapping[str, RunTool] = {}
        """The tools that really run, by name. The others have canned results."""
        self.greeting: Utterance | None = None
        self.hung_up = False
        self.has_company = False
        """Whether other dialogues may share its replica. If they hold it up, it can be tried again alone."""
        self.ask = ask
        self.stager = stager
        self.model = model
        self._id = next(_IDS)
        self._turns = 0
        self._sample = sample
        self._settings = settings
        self._end = end
        self._owes_greeting = model.speaks_first
        self._is_open = False
        """Whether the host expects another turn."""

    async def greet(self) -> Utterance | None:
        """What a model that speaks first says before the first turn, if anything. It is asked once."""
        if self._owes_greeting:
            self._owes_greeting = False
            await self._take_rounds("greeting", last_turn=False)
            said = await self._utterance(Path(self.stager.new_path(".wav")))
            self.greeting = None if said.is_empty and not said.tool_calls else said
        return self.greeting

    async def take_turn(self, question: list[PartFields], *, last_turn: bool) -> None:
        """Ask the model until it calls no more tools. Its reply is then in `text`, `sounds` and `calls`."""
        await self.greet()
        if self.hung_up:
            raise ModelFailed(f"the agent hung up before turn {self._turns + 1}")
        self.messages.append({"role": "user", "parts": question})
        await self._take_rounds(str(self._turns), last_turn=last_turn)
        self._turns += 1

    async def listen_on(self) -> None:
        """Keep silent on an open line, and add what the agent goes on to say to its reply."""
        await self._add_rounds(f"{self._turns - 1}.more", last_turn=False)

    async def end_turn(self, path: Path) -> Utterance:
        """All that the model said and called in this turn, with its audio as a WAV file at `path`."""
        reply = await self._utterance(path)
        return self.with_greeting(reply, path) if self._turns == 1 else reply

    def with_greeting(self, reply: Utterance, path: Path) -> Utterance:
        """The first reply with the greeting, whose audio goes beside `path`."""

        def kept(staged: str) -> str:
            path.parent.mkdir(parents=True, exist_ok=True)
            return str(shutil.copyfile(staged, path.with_suffix(".greeting.wav")))

        return replace(reply, greeting=self.greeting.with_audio(kept)) if self.greeting else reply

    async def end(self) -> None:
        """Hang up, unless the host already knows that the dialogue is over."""
        if self._is_open:
            self._is_open = False
            await self._end(self._id)

    async def _take_rounds(self, name: str, *, last_turn: bool) -> None:
        self.text: str | None = None
        self.sounds: list[tuple[Clip, Arrivals]] = []
        self.calls: list[ToolCall] = []
        self._total_s = 0.0
        self._cut_by: str | None = None
        await self._add_rounds(name, last_turn=last_turn)

    async def _add_rounds(self, name: str, *, last_turn: bool) -> None:
        self._is_open = True
        # The host ends a turn that has too many rounds.
        for round_number in itertools.count():
            request = self.request(
                self.messages, f"{name}.{round_number}" if round_number else name, last_turn=last_turn
            )
            reply = await self.ask(request)
            self.hung_up = reply.get("hung_up", False)
            self._is_open = bool(reply["calls"]) or not last_turn
            await self._add_reply(reply, request)
            if self.hung_up or not reply["calls"]:
                break

    def request(self, messages: list[MessageFields], round_name: str = "0", *, last_turn: bool) -> RespondRequest:
        name = f"{self._settings.seed}/{self._sample.seed_name}/{round_name}"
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
        if reply["chunks"] and not self.model.text_only:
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
            self.calls.append(call := replace(await self._answer(raw), parallel=number > 0))
            call_id = storable(raw["id"]) or f"call_{len(self.messages)}"
            made = {"id": call_id, "name": call.name, "arguments": call.arguments}
            said.setdefault("calls", []).append(made)
            result = self.stager.stage(Input("text", json.dumps(call.result, ensure_ascii=False)))
            self.messages.append({"role": "tool", "parts": [result], "calls": [made]})

    async def _answer(self, raw: RawCall) -> ToolCall:
        call = tool_calls.answer(raw, self._sample.tools)
        if call.name in self.functions and not tool_calls.is_malformed(call):
            return replace(call, result=await self.functions[call.name](call))
        return call

    async def _utterance(self, path: Path) -> Utterance:
        """The turn's reply as it is stored. Within the dialogue, the model gets back what it wrote, keys and all."""
        reply = Utterance(
            self.text, total_s=self._total_s, tool_calls=tuple(self.calls), cut_by=self._cut_by, hung_up=self.hung_up
        )
        if self.sounds:
            reply = await asyncio.to_thread(self._with_sound, reply, path)
        return without_keys(reply, self._sample)

    def _add_text(self, text: str) -> None:
        before = self.text or ""
        self.text = f"{before} {text}" if before[-1:].strip() and text[:1].strip() else before + text
        if len(self.text) > MAX_REPLY_CHARS:
            raise ModelFailed(f"the reply's text is over the limit of {MAX_REPLY_CHARS:,} characters")

    def _add_audio(self, reply: ReplyFields, file: Path) -> Clip:
        self.sounds.append(decode_chunks(reply["chunks"], file, self._total_s))
        if sum(clip.duration_s for clip, _ in self.sounds) > MAX_AUDIO_S:
            raise ModelFailed(f"the reply's audio is over the limit of {MAX_AUDIO_S:,} s")
        return self.sounds[-1][0]

    def _with_sound(self, reply: Utterance, path: Path) -> Utterance:
        clip, first_audio_s = assemble(self.sounds)
        clip.save(path)
        return replace(reply, audio=str(path), duration_s=clip.duration_s, first_audio_s=first_audio_s)
