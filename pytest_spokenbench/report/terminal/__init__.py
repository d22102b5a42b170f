"""Runs, gates and rankings as text."""
