"""Tables and charts for spreadsheets, papers and pull requests."""
