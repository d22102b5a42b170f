"""Child processes that answer JSON lines, and that cannot outlive their parent."""
