"""Simulated students, and the whole job run on a class of them."""
