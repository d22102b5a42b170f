"""The model options that `twilio:` and `websocket:` share."""

import inspect
from collections.abc import Callable

from pytest_spokenbench.models.builtin import _options
from pytest_spokenbench.models.builtin.phone.agent import PhoneAgent
from pytest_spokenbench.models.builtin.phone.call import Patience
from pytest_spokenbench.models.builtin.phone.framing import Framing

DEFAULTS = Patience(greeting_s=8, answer_s=20, pause_s=4, lag_s=0.08)


def loader(protocol: Callable[..., Callable[[], Framing]]) -> Callable[..., PhoneAgent]:
    """An adapter's `load`. `protocol` takes its own options as keywords, and gives what makes each call's framing."""

    def load(
        target: str,
        *,
        headers: str = "{}",
        greeting: str = str(DEFAULTS.greeting_s),
        pause: str = str(DEFAULTS.pause_s),
        timeout: str = str(DEFAULTS.answer_s),
        max_lag: str = str(DEFAULTS.lag_s),
        **own: str,
    ) -> PhoneAgent:
        patience = Patience(
            greeting_s=_options.number("greeting", greeting),
            answer_s=_options.number("timeout", timeout, 0.1),
            pause_s=_options.number("pause", pause, 0.5),
            lag_s=_options.number("max_lag", max_lag, 0.02),
        )
        return PhoneAgent(target, protocol(**own), _options.texts("headers", headers), patience)

    # The host reads the signature, to name the right options when one is mistyped.
    *shared, _ = inspect.signature(load).parameters.values()
    every = [*shared, *inspect.signature(protocol).parameters.values()]
    load.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    return load
