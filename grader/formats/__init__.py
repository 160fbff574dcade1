"""Plumbing that knows nothing of a course: text, tables, archives, times, files and processes."""
