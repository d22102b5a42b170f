"""Live conversation: how one is held and heard, the rules on its timing, and its metrics."""
