"""What a run stores, and how it is summarised, merged and kept as a baseline."""
