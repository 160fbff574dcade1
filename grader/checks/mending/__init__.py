"""The edits that might mend a function. `probes/mending/` tries them, in the sandbox."""
