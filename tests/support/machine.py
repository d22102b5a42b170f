"""A wall clock for the model's host that moves only when the model lets it, so that no load can disturb a test.

An adapter makes one before its conversation begins. It keeps to Python 3.9 and its standard library.
"""

import threading
from types import SimpleNamespace

from pytest_spokenbench.models.host import conversation
from pytest_spokenbench.models.host.cueing import FRAME_S


class Machine:
    """Stands in for the time and the timer of one conversation. The host's own thread still paces the frames."""

    def __init__(self):
        self.now_s = self.used_s = self._allowed_s = 0.0
        self._stall = (0.0, 0.0)
        self._changed = threading.Condition()
        self._due_s, self._stopped = 0.0, False
        conversation.time = SimpleNamespace(perf_counter=lambda: self.now_s, process_time=lambda: self.used_s)
        conversation.threading = SimpleNamespace(Event=lambda: self, Lock=threading.Lock, Thread=threading.Thread)

    def paced(self, microphone):
        """The microphone, with a frame's time passing whenever the model waits for one."""

        async def frames():
            self._allow(FRAME_S)
            async for frame in microphone:
                yield frame
                self._allow(FRAME_S)

        return frames()

    def block(self, frames):
        """Holds up the caller's thread while the time of so many frames passes."""
        self._allow(frames * FRAME_S)
        with self._changed:
            self._changed.wait_for(lambda: not self._is_due())

    def stall(self, seconds, *, busy):
        """Makes the timer's next wake-up that late, with the host's process at work meanwhile or not."""
        self._stall = (seconds, seconds if busy else 0.0)

    def _allow(self, seconds):
        with self._changed:
            self._allowed_s += seconds
            self._changed.notify_all()

    def _is_due(self):
        return self._due_s < self._allowed_s + 1e-6

    # The rest is what the host uses of `threading.Event`.

    def wait(self, timeout):
        with self._changed:
            self._due_s = self.now_s + timeout
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._stopped or self._is_due())
            (late_s, used_s), self._stall = self._stall, (0.0, 0.0)
            self.now_s = max(self.now_s, self._due_s) + late_s
            self.used_s += used_s
            return self._stopped

    def set(self):
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def is_set(self):
        return self._stopped
