"""`grader excuse`."""

from grader.cli.commands._decisions import allowance_command

command = allowance_command(
    "excuse", "Excuse a student: they get no total, and exports leave them out."
)
