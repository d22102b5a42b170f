"""Calls to a deployed agent over a WebSocket, for `twilio:` and `websocket:`.

`agent` is the adapter. A `call` takes turns on a `line`, which keeps real time, in one of the protocols of `framing`.
"""
