"""Puts samples to a live model, turn by turn, and decides whose fault it is when no reply comes."""

import asyncio
import hashlib
import itertools
import weakref
from pathlib import Path

import msgspec

from pytest_spokenbench.audio import AudioError
from pytest_spokenbench.core.errors import ModelFailed, Skipped, SpokenbenchError, StopRun, Unscored
from pytest_spokenbench.core.samples import Input, Response, Sample, Utterance
from pytest_spokenbench.core.settings import ModelSettings
from pytest_spokenbench.files.paths import write_atomically
from pytest_spokenbench.files.text import storable
from pytest_spokenbench.models.capabilities import ModelCapabilities
from pytest_spokenbench.models.lookup import Adapter
from pytest_spokenbench.runtime.chunks import Chunk, assemble
from pytest_spokenbench.runtime.placement import NoRoom, Placement
from pytest_spokenbench.runtime.processes import Json, Process, ProcessDied
from pytest_spokenbench.runtime.replicas import Replicas
from pytest_spokenbench.runtime.responder import AudioPath
from pytest_spokenbench.runtime.staging import Stager, with_media

_GRACE_S = 0.1
_NOT_THE_MODEL: dict[str, type[SpokenbenchError]] = {error.__name__: error for error in (Unscored, Skipped, StopRun)}


class _TimedOut(ModelFailed):
    pass


class LiveModel:
    def __init__(self, settings: ModelSettings, adapter: Adapter, placement: Placement, scratch: Path) -> None:
        self._settings = settings
        self._scratch = scratch
        self._replicas = Replicas(settings, adapter, placement)
        self._declared = ModelCapabilities()
        self._stager = Stager(scratch, self._declared)
        self._started: asyncio.Future[None] | None = None
        self._dialogues = itertools.count()
        self._hung: weakref.WeakSet[Process] = weakref.WeakSet()
        self.spoken = True
        self.capacity = 1

    @property
    def downmixes(self) -> bool:
        return self._declared.input_channels == 1

    async def start(self) -> None:
        if self._started is None:
            self._started = asyncio.ensure_future(self._load())
        await (self._started if self._started.done() else asyncio.shield(self._started))

    async def require_fit(self, sample: Sample) -> None:
        await self.start()
        self._declared.require_fit(sample)

    async def respond(self, sample: Sample, audio_path: AudioPath, log: list[str]) -> Response:
        made: list[str] = []
        try:
            questions = await with_media(sample, lambda: self._stage(sample, made))
            alone = killed_before = False
            while True:
                async with self._replicas.lease(alone=alone) as replica:
                    try:
                        process = await replica.running()
                        return await self._converse(process, sample, questions, audio_path, made, log)
                    except NoRoom:
                        if not self._replicas.do_without(replica):
                            raise
                    except _TimedOut:
                        # It may have been held up by another sample in its batch or on its event loop.
                        if alone or self._replicas.slots == 1:
                            raise
                        alone = True
                    except ProcessDied as death:
                        log.append(process.printed())
                        if death.lost or process in self._hung:
                            continue
                        # With several samples in flight, each is tried alone to find the one that did it.
                        # A kill from outside is no sample's doing, unless it comes again.
                        suspect = alone or self._replicas.slots == 1
                        if suspect and (killed_before or not death.from_outside):
                            raise ModelFailed(f"the model's process {death}") from None
                        alone, killed_before = True, suspect
        finally:
            for path in made:
                Path(path).unlink(missing_ok=True)

    def activity(self) -> str:
        return self._replicas.activity()

    async def close(self) -> None:
        await self._replicas.close()

    async def _load(self) -> None:
        self._declared = await self._replicas.load()
        self._stager = Stager(self._scratch, self._declared)
        self.spoken = not self._declared.text_only
        self.capacity = self._replicas.capacity

    def _stage(self, sample: Sample, made: list[str]) -> list[Json]:
        return [
            {"role": "user", "parts": [self._stager.stage(part, made) for part in turn.inputs]} for turn in sample.turns
        ]

    async def _converse(
        self, process: Process, sample: Sample, questions: list[Json], path: AudioPath, made: list[str], log: list[str]
    ) -> Response:
        dialogue = next(self._dialogues)
        messages: list[Json] = []
        turns: list[Utterance] = []
        for number, question in enumerate(questions):
            if turns:
                messages.append(await asyncio.to_thread(self._own_message, turns[-1], made))
            messages.append(question)
            request = {
                "op": "respond",
                "dialogue": dialogue,
                "messages": messages,
                "last": number == len(questions) - 1,
                "seed": turn_seed(self._settings.seed, sample.id, number),
                "limit_s": self._settings.timeout_s,
                "spool": self._stager.new_path(".spool"),
            }
            answer = await self._ask(process, request, log)
            text = answer["text"] and storable(answer["text"])
            if answer["chunks"]:
                made.append(str(request["spool"]))
            if answer["chunks"] and self.spoken:
                turns.append(await asyncio.to_thread(_spoken, text, answer, made[-1], path(number)))
            else:
                turns.append(Utterance(text=text, total_s=answer["total_s"]))
        return Response(tuple(turns), self.spoken)

    async def _ask(self, process: Process, request: Json, log: list[str]) -> Json:
        limit_s = self._settings.timeout_s
        loop = asyncio.get_running_loop()
        try:
            async with asyncio.timeout(None) as timeout:
                # If this loop was held up, as by an import, an answer that came in time may still be unread.
                timer = loop.call_later(limit_s, lambda: timeout.reschedule(loop.time() + _GRACE_S))
                try:
                    answer = await process.call(request)
                finally:
                    timer.cancel()
        except TimeoutError:
            self._hung.add(process)
            await process.kill(hung=True)
            log.append(process.printed())
            raise _TimedOut(f"the model gave no reply in {limit_s:g} s (--timeout-per-reply)") from None
        log += [process.printed(), answer.get("printed", ""), answer.get("traceback", "")]
        if answer.get("error") == "Raised":
            if "CUDA" in answer["message"] and "out of memory" not in answer["message"]:
                # After most CUDA errors every later call fails too, so only a new process is fair to the next sample.
                self._hung.add(process)
                await process.kill()
            raise ModelFailed(f"the model raised {answer['message']}")
        if "error" in answer:
            raise _NOT_THE_MODEL.get(answer["error"], ModelFailed)(answer["message"])
        return answer

    def _own_message(self, said: Utterance, made: list[str]) -> Json:
        parts = [Input("audio", said.audio)] if said.audio else []
        parts += [Input("text", said.text)] if said.text is not None else []
        return {"role": "assistant", "parts": [self._stager.stage(part, made, remember=False) for part in parts]}


def turn_seed(seed: int, sample_id: str, turn: int) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed}/{sample_id}/{turn}".encode()).digest()[:4])


def _spoken(text: str | None, answer: Json, spool: str, path: Path) -> Utterance:
    try:
        clip, first_audio_s = assemble(msgspec.convert(answer["chunks"], list[Chunk]), Path(spool).read_bytes())
    except AudioError as error:
        raise ModelFailed(f"the reply's audio is unusable: {error}") from error
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, clip.wav())
    return Utterance(text, str(path), clip.duration_s, first_audio_s, answer["total_s"])
