"""From an attempt to its result: one at a time, or a whole class."""
