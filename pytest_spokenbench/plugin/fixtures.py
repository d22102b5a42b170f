"""The four fixtures: `sample`, `model`, and the scorers `correctness` and `speech`."""

import hashlib
import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from pytest_spokenbench.core.samples import Dataset, Input, Sample, Turn, language_code
from pytest_spokenbench.plugin.recording import RECORDER, Draft

_OWN_MODES = ("qa", "wer", "semi-open", "open")


class Answer:
    """What `model.respond` returns. For a dialogue, the attributes are those of its last turn."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        last = draft.fields["turns"][-1]
        self.text: str | None = last.get("text")
        self.duration_s: float | None = last.get("duration_s")
        self.first_audio_s: float | None = last.get("first_audio_s")
        self.total_s: float | None = last.get("total_s")

    @property
    def audio(self) -> Path | None:
        return self._draft.media(self._draft.fields["turns"][-1].get("audio"))

    @property
    def transcript(self) -> str:
        """What the model was heard to say."""
        __tracebackhide__ = True
        if self._draft.fields["transcript"] is None:
            self._draft.take("transcribe")
        return str(self._draft.fields["turns"][-1].get("transcript") or "")

    def __repr__(self) -> str:
        return f"<reply text={self.text!r} transcript={self._draft.fields['transcript']!r}>"


class Model:
    def __init__(self, item: pytest.Item) -> None:
        self._item = item
        self._calls = itertools.count(1)

    def respond(self, *turns: "Sample | str | os.PathLike[str]", language: str | None = None) -> Answer:
        """The reply to a benchmark's sample, or to your own recordings: one file for each turn of a dialogue."""
        __tracebackhide__ = True
        recorder = self._item.config.stash[RECORDER]
        if len(turns) == 1 and isinstance(turns[0], Sample):
            draft = Draft(recorder, self._item, turns[0], own=False)
        else:
            draft = Draft(recorder, self._item, self._own_sample(turns, language), own=True)
        draft.take("respond")
        return Answer(draft)

    def _own_sample(self, turns: Sequence[object], language: str | None) -> Sample:
        __tracebackhide__ = True
        files = [self._find(Path(turn)) for turn in turns if isinstance(turn, str | os.PathLike)]
        if not files or len(files) < len(turns):
            raise TypeError("model.respond takes the `sample` fixture, or the path of a recording for each turn")
        if language is not None and language_code(language) is None:
            raise ValueError(f"{language!r} is not a language code, such as 'en' or 'zh'")
        # Own recordings are scored by URO-Bench's rules. The id is the same in every run, and so is the seed.
        dataset = Dataset("uro/own", "open", language_code(language or "") or "", source="custom")
        digest = hashlib.sha256(self._item.nodeid.encode(errors="replace")).hexdigest()[:8]
        name = f"own/{getattr(self._item, 'originalname', 'test')}-{digest}-{next(self._calls)}"
        return Sample(name, dataset, tuple(Turn((Input("audio", str(file)),)) for file in files))

    def _find(self, path: Path) -> Path:
        __tracebackhide__ = True
        for candidate in (self._item.path.parent / path, path.expanduser().absolute()):
            if candidate.is_file():
                return candidate
        raise FileNotFoundError(f"{path}: no such recording beside {self._item.path.name} or in {Path.cwd()}")


class Correctness:
    def score(
        self,
        reply: Answer,
        reference: str | float | Sequence[str] | None = None,
        *,
        question: str = "",
        mode: str | None = None,
    ) -> float:
        """0 to 100, for what the reply said. The other arguments are for your own recordings."""
        __tracebackhide__ = True
        draft = reply._draft
        if draft.own:
            draft.sample = _with_expectation(draft.sample, reference, question, mode)
            draft.fields["turns"][-1].update(question=question, references=list(draft.sample.references))
        elif reference is not None or question or mode:
            raise TypeError("a benchmark's sample has its own reference, question and mode")
        draft.take("correctness")
        return float(draft.fields["score"])


class SpeechQuality(NamedTuple):
    mos: float | None
    """Predicted mean opinion score, 1 to 5."""
    error_rate: float | None
    """Percent of the model's own text that its speech got wrong."""


class Speech:
    def score(self, reply: Answer) -> SpeechQuality:
        __tracebackhide__ = True
        reply._draft.take("speech")
        metrics = reply._draft.fields.get("metrics", {})
        return SpeechQuality(metrics.get("mos"), metrics.get("error_rate"))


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
def model(request: pytest.FixtureRequest) -> Model:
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
