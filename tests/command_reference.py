"""Writes docs/commands.md from the commands' own help: python -m tests.command_reference"""

from pathlib import Path

import click

from grader.cli.main import cli

PAGE = Path(__file__).parent.parent / "docs" / "commands.md"
OPENING = """\
# Commands

Run them in a course folder, or below one. Results go to standard output and progress to standard
error. The exit status is 0 for done (students' failures included), 1 for a failed check or refused
input, and 2 for wrong usage. This page is made from `grader COMMAND --help`.
"""


def commands(context):
    group = context.command
    for name in group.list_commands(context):
        inner = click.Context(group.get_command(context, name), parent=context, info_name=name)
        if isinstance(inner.command, click.Group):
            yield from commands(inner)
        else:
            yield inner


def section(context):
    command = context.command
    arguments = [piece for piece in command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    lines = [f"## {context.command_path}", "", f"`{' '.join([context.command_path, *arguments])}`"]
    for paragraph in command.help.split("\n\n"):
        kept = paragraph.lstrip().startswith("\b")
        rows = [row.strip() for row in paragraph.replace("\b", "").strip().split("\n")]
        lines += ["", *(["```text", *rows, "```"] if kept else [" ".join(rows)])]
    options = [each for each in command.params if isinstance(each, click.Option)]
    records = filter(None, (option.get_help_record(context) for option in options))
    rows = [f"| `{flags}` | {text} |" for flags, text in (map(_cell, each) for each in records)]
    return "\n".join(lines + (["", "| Option | |", "|---|---|", *rows] if rows else []))


def _cell(text):
    return " ".join(text.split()).replace("|", "\\|")


def page():
    sections = map(section, commands(click.Context(cli, info_name="grader")))
    return OPENING + "".join(f"\n{each}\n" for each in sections)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
