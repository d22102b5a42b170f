"""The WebSocket of OpenAI's Realtime and Live protocols."""

import json
from collections.abc import AsyncIterator
from typing import Any

from pytest_spokenbench.models.builtin._served import ServiceError

OPTIONAL = "optional"
"""The `event_id` of an event that a server may refuse without ending the session."""


class EventSocket:
    """Sends and receives events as plain JSON. The SDK's typed events cost milliseconds, and mistype unknown ones."""

    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def send(self, kind: str, **fields: Any) -> None:
        await self._connection.send_raw(json.dumps({"type": kind, **fields}))

    async def events(self) -> AsyncIterator[dict[str, Any]]:
        """Every event from now on. Raises ServiceError for an `error`, which the SDK passes on like any other."""
        while True:
            event = json.loads(await self._connection.recv_bytes())
            if event["type"] == "error" and not _was_optional(event.get("error")):
                raise ServiceError.from_openai(event.get("error"))
            yield event

    async def wait_for(self, kinds: set[str], item_id: str | None = None) -> None:
        async for event in self.events():
            if event["type"] in kinds and (item_id is None or event["item"].get("id") == item_id):
                return


def _was_optional(error: Any) -> bool:
    return isinstance(error, dict) and error.get("event_id") == OPTIONAL
