"""The engine process, which asks the model and scores its replies, and the client that pytest talks to it with."""
