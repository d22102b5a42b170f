import asyncio
import re
from statistics import fmean

import pytest

from pytest_spokenbench.arena.battles import judge_pairs
from pytest_spokenbench.arena.pairs import open_arena
from pytest_spokenbench.arena.results import results_of
from pytest_spokenbench.benchmarks.mtalk.loader import load
from pytest_spokenbench.core.records import TurnRecord
from pytest_spokenbench.core.responses import Response, Utterance
from pytest_spokenbench.core.settings import MeasureSettings
from pytest_spokenbench.engine.measuring import open_context
from pytest_spokenbench.engine.scoring import Scorer
from tests.support.dialogues import write_dialogues
from tests.support.project import STARTER

ON_TOPIC = {
    "mtalk/semantic/2-101": (
        "Leave home at ten past eight to catch the train.",
        "With breakfast, go at five to eight.",
    ),
    "mtalk/paralinguistic/1-201": ("A cake needs flour, eggs and sugar.", "The oven gets hot, so ask a grown-up."),
    "mtalk/ambient/2-301": ("It is raining, so catch the bus.", "Keep out of the park while there is thunder."),
    "mtalk/ambient/3-301": ("Thursday suits both of you.", "Then meet on Thursday afternoon."),
}
MODELS = {
    "on-topic": lambda sample: ON_TOPIC[sample.id],
    "parrot": lambda sample: [re.sub(r"\(.*?\) ", "", turn.question) for turn in sample.turns],
    "silence": lambda sample: [""] * len(sample.turns),
}


@pytest.mark.models
@pytest.mark.slow
def test_on_topic_replies_beat_a_parrot_which_beats_silence(tmp_path):
    samples = [sample for sample in load(STARTER / "mtalk") if sample.id in ON_TOPIC]

    async def record(sample, said, context):
        found = await Scorer(context, ()).score(
            Response(sample, tuple(Utterance(s, transcript=s) for s in said), False)
        )
        assert found.flags == (("estimate",) if any(said) else ("silent",))
        turns = [TurnRecord(turn.question, transcript=words) for turn, words in zip(sample.turns, said, strict=True)]
        return {"score": found.value, "turns": tuple(turns), "details": found.details}

    async def whole():
        scores = {}
        async with open_context(MeasureSettings()) as context:
            for name, answer in MODELS.items():
                records = [await record(sample, answer(sample), context) for sample in samples]
                write_dialogues(tmp_path / name, records, spoken=False)
                scores[name] = fmean(each["score"] for each in records)
            arena = open_arena([str(tmp_path / name) for name in MODELS])
            judged = await judge_pairs(arena, arena.pairs, context.judges, lambda: None)
            return scores, results_of(arena, judged, [], seed=0)

    scores, results = asyncio.run(whole())
    assert scores["on-topic"] > scores["parrot"] > scores["silence"] == 0
    assert {name: standing.wins for name, standing in results.judge.runs.items()} == {
        "on-topic": 8,
        "parrot": 4,
        "silence": 0,
    }
    assert list(results.ratings) == list(MODELS)
    assert any(note.startswith("Local judge: an estimate") for note in results.notes)
