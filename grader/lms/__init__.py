"""Rosters and work on their way in from an LMS, and handouts, marks and feedback going out."""
