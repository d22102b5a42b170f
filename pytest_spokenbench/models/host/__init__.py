"""The process around an adapter. It may run in the model's own environment: Python 3.9 and its standard library only.

It exchanges `messages` with the engine on a socket, and audio in files. Its stdout and stderr belong to the model.
"""
