"""What no page may say: a command, an option, or the stored name of a flag or a status."""

import re

from grader.cli.main import cli
from grader.gradebook.finding_words import WORDS

_COMMANDS = "|".join(cli.list_commands(None))
_STORED = "|".join(kind for kind in (*WORDS, "needs-review", "out-of-memory") if "-" in kind)
TERMINAL = re.compile(rf"\bgrader ({_COMMANDS})\b(?! (is|was)\b)|(?<![\w-])--[a-z][\w-]+")
RAW = re.compile(rf"\b({_STORED})\b|->")


def terminal_words(text):
    found = (each for pattern in (TERMINAL, RAW) for each in pattern.finditer(text))
    return [text[max(0, each.start() - 40) : each.end() + 40] for each in found]
