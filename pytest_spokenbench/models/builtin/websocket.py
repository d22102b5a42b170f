"""`websocket:URL`: an agent behind a WebSocket that takes and gives bare 16-bit PCM in binary frames."""

from functools import partial

from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin.phone.framing import PcmFraming
from pytest_spokenbench.models.builtin.phone.options import loader

_RATES = ("8000", "16000", "22050", "24000", "32000", "44100", "48000")


@loader
def load(*, rate: str = "16000") -> partial[PcmFraming]:
    """`rate` is that of the audio in both directions."""
    return partial(PcmFraming, int(_options.choice("rate", rate, _RATES)))
