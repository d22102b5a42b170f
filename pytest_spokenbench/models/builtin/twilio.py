"""`twilio:URL`: an agent behind a WebSocket that speaks Twilio's Media Streams protocol. Twilio is not contacted."""

from functools import partial

from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin.phone.framing import TwilioFraming
from pytest_spokenbench.models.builtin.phone.options import loader


@loader
def load(*, parameters: str = "{}") -> partial[TwilioFraming]:
    """`parameters` become the `customParameters` of each call."""
    return partial(TwilioFraming, _options.texts("parameters", parameters))
