"""Text normalisation, numbers and option extraction: pure functions, whose versions go into signatures."""
