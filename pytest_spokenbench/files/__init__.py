"""Reads and writes text, spreadsheets, parquet files and archives, within fixed size limits."""
