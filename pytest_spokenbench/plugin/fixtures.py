"""The four fixtures: `sample`, `model`, and the scorers `correctness` and `speech`."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, SupportsFloat

import msgspec
import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.metrics import define_metric, metric_value
from pytest_spokenbench.core.records import Record
from pytest_spokenbench.core.samples import Dataset, Input, Sample, Tool, Turn, language_code
from pytest_spokenbench.engine.rpc.messages import Attach, Respond, RunStep, Step
from pytest_spokenbench.plugin.collection import own_record, sample_id_of, variant_of
from pytest_spokenbench.plugin.recording import RECORDER, fail_on_metric_error

_OWN_MODES = ("qa", "wer", "semi-open", "open")


class ResponseHandle:
    """What `model.respond` returns: a test's view of a `Response` that lives in the engine.

    For a dialogue, the attributes are those of its last reply.
    """

    def __init__(self, item: pytest.Item, record: Record, sample: Sample, *, own_recordings: bool) -> None:
        __tracebackhide__ = True
        self.sample = sample
        self._item = item
        self._recorder = item.config.stash[RECORDER]
        self._own_recordings = own_recordings
        attempt = getattr(item, "execution_count", 1)  # pytest-rerunfailures counts the tries there.
        self._update = self._recorder.ask(item, Respond(record, sample if own_recordings else sample.id, attempt))
        last = self._update.record.turns[-1]
        self.text = last.text
        self.duration_s = last.duration_s
        self.first_audio_s = last.first_audio_s
        self.total_s = last.total_s
        self.tool_calls = last.tool_calls

    @property
    def audio(self) -> Path | None:
        """The reply's WAV file."""
        relative = self._update.record.turns[-1].audio
        return self._recorder.folder / relative if relative else None

    @property
    def transcript(self) -> str:
        """What the model was heard to say."""
        __tracebackhide__ = True
        return self._after("transcribe").turns[-1].transcript or ""

    def attach(
        self,
        name: str,
        value: SupportsFloat | None,
        *,
        unit: str = "",
        higher_is_better: bool | None = None,
        max_drop: float | None = None,
    ) -> None:
        """Adds a number of your own to this reply, as a metric. None says that it could not be measured.

        With `higher_is_better=None`, a change in either direction is a regression. `max_drop` is the worsening that the
        gate allows; without it the metric is shown but not gated.
        """
        __tracebackhide__ = True
        definition = define_metric(name, unit, higher_is_better, max_drop)
        request = Attach(self._update.record.id, name, definition, metric_value(name, value))
        self._update = self._recorder.ask(self._item, request)

    def __repr__(self) -> str:
        return f"<reply text={self.text!r} transcript={self._update.record.transcript!r}>"

    def _after(self, step: Step, sample: Sample | None = None) -> Record:
        """The record once that step is done. With `sample`, the step is taken again on it."""
        __tracebackhide__ = True
        if sample or not (self._update.stored or step in self._update.done):
            self._update = self._recorder.ask(self._item, RunStep(self._update.record.id, step, sample))
        return self._update.record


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
            return ResponseHandle(self._item, record, sample, own_recordings=False)
        files = [self._find(Path(turn)) for turn in turns if isinstance(turn, str | os.PathLike)]
        if not files or len(files) < len(turns):
            raise TypeError("model.respond takes the `sample` fixture, or the path of a recording for each turn")
        if language is not None and language_code(language) is None:
            raise ValueError(f"{language!r} is not a language code, such as 'en' or 'zh'")
        offered = _read_tools(tools)
        record = self._next_record()
        dataset = Dataset(
            record.dataset.partition("@")[0], "open", language_code(language or "") or "", source="custom"
        )
        questions = tuple(Turn((Input("audio", str(file)),)) for file in files)
        variant = replace(
            variant_of(self._item), original=record.first_id.removesuffix(record.dataset.removeprefix(dataset.key))
        )
        recordings = Sample(record.id, dataset, questions, tools=offered, variant=variant)
        return ResponseHandle(self._item, record, recordings, own_recordings=True)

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


def _read_tools(given: Sequence[Mapping[str, Any]]) -> tuple[Tool, ...]:
    __tracebackhide__ = True
    wanted = "`tools` must be a list of dicts with name, description, parameters and returns, as JSON values"
    try:
        tools = msgspec.json.decode(json.dumps(given, allow_nan=False), type=tuple[Tool, ...])
    except (TypeError, ValueError, msgspec.DecodeError) as error:
        raise TypeError(f"{wanted}: {error}") from None
    if unknown := [key for tool in given for key in tool if key not in Tool.__struct_fields__]:
        raise TypeError(f"{wanted}, and one has the key {unknown[0]!r}")
    if len({tool.name for tool in tools if tool.name}) < len(tools):
        raise ValueError("each of `tools` needs a name of its own")
    return tools


def _with_expectation(
    sample: Sample, reference: str | float | Sequence[str] | None, question: str, mode: str | None
) -> Sample:
    __tracebackhide__ = True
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
    """Is parametrized with each of `--conditions` and `--repeats`, in a test that has no `sample`."""


@pytest.fixture
def model(request: pytest.FixtureRequest, spokenbench_variant: None) -> Model:
    """The model that `--model` names. `model.respond(sample_or_path)` gives its reply."""
    return Model(request.node)


@pytest.fixture(scope="session")
def correctness() -> Correctness:
    """`correctness.score(reply)` transcribes a reply, judges it, and gives its score from 0 to 100."""
    return Correctness()


@pytest.fixture(scope="session")
def speech() -> Speech:
    """`speech.score(reply)` gives the predicted `mos`, and the `error_rate` against the model's own text."""
    return Speech()
