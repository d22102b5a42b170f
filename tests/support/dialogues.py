"""MTalk-Bench data, and runs on it, made from given words."""

import pyarrow
import pyarrow.parquet
from msgspec.structs import replace

from pytest_spokenbench.audio import Clip
from pytest_spokenbench.benchmarks.mtalk.catalogue import dimension_named
from pytest_spokenbench.core.records import InputRecord, TurnRecord
from pytest_spokenbench.runs.folder import MANIFEST, write_stored
from tests.support.project import tone
from tests.support.runs import SIGNATURE, write_run

RATE = 24_000
GENERAL = "Mark it.\ncriteria_s_1: Is fluent.\ncriteria_m_1: Is true.\n### Scoring Instructions\ncriteria_m_2: Unlisted"
SPECIFIC = "- criteria_d_1: Names the day.\n- criteria_d_2: Is brief.\n- criteria_d_3: Is kind."


def wav(seconds, hertz=440, gain=1.0, rate=RATE):
    return Clip(gain * tone(seconds, rate, hertz)[:, None], rate).wav()


def rows(number="1-1", kind="sem", turns=2, **fields):
    """One dialogue. Turn N is a tone N tenths of a second long."""
    return [
        {
            "type": kind,
            "number": number,
            "turn": f"turn{turn}",
            "source": "question",
            "audio": {"bytes": wav(turn / 10), "path": None},
            "transcription": f"*Sigh* Question {turn} of {number}",
            "arena_prompt": f"Compare on {number}.",
            "rubric_prompt_general": GENERAL,
            "rubric_prompt_specific": SPECIFIC,
            **fields,
        }
        for turn in range(1, turns + 1)
    ]


def write_parquet(folder, listed, name="test-00000-of-00001.parquet"):
    (folder / "data").mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(listed), folder / "data" / name)
    return folder


def dialogue_run(folder, replies, *, hertz=None, dataset="mtalk/semantic", score=50.0, **manifest):
    """A run folder with a two-turn dialogue for each reply, which is its words, or a dict of Record fields.

    With `hertz` it speaks, in tones of that pitch, and otherwise it is text-only.
    """
    folder.mkdir(parents=True)
    (folder / "question.wav").write_bytes(wav(0.2, 200))
    heard = {}
    if hertz:
        (folder / f"{folder.name}.wav").write_bytes(wav(hertz / 1000, hertz))
        heard = {"audio": f"{folder.name}.wav", "duration_s": hertz / 1000}
    asked = (InputRecord("audio", path="question.wav"),)

    def record(number, reply):
        turns = [TurnRecord(f"Question {number}.{n}", (), asked, transcript=reply, **heard) for n in (1, 2)]
        details = {"arena_prompt": f"Notes <b>{number}</b>"} if reply else {}
        return {"score": score if reply else 0.0, "turns": tuple(turns), "details": details}

    samples = [reply if isinstance(reply, dict) else record(n, reply) for n, reply in enumerate(replies, 1)]
    manifest.setdefault("signature", SIGNATURE if hertz else {"output": "text"})
    return write_dialogues(folder, samples, dataset, spoken=bool(hertz), **manifest)


def write_dialogues(folder, samples, key="mtalk/semantic", **manifest):
    """`write_run`, which by itself knows only the modes of URO-Bench's datasets."""
    written = write_run(folder, {key: samples}, **manifest).manifest
    if dimension := dimension_named(key.removeprefix("mtalk/")):
        written.datasets[key] = replace(written.datasets[key], dataset=dimension.dataset)
        write_stored(folder / MANIFEST, written)
    return str(folder)
