"""Otter, which adds up the points. No other sub-package imports it."""
