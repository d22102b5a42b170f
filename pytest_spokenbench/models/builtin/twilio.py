"""`twilio:URL`: an agent behind a WebSocket that speaks Twilio's Media Streams protocol. Twilio is not contacted."""

from functools import partial

from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin.phone.agent import GREETING, MAX_LAG, PAUSE, TIMEOUT, PhoneAgent, read_patience
from pytest_spokenbench.models.builtin.phone.framing import TwilioFraming


def load(
    target: str,
    *,
    parameters: str = "{}",
    headers: str = "{}",
    greeting: str = GREETING,
    pause: str = PAUSE,
    timeout: str = TIMEOUT,
    max_lag: str = MAX_LAG,
) -> PhoneAgent:
    """Check the options. `parameters` become the `customParameters` of each call."""
    framing = partial(TwilioFraming, _options.texts("parameters", parameters))
    patience = read_patience(greeting, pause, timeout, max_lag)
    return PhoneAgent(target, framing, _options.texts("headers", headers), patience)
