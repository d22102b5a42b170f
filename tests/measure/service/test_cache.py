import asyncio

import pytest

from pytest_spokenbench.core.errors import Unscored
from pytest_spokenbench.measure.service.cache import Cache


class Measurement:
    def __init__(self, *outcomes):
        self.outcomes, self.calls = list(outcomes), 0

    async def __call__(self):
        self.calls += 1
        await asyncio.sleep(0)
        if isinstance(outcome := self.outcomes.pop(0), Exception):
            raise outcome
        return outcome


def get(folder, key, measurement, times=1):
    async def main():
        cache = Cache(folder)
        return await asyncio.gather(*(cache.get(key, measurement) for _ in range(times)))

    return asyncio.run(main())


def test_a_request_is_measured_once_whoever_asks_and_whenever(tmp_path):
    measurement = Measurement({"text": "你好"}, {"text": "other"})
    assert get(tmp_path, {"a": 1, "b": 2}, measurement, times=3) == [{"text": "你好"}] * 3
    assert get(tmp_path, {"b": 2, "a": 1}, measurement) == [{"text": "你好"}]
    assert get(tmp_path, {"a": 1, "b": 3}, measurement) == [{"text": "other"}]
    assert measurement.calls == 2


def test_a_failure_is_not_kept(tmp_path):
    measurement = Measurement(Unscored("gave up"), {"mos": 4})
    with pytest.raises(Unscored):
        get(tmp_path, "key", measurement)
    assert get(tmp_path, "key", measurement) == [{"mos": 4}]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data.replace(b":4", b":1")])
def test_a_damaged_entry_is_measured_again(tmp_path, damage):
    get(tmp_path, "key", Measurement({"mos": 4}))
    (entry,) = tmp_path.glob("*/*")
    entry.write_bytes(damage(entry.read_bytes()))
    assert get(tmp_path, "key", Measurement({"mos": 5})) == [{"mos": 5}]


def test_a_cache_that_cannot_be_written_costs_nothing(tmp_path):
    (tmp_path / "file").touch()
    assert get(tmp_path / "file", "key", Measurement({"mos": 4})) == [{"mos": 4}]
