"""`--model=parrot` answers with the user's own audio: an instant model for trying a set-up, and a floor for scores."""

from collections.abc import Sequence

from pytest_spokenbench import Message, Reply


class Parrot:
    """Replies with the audio of the last question."""

    inputs = ("audio",)

    def respond(self, conversation: Sequence[Message]) -> Reply:
        return Reply(audio=conversation[-1].audio)


def load() -> Parrot:
    return Parrot()
