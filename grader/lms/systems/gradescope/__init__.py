"""Gradescope's files, and one autograder for a whole class."""
