"""Moodle, by the files that it gives and takes."""
