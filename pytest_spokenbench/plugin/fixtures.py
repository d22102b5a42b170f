"""The four fixtures: `sample`, `model`, and the scorers `correctness` and `speech`."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import CallPlan, Dataset, Input, Sample, Turn, language_code
from pytest_spokenbench.engine.rpc.messages import Respond
from pytest_spokenbench.plugin.calls import Call
from pytest_spokenbench.plugin.collection import own_record, sample_id_of, variant_of
from pytest_spokenbench.plugin.recording import RECORDER, attempt_of, fail_on_metric_error
from pytest_spokenbench.plugin.replies import ResponseHandle
from pytest_spokenbench.plugin.tools import Offered, Toolbox, read_tools

_OWN_MODES = ("qa", "wer", "semi-open", "open")


class Model:
    """The `model` fixture."""

    def __init__(self, item: pytest.Item) -> None:
        self._item = item
        self._sample_id = sample_id_of(item)
        self._replies = int(self._sample_id is not None)
        """How many have been numbered. The first number is kept for the test's sample, if it has one."""

    def respond(
        self,
        *turns: "Sample | str | os.PathLike[str]",
        language: str | None = None,
        tools: Sequence[Mapping[str, Any]] = (),
    ) -> ResponseHandle:
        """The reply to a benchmark's sample, or to your own recordings: one file for each turn of a dialogue.

        Each of `tools` has a `name`, and may have a `description`, `parameters` and what it `returns`.
        """
        __tracebackhide__ = True
        if len(turns) == 1 and isinstance(sample := turns[0], Sample):
            if tools:
                raise TypeError("a benchmark's sample has its own tools")
            collector = self._item.config.stash[RECORDER].collector
            record = collector.first_record(self._item) if sample.id == self._sample_id else self._next_record()
            return self._reply(record, sample, own_recordings=False)
        files = [self._find(Path(turn)) for turn in turns if isinstance(turn, str | os.PathLike)]
        if not files or len(files) < len(turns):
            raise TypeError("model.respond takes the `sample` fixture, or the path of a recording for each turn")
        if variant_of(self._item).voice:
            self._item.config.stash[RECORDER].leave_out(self._item, "a recording has only its own voice")
        offered = read_tools(tools)
        record, recordings = self._own_sample(language)
        questions = tuple(Turn((Input("audio", str(file)),)) for file in files)
        return self._reply(record, replace(recordings, turns=questions, tools=offered), own_recordings=True)

    def call(self, *, tools: Offered = (), language: str | None = None) -> Call:
        """A call in which the test takes one turn at a time: `with model.call() as call: reply = call.say("Hello.")`.

        Each of `tools` is a function, which really runs, or a dict with a canned result as for `respond`.
        """
        __tracebackhide__ = True
        toolbox = Toolbox(tools)
        record, sample = self._own_sample(language)
        return Call(self._item, record, replace(sample, tools=toolbox.tools, call=CallPlan()), toolbox, self._find)

    def _own_sample(self, language: str | None) -> tuple[Record, Sample]:
        """The record and the sample, as yet with no turns, of the test's next reply or call."""
        __tracebackhide__ = True
        if language is not None and language_code(language) is None:
            raise ValueError(f"{language!r} is not a language code, such as 'en' or 'zh'")
        record = self._next_record()
        dataset = Dataset(
            record.dataset.partition("@")[0], "open", language_code(language or "") or "", source="custom"
        )
        variant = replace(
            variant_of(self._item), original=record.first_id.removesuffix(record.dataset.removeprefix(dataset.key))
        )
        return record, Sample(record.id, dataset, (), variant=variant)

    def _reply(self, record: Record, sample: Sample, *, own_recordings: bool) -> ResponseHandle:
        __tracebackhide__ = True
        recorder = self._item.config.stash[RECORDER]
        recorder.require_no_open_call()
        ask = partial(recorder.ask, self._item)
        update = ask(Respond(record, sample if own_recordings else sample.id, attempt_of(self._item)))
        return ResponseHandle(sample, update, ask, recorder, own_recordings=own_recordings)

    def _next_record(self) -> Record:
        self._replies += 1
        return own_record(self._item, self._replies)

    def _find(self, path: Path) -> Path:
        __tracebackhide__ = True
        for candidate in (self._item.path.parent / path, path.expanduser().absolute()):
            if candidate.is_file():
                return candidate
        raise FileNotFoundError(f"{path}: no such recording beside {self._item.path.name} or in {Path.cwd()}")


class Correctness:
    """The `correctness` fixture."""

    def score(
        self,
        reply: ResponseHandle,
        reference: str | float | Sequence[str] | None = None,
        *,
        question: str = "",
        mode: str | None = None,
    ) -> float:
        """0 to 100, for what the reply said. The other arguments are for your own recordings."""
        __tracebackhide__ = True
        if reply._own_recordings:
            reply.sample = _with_expectation(reply.sample, reference, question, mode)
        elif reference is not None or question or mode:
            raise TypeError("a benchmark's sample has its own reference, question and mode")
        score = reply._after("correctness", reply.sample if reply._own_recordings else None).score
        assert score is not None
        return score


class SpeechQuality(NamedTuple):
    """What `speech.score` returns. Either is None where it cannot be measured."""

    mos: float | None
    """Predicted mean opinion score, 1 to 5."""
    error_rate: float | None
    """Percent of the model's own text that its speech got wrong."""


class Speech:
    """The `speech` fixture."""

    def score(self, reply: ResponseHandle) -> SpeechQuality:
        __tracebackhide__ = True
        record = reply._after("speech")
        fail_on_metric_error(record, *SpeechQuality._fields)
        return SpeechQuality(*map(record.metrics.get, SpeechQuality._fields))


def _with_expectation(
    sample: Sample, reference: str | float | Sequence[str] | None, question: str, mode: str | None
) -> Sample:
    __tracebackhide__ = True
    question = question or (sample.question if sample.call else "")
    given = [] if reference is None else [reference] if isinstance(reference, str | int | float) else reference
    references = tuple(str(each) for each in given)
    mode = mode or ("qa" if references else "open")
    if mode not in _OWN_MODES:
        raise ValueError(f"there is no mode {mode!r} for your own recordings; choose from {', '.join(_OWN_MODES)}")
    if mode != "open" and not references:
        raise TypeError(f"mode {mode!r} needs a reference: correctness.score(reply, 'the right answer')")
    if mode in ("open", "semi-open") and not question:
        raise TypeError(f"in mode {mode!r} the judge needs question='what the recording says'")
    last = replace(sample.turns[-1], question=question, references=references)
    return replace(sample, dataset=replace(sample.dataset, mode=mode), turns=(*sample.turns[:-1], last))


@pytest.fixture
def sample(request: pytest.FixtureRequest) -> Sample:
    """One sample of the benchmark that `@pytest.mark.samples` names: its `id`, `question` and `references`."""
    if not hasattr(request, "param"):
        pytest.fail("the `sample` fixture needs a marker such as @pytest.mark.samples('uro')", pytrace=False)
    return request.config.stash[RECORDER].collector.plan.sample(request.param)


@pytest.fixture
def spokenbench_variant() -> None:
    """Is parametrized with each of `--voices`, `--conditions` and `--repeats`, in a test that has no `sample`."""


@pytest.fixture
def model(request: pytest.FixtureRequest, spokenbench_variant: None) -> Model:
    """The model that `--model` names. `model.respond(sample_or_path)` gives its reply, and `model.call()` a call."""
    return Model(request.node)


@pytest.fixture(scope="session")
def correctness() -> Correctness:
    """`correctness.score(reply)` transcribes a reply, judges it, and gives its score from 0 to 100."""
    return Correctness()


@pytest.fixture(scope="session")
def speech() -> Speech:
    """`speech.score(reply)` gives the predicted `mos`, and the `error_rate` against the model's own text."""
    return Speech()
