"""The stored facts of a term, in SQLite. Marks are derived from them, never stored."""
