"""A course folder as its author wrote it: assignments, the question bank and templates."""
