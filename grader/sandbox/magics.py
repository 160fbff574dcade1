"""What the runner does with each of IPython's magics. Any that is not named here is skipped."""

LINE_MAGICS = frozenset({"run", "cd", "pwd", "env", "set_env"})
CELL_MAGICS = frozenset({"writefile", "file"})
WRAPS_A_LINE = frozenset({"time", "debug", "prun"})
"""The code after it runs once, as if it stood alone."""
WRAPS_A_CELL = frozenset({"time", "timeit", "capture", "prun", "debug", "python", "python3"})
