"""Cases with a pause, an interruption or a backchannel."""

import asyncio
import re
from contextlib import closing
from itertools import pairwise

import pytest
from msgspec.structs import replace

from pytest_spokenbench import InputError
from pytest_spokenbench.benchmarks.context import ScoringContext
from pytest_spokenbench.benchmarks.suite import Suites
from pytest_spokenbench.core.responses import Response
from pytest_spokenbench.core.samples import Cue, Variant
from pytest_spokenbench.core.settings import MeasureSettings, ModelSettings, Settings
from pytest_spokenbench.engine.plan import Plan
from pytest_spokenbench.session.plan import write_plan
from tests.benchmarks.duplex.test_timing import conversation
from tests.benchmarks.suite.conftest import Scripted
from tests.support.live import TALKERS, speech_file
from tests.support.project import SCRIPTED

SUITE = """
cases:
  - id: hesitates
    say: [I would like to move my appointment to, pause: 0.9s, next Tuesday.]
  - id: cuts-in
    say:
      - Tell me about your opening hours.
      - {interrupt: "Sorry, wait, I only need Saturday.", after: 1.5}
  - id: nods
    say: [Tell me about your opening hours., backchannel: Right.]
"""


def test_the_entries_become_the_cues_of_one_conversation(load):
    samples = load(SUITE)

    assert [(each.script.task, each.script.cues[1]) for each in samples] == [
        ("pause", Cue(0.9)),
        ("interruption", Cue(1.5, after_reply=True)),
        ("user_backchannel", Cue(1.0, after_reply=True)),
    ]
    assert samples[0].question == "I would like to move my appointment to … next Tuesday."
    assert samples[0].dataset.live


def test_a_caller_may_still_say_such_words(load):
    (sample,) = load('cases: [{id: a, say: [Pause the music., Pause 2 of my orders., "pause 2"], must_say: done}]')
    assert (len(sample.turns), sample.script) == (3, None)


@pytest.mark.parametrize(
    ("say", "message"),
    [
        ("[pause: 1, Hello.]", "must follow something that the caller says"),
        ("[Hello., pause: 1]", "ends with a `pause`"),
        ("[Hello., pause: soon, Again.]", "Give seconds from 0.1 to 10"),
        ("[Hello., pause: 500, Again.]", "Give seconds from 0.1 to 10"),
        ("[Hello., Again., interrupt: Stop.]", "has one question"),
        ("[Hello., interrupt: Stop., Again.]", "nothing may follow"),
        *(
            (f"[Hello., {each}, Again.]", "would be read aloud")
            for each in ("pause:1.2", "pause 1.2", "Pause = 2s", "interrupt:Stop it", "calls/hours.WAV")
        ),
        ("[Hello., Pause: 1, Again.]", "Did you mean `pause`?"),
        ("{audio:a.wav}", "Did you mean `audio`?"),
        ("[Hello., interupt: Stop.]", "Did you mean `interrupt`?"),
        ("[Hello., {interrupt: Stop., afterr: 2}]", "Did you mean `after`?"),
        ("[Hello., {interrupt: Stop., backchannel: Yes.}]", "no key `backchannel`"),
    ],
)
def test_a_mistake_is_refused_with_its_line(load, say, message):
    with pytest.raises(InputError, match=rf"support\.yaml:3: .*{re.escape(message)}"):
        load(f"cases:\n  - id: a\n    say: {say}")


@pytest.mark.parametrize(
    ("checks", "model", "said", "reason"),
    [
        ("answer: five pm", [(6, 7.4), (9.5, 12)], ("At nine am.", "At five pm."), "Passed 2 of 2"),
        ("answer: five pm", [(6, 7.4), (9.5, 12)], ("At five pm.", "At nine am."), "Broke answer"),
        ("must_say: five", [(6, 15)], ("At five", "pm."), "Broke timing (talked on"),
        ("never_say: five", [(6, 7.4), (9.5, 12)], ("At five", "At nine."), "Broke never_say"),
        ("never_say: five", [(6, 7.4), (9.5, 69)], ("Well.", "And so on"), "Broke replies (still speaking after 60 s"),
        ("within: 1.5", [(6, 7.4), (9.5, 12)], ("Well.", "At five."), "Passed 2 of 2"),
        ("within: 0.1", [(6, 7.4), (9.5, 12)], ("Well.", "At five."), "Broke within (took"),
        ("must_say: so on", [(6, 7.4), (9.5, 69)], ("Well.", "And so on"), "Passed 2 of 2"),
    ],
)
def test_the_checks_read_the_right_part_of_an_interrupted_reply(load, checks, model, said, reason):
    (sample,) = load(f'cases: [{{id: a, say: [Your hours please., interrupt: "When do you close?"], {checks}}}]')
    (reply,) = conversation("interruption", model, *said, recorded_s=69).turns
    response = Response(sample, (replace(reply, transcript=" ".join(said)),), True)
    score = asyncio.run(Suites().score(response, ScoringContext(MeasureSettings(), None, Scripted(0))))
    assert score.broken.get("timing", "demand") == "demand"
    assert (score.value, score.reason[: len(reason)]) == (100 * reason.startswith("Passed"), reason)


@pytest.mark.models
def test_a_run_speaks_the_cases_and_scores_their_timing(project):
    """The model ignores interruptions, and is right otherwise."""
    project.write("support.yaml", SUITE)
    model = (f"--model={TALKERS}", f"--model-option=speech={speech_file(project.path)}", "--model-option=manner=deaf")

    run = project.run(*model, "--duplex-clock=steps", "--data=support.yaml", *SCRIPTED, path="bench/test_suite.py").ok(
        1
    )

    assert run.scores == {"suite/support/hesitates": 100, "suite/support/cuts-in": 0, "suite/support/nods": 100}
    line = run.records["suite/support/hesitates"]["turns"][0]["timeline"]
    assert max(b[0] - a[1] for a, b in pairwise(line["question"])) == pytest.approx(0.9, abs=0.1)
    interrupted = run.records["suite/support/cuts-in"]
    line = interrupted["turns"][0]["timeline"]
    assert line["overlap"][0] - line["model"][0][0] == pytest.approx(1.5, abs=0.15)
    assert (interrupted["cause"], interrupted["metrics"]["stop_latency"] > 1) == ("bad_timing", True)


def test_a_live_case_is_left_out_of_a_suites_conditions(load, tmp_path):
    samples = load(f"{SUITE}  - {{id: plain, say: Hello., must_say: hello}}")

    ways = {"": Variant(), "phone": Variant(condition="phone")}
    write_plan(tmp_path, samples, Settings(model=ModelSettings(spec="")), lambda *_: ways)

    with closing(Plan(tmp_path)) as plan:
        clean, phone = plan.listings
    assert (len(clean.entries), [entry.id for entry in phone.entries]) == (4, ["suite/support/plain@phone"])
