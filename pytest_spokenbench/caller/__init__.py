"""The simulated caller, which decides what to say next from its goal, what it knows and what it has heard."""
