"""The secret part of the voting page's address, which keeps the machine's other users from replies and votes."""

import contextlib
import fcntl
import hmac
import os
import secrets
from pathlib import Path

from pytest_spokenbench.core.settings import cache_dir


def access_token(vote_file: Path, voter: str) -> str:
    """A token that is the same each time for this user, file and voter, so that an open tab outlives a server."""
    return hmac.new(_user_key(), repr((str(vote_file.absolute()), voter)).encode(), "sha256").hexdigest()[:24]


def _user_key() -> bytes:
    """This user's random key. Where the cache cannot keep it from others, it is a new one each time."""
    key, path = secrets.token_bytes(), cache_dir() / f"vote-key-{os.getuid()}"
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+b") as file:
            stat = os.fstat(file.fileno())
            if stat.st_uid == os.getuid() and not stat.st_mode & 0o077:
                fcntl.flock(file, fcntl.LOCK_EX)
                if stored := file.read():
                    return stored
                file.write(key)
    return key
