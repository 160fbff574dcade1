"""`grader waive`."""

from grader.cli.commands._decisions import allowance_command

command = allowance_command(
    "waive", "Let a student's lateness cost nothing, even after the cut-off."
)
