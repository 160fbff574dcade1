"""Proven hints: the smallest change that makes a student's own function pass its tests."""
