"""How a process started by the server behaves."""

import os

from grader.formats.parallel import follow_parent


def settle_in(niceness: int) -> None:
    """Give way to the web process, and end when it does."""
    os.nice(niceness)
    follow_parent()
