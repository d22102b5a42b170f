"""The static report, and our part of pytest-html's."""
