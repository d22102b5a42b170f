"""Ends a child's process group when this process ends, however it ends."""

import os
import subprocess
import weakref

# `read` blocks until our end of its stdin closes.
_SCRIPT = 'read _; kill -s KILL -- "-$0"; [ $# = 0 ] || { sleep 0.2; rm -rf -- "$@"; }'
_watching: "weakref.WeakSet[Watchdog]" = weakref.WeakSet()


class Watchdog:
    """A shell that outlives us just long enough to kill the group, and to remove the folders that it worked in."""

    def __init__(self, group: int, *folders: str) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, str(group), *folders],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        _watching.add(self)

    def dismiss(self) -> None:
        """Ends the watch, once the group is gone."""
        self._shell.kill()
        self._shell.wait()
        self._let_go()

    def _let_go(self) -> None:
        if self._shell.stdin:
            self._shell.stdin.close()


def _let_go_in_fork() -> None:
    """A forked process, such as a data loader's worker, must not keep our children alive."""
    for watchdog in list(_watching):
        watchdog._let_go()


os.register_at_fork(after_in_child=_let_go_in_fork)
