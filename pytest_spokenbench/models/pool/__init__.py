"""The engine's side of a model: its replicas, its dialogues and the files that it is given."""
