"""Ranks several runs on the samples that they share."""
