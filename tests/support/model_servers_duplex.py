"""Loopback stand-ins for the WebSocket protocols in a live conversation. They answer, and can be interrupted."""

import json

from tests.support.model_servers import OPENAI_ERRORS, b64, pieces
from tests.support.model_servers_live import LiveServer, RealtimeServer, unpacked
from tests.support.talkers import Listener

ACK = "\u2063"
"""What tests/support/lockstep.py waits for."""


def send(link, *events):
    for event in events:
        link.send(json.dumps(event))


class _Detecting:
    """Decides by the frames that it has been sent, so that its behaviour does not depend on the machine's load."""

    wait = 6
    acknowledges = True

    def act_on(self, link, letters):
        if not hasattr(link, "listener"):
            link.listener = Listener(self.speech.duration_s, wait=self.wait, stop=2, loud=0)
        return link.listener.hear(unpacked(letters))

    def acknowledge(self, link, event):
        if self.acknowledges:
            send(link, event)


class InterruptingRealtimeServer(_Detecting, RealtimeServer):
    """Each response has two items, of half the speech each. A third is on its way when it reports the user's speech."""

    refuses_truncate = False

    def on_event(self, link, event):
        if event["type"] == "conversation.item.truncate" and self.refuses_truncate:
            error = {"type": "invalid_request_error", "message": "Unknown event", "event_id": event["event_id"]}
            send(link, {"type": "error", "error": error})
        elif event["type"] != "input_audio_buffer.append":
            super().on_event(link, event)
        elif link.received[0]["session"]["audio"]["input"]["turn_detection"]:
            self._hear(link, event["audio"])
            self.acknowledge(link, {"type": "response.output_text.delta", "delta": ACK})

    def _hear(self, link, letters):
        if (act := self.act_on(link, letters)) == "speak":
            events, name = self._events(speaks=True), f"reply_{link.turns + 1}"
            items = ["a" if place < len(events) / 2 else "b" for place in range(len(events))]
            ids = [{"response_id": name, "item_id": name + item} for item in items]
            self.reply(link, [each | more for each, more in zip(events, ids, strict=True)])
        elif act == "stop":
            stale = {"type": "response.output_audio.delta", "delta": b64(pieces(self.speech.pcm16(), 96_000)[0])}
            stale |= {"response_id": f"reply_{link.turns}", "item_id": f"reply_{link.turns}c"}
            cancelled = {"type": "response.done", "response": {"status": "cancelled"}}
            send(link, {"type": "input_audio_buffer.speech_started", "item_id": "user"}, stale, cancelled)


class InterruptingLiveServer(_Detecting, LiveServer):
    def on_event(self, link, event):
        if "audio" not in event.get("realtime_input", ()):
            super().on_event(link, event)
        elif "disabled" not in json.dumps(link.received[0]):
            if (act := self.act_on(link, event["realtime_input"]["audio"]["data"])) == "speak":
                self.reply(link, [{"serverContent": content} for content in self._contents()])
            elif act == "stop":
                send(link, {"serverContent": {"interrupted": True}}, {"serverContent": {"turnComplete": True}})
            self.acknowledge(link, {"serverContent": {"outputTranscription": {"text": ACK}}})


class OpenAiLiveServer(_Detecting, RealtimeServer):
    """OpenAI's Live protocol: a frame of audio for each frame that it hears, which is silent unless it speaks.

    `interjections` are events that it sends once, after the first frame.
    """

    interjections = ()

    def on_event(self, link, event):
        if event["type"] == "session.start":
            link.unsaid = b""
            if link.fault in OPENAI_ERRORS:
                send(link, {"type": "error", "error": OPENAI_ERRORS[link.fault][1]})
            else:
                send(link, {"type": "session.started", "session": event["session"]})
        elif event["type"] == "session.input_audio.append":
            if (act := self.act_on(link, event["audio"])) == "speak":
                link.unsaid = self.speech.pcm16()
                send(link, {"type": "session.output_transcript.delta", "delta": self.words})
            elif act == "stop":
                link.unsaid = b""
            size = len(unpacked(event["audio"]))
            frame, link.unsaid = link.unsaid[:size].ljust(size, b"\0"), link.unsaid[size:]
            interjections, self.interjections = self.interjections, ()
            send(link, {"type": "session.output_audio.delta", "delta": b64(frame)}, *interjections)
            self.acknowledge(link, {"type": "session.output_transcript.delta", "delta": ACK})
