"""How a session and pytest's workers start the engine and talk to it."""
