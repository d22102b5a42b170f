"""Whole calls: dialogues whose turns are chosen as they go on, and whose tools really run."""
