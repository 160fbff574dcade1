"""Backups, restoring, next year's course, and a student's own data."""
