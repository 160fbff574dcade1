"""Grading an assignment that was written for otter alone, as it is."""
