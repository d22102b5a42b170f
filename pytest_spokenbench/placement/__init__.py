"""Where the model's replicas and the measuring models run: on this machine, or on a Ray cluster."""
