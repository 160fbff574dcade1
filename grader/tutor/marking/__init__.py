"""Marking written answers: sharing them out, packs, and merging what comes back."""
