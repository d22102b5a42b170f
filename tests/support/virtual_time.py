"""An event loop whose clock jumps ahead whenever nothing is ready, so that a call is exact and quick under any load.

Both ends of a connection must be on this loop, and talk over a Unix socket, which delivers at once.
"""

import asyncio
import selectors


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self):
        self._now_s = 0.0
        loop = self

        class Selector(selectors.DefaultSelector):
            def select(self, timeout=None):
                if not (ready := super().select(0)):
                    assert timeout is not None, "everything waits, and no timer is set"
                    loop.stall(timeout)
                return ready

        super().__init__(Selector())

    def time(self):
        return self._now_s

    def stall(self, seconds):
        """Lets time pass with nothing running, as on a machine that is busy."""
        self._now_s += seconds

    def run_in_executor(self, executor, function, *args):
        """Work for a thread takes no time."""
        (result := self.create_future()).set_result(function(*args))
        return result


def run(coroutine):
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(coroutine)
