import numpy as np
import pytest

from pytest_spokenbench.models.host.messages import AudioChunk
from pytest_spokenbench.models.pool.chunks import assemble, decode_chunks
from tests.support.project import tone

SILENCE, SOUND = np.zeros(8000, np.float32), tone(0.5)


@pytest.mark.parametrize(
    ("arrivals", "expected_s"),
    [
        ([(0.3, SOUND)], 0.3),
        ([(0.3, np.concatenate([SILENCE, SOUND]))], 0.8),
        ([(0.1, SILENCE), (0.2, SOUND)], 0.6),  # the silence has to play out first
        ([(0.1, SILENCE), (2.0, SOUND)], 2.0),  # the player has run dry by then
        ([(0.1, SOUND[:0]), (0.4, SOUND), (9.0, SOUND)], 0.4),
        ([(0.1, SILENCE)], None),
    ],
)
def test_first_audio_is_when_a_listener_would_hear_it(tmp_path, arrivals, expected_s):
    chunks = [
        AudioChunk(at_s=at_s, size=frames.nbytes, rate=16_000, dtype="<f4", shape=list(frames.shape))
        for at_s, frames in arrivals
    ]
    (file := tmp_path / "reply.chunks").write_bytes(b"".join(frames.tobytes() for _, frames in arrivals))
    _, first_audio_s = assemble([decode_chunks(chunks, file)])
    assert first_audio_s == pytest.approx(expected_s)


@pytest.mark.parametrize("workers", ["0", "8"])
def test_latency_is_the_models_own_time_without_loading_or_queueing(project, workers):
    """The model reports what its delay really came to, so a busy machine moves both figures alike."""
    project.counting_dataset(9)
    project.write(
        "slow.py",
        """
        import time, numpy
        from pytest_spokenbench import Reply

        HUM = 0.01 * numpy.sin(numpy.arange(4000) / 5)

        class Slow:
            def respond(self, conversation):
                start = time.perf_counter()
                time.sleep(0.1)
                yield Reply(numpy.zeros(800), 16000, f"{time.perf_counter() - start} ")
                yield Reply(HUM)
                time.sleep(0.05)
                yield Reply(text=str(time.perf_counter() - start))

        def load():
            time.sleep(0.5)
            return Slow()
        """,
    )
    project.write(
        "test_mine.py", "import pytest\n@pytest.mark.samples('uro')\ndef test_it(sample, model): model.respond(sample)"
    )
    result = project.run("--model=slow", "--data=data", "-n", workers, path="test_mine.py").ok()
    errors = []
    for record in result.own_records:
        first_s, total_s = map(float, record["turns"][0]["text"].split())
        metrics = record["metrics"]
        errors.append(max(abs(metrics["first_audio"] - first_s - 0.05), abs(metrics["total_time"] - total_s)))
        assert metrics["rtf"] == pytest.approx(metrics["total_time"] / 0.3, abs=1e-4)
    assert len(errors) == 9
    assert np.median(errors) < 0.02
