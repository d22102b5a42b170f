"""`websocket:URL`: an agent behind a WebSocket that takes and gives bare 16-bit PCM in binary frames."""

from functools import partial

from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin.phone.agent import GREETING, MAX_LAG, PAUSE, TIMEOUT, PhoneAgent, read_patience
from pytest_spokenbench.models.builtin.phone.framing import PcmFraming

_RATES = ("8000", "16000", "22050", "24000", "32000", "44100", "48000")


def load(
    target: str,
    *,
    rate: str = "16000",
    headers: str = "{}",
    greeting: str = GREETING,
    pause: str = PAUSE,
    timeout: str = TIMEOUT,
    max_lag: str = MAX_LAG,
) -> PhoneAgent:
    """Check the options. `rate` is that of the audio in both directions."""
    framing = partial(PcmFraming, int(_options.choice("rate", rate, _RATES)))
    patience = read_patience(greeting, pause, timeout, max_lag)
    return PhoneAgent(target, framing, _options.texts("headers", headers), patience)
