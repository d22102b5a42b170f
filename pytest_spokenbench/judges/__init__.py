"""Judges: the `local` one, hosted and open language models, and their rubrics."""
