"""Trying functions on other inputs than their tests: for feedback, and to test the tests."""
