"""How a reply is scored in each of URO-Bench's modes, and with which models the paper did it."""

import tomllib
from pathlib import Path

from pytest_spokenbench.benchmarks.context import Score, ScoringContext
from pytest_spokenbench.core.errors import Skipped
from pytest_spokenbench.core.records import Signature
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Dataset
from pytest_spokenbench.core.settings import MeasureSettings, Preset
from pytest_spokenbench.judges.rubrics import CORRECTNESS, Rubric
from pytest_spokenbench.measure.emotion import emotion_of
from pytest_spokenbench.text import normalise
from pytest_spokenbench.text.error_rate import error_rate

PAPER = Preset(
    MeasureSettings(
        asr="openai/whisper-large-v3",
        asr_by_language={"zh": "funasr:paraformer-zh"},
        literal=True,
        mos="utmos",
        emotion="funasr:emotion2vec_plus_large",
        votes=3,
    ),
    needs_llm_judge=True,
    note="Still unlike the papers: the judge is {judge} with our own rubrics (URO-Bench: gpt-4o-mini; MTalk-Bench: "
    "judges that hear); Whisper is quantised, is told the language unless it clearly hears another, hears past 30 s "
    "and skips silence; code-switched replies all go to Whisper; a failed judge call is left out, not counted as 0.",
)
_FOLDER = Path(__file__).with_name("rubrics")
RUBRICS = {"qa": CORRECTNESS} | {
    mode: Rubric.from_file(_FOLDER / f"{mode}.txt", fields=tuple(row.get("fields", ())), local_check=row.get("check"))
    for mode, row in tomllib.loads(_FOLDER.with_suffix(".toml").read_text("utf-8")).items()
}
"""By mode. The two other modes, `wer` and `ge`, are scored by a formula."""
VERSIONS = {"wer": "wer/2", "ge": "ge/2"}
"""Of those formulas."""
LITERAL_VERSIONS = {"wer": "wer/1", "ge": "ge/1"}
"""Of the paper's formulas, which compare Chinese by its characters."""
_WORST_REPETITION = 0.5


async def signature(dataset: Dataset, context: ScoringContext, *, spoken: bool) -> Signature:
    mode = dataset.mode
    if mode in ("ge", "srt") and not spoken:
        raise Skipped("scores how a reply sounds, and the model is text-only")
    parts = {"normaliser": normalise.signature(dataset.language or None)}
    if mode in RUBRICS:
        return parts | await context.judges.signature(RUBRICS[mode], hears=mode == "srt")
    emotion = {"emotion": await context.model_name("emotion")} if mode == "ge" else {}
    return parts | {"rubric": (LITERAL_VERSIONS if context.literal else VERSIONS)[mode]} | emotion


async def score(response: Response, context: ScoringContext) -> Score:
    mode = response.sample.dataset.mode
    if mode in RUBRICS:
        return await context.grade(response, RUBRICS[mode], hears=mode == "srt")
    if mode != "wer":
        return await _emotion(response, context)
    if (errors := _error_rate(response, context)) > _WORST_REPETITION:
        return Score(0.0, f"an error rate of {errors:.0%} against the reference is over the limit of 50%")
    return Score(100 * (1 - errors), f"an error rate of {errors:.1%} against the reference")


def _error_rate(response: Response, context: ScoringContext) -> float:
    """The error rate against the nearest reference. URO-Bench divides by the reply's length, not the reference's."""
    sample, transcript = response.sample, response.transcript
    language = sample.dataset.language or None
    return min(
        error_rate(reference, transcript, language, per="hypothesis", literal=context.literal)
        for reference in sample.references
    )


async def _emotion(response: Response, context: ScoringContext) -> Score:
    if response.audio is None:
        return Score(0.0, "the last reply has no audio", flags=("no_audio",))
    asked = response.sample.details["emotion"]
    probabilities = await context.emotions(response.audio)
    if (label := emotion_of(asked)) not in probabilities:
        raise Skipped(f"the emotion model knows {', '.join(probabilities)}, not {asked}: pass another --emotion=ID")
    chance, errors = probabilities[str(label)], min(1.0, _error_rate(response, context))
    return Score(100 * chance * (1 - errors), f"sounds {asked} with probability {chance:.2f}; error rate {errors:.1%}")
