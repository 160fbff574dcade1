"""Plugging the course into an LMS by LTI: who comes in, and the marks that go out."""
