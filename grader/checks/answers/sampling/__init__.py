"""The statistics behind `distribution` and `Audit`. docs/answer-types.md states the argument."""
