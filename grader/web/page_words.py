"""Messages are written for the terminal. Here their commands and options become a page's words.

A test reads every message that can reach a page, and fails while one has no row here.
"""

import re

from grader.gradebook.finding_words import WORDS, Review

_OPERATOR = "Whoever runs the server"
_MANUAL = "as the manual's page on safekeeping describes"

# `{}` stands for a name. The longest phrase that fits is taken.
PHRASES = {
    # The class
    "with `grader roster FILE`": "on the Class list page",
    "with `grader roster`": "on the Class list page",
    "give `grader roster` the": "give the Class list page the",
    "Run `grader roster` on {}'s gradebook download and grade again": (
        "Give {}'s gradebook download to the Class list page, and take the work in again"
    ),
    "Run `grader roster` on {}'s gradebook export and grade again": (
        "Give {}'s gradebook export to the Class list page, and take the work in again"
    ),
    "and then this file with --add": "and then add this file to it",
    "Leave out --for.": "Give it as the class list.",
    "Name one with --id-column.": "Type its title as the column of ids.",
    "name the file's --encoding": "name the file's encoding",
    "as in --encoding cp1250": "such as cp1250",
    "`grader tutors list` shows them.": "Another head tutor may have removed them.",
    "Renew them (--renew) to": "Replace every link to",
    "to `grader groups {} FILE`": "to Groups, on the Hand-out page",
    "Use --force if that is right; `grader override --alone` makes a single exception.": (
        "For a single exception, override a part for that student alone."
    ),
    # The due time
    "Before you set a due time, put the zone that the LMS shows you in assignment.toml, as "
    "`timezone` under [policy].": "With a due time, choose the zone that the LMS shows you.",
    "Under [policy], `timezone` must be the zone that the LMS shows you, and `due` its due time in "
    "that zone.": "On the Due time page, give the zone and the due time that the LMS shows you.",
    "Set `due` under [policy] in its assignment.toml.": "The head tutor can set one, under Week.",
    # Handing out
    "Leave out --lms, and post the class page.": "Make the class page, and post that.",
    "Before work begins, --redraw draws them again.": "",
    "keeps its own until `grader build --redraw`": "keeps its own",
    "Use --student to draw again for someone who has not.": "",
    "Run `grader build {}` first.": "Hand it out first.",
    "the HTML copy (--format html)": "the HTML copy",
    # Taking work in
    "until you say whose it is (or add --ignore)": "until you say whose it is, or set it aside",
    "    grader assign {} STUDENT": "",
    "See `grader assign {}`.": "Say whose it is on the Work page.",
    "Run `grader grade {} --undo`, and grade again.": "Undo that download, and take it in again.",
    "with `grader grade {} --undo`, and grade again": "on the Work page, and take it in again",
    "give it with `grader extend`": "give the extension on their record",
    "Give it to `grader roster FILE --for {}`, and grade the download again.": (
        "Take the download in again, together with that worksheet."
    ),
    "Give this assignment's grading worksheet to `grader roster FILE --for ASSIGNMENT` and grade "
    "again": "Take the download in again, together with this assignment's grading worksheet",
    "Run `grader roster` on a new worksheet and grade again.": (
        "Take the download in again, together with a new worksheet."
    ),
    "Run `grader grade {}` for the work that now counts": "Work that now counts is to be graded",
    "or run `grader grade {}` on this one": "or take this one in for {}",
    "If it is the right one after all, add --ignore-stamps to `grader grade`.": "",
    "Take work in with `grader grade`.": "",
    "Run `grader grade` on that download first.": "Take that download in first.",
    # One student's mark
    "`grader explain` lists them.": "",
    "`grader explain` lists theirs.": "",
    "With --zero, parts that have no score get 0.": "You can give 0 for the parts with no score.",
    "`grader amend --undo` brings it back.": "The Regrade page can bring it back.",
    "Change its rubric with `grader rubric`.": "Change its rubric under Marking.",
    "Change its score with `grader override`.": "Override its score on the student's record.",
    "Wait, or release with --force.": "",
    # Marks and feedback going out
    "add --partial to leave them out": "tick “Leave out students who are unfinished”",
    "or --auto-only to count the autograded parts alone": "or “Count the autograded parts alone”",
    "Name one with --column, give a newer export with --into, or add --new-column to have the LMS "
    "create it.": "Type one as the column, choose a newer export, or have the LMS create it.",
    "Give --into the file": "Choose the file",
    "Give one with --into FILE.": "Choose one as the LMS's own export.",
    "give it with --into FILE": "choose it here",
    "with --into": "here",
    "with --out-of POINTS": "under “Out of”",
    "Leave out --out-of": "Leave “Out of” empty",
    "--out-of takes": "“Out of” takes",
    "with --out-of": "with “Out of”",
    "with --column": "under “Column”",
    "Give --column one of": "Under “Column”, type one of",
    "--into is an LMS's own export, so it does not go with --lms {}.": (
        "A file was chosen as the LMS's own export, and a table needs none. Choose its LMS, or "
        "tick “Leave that file out”."
    ),
    "Use --lms csv.": "Export a table.",
    "Leave out --comments": "Untick “Add the feedback as text”",
    "leave out --comments": "untick “Add the feedback as text”",
    "Use `grader return-feedback`.": "Return it from the Feedback page.",
    "Use `grader export --comments`.": "Export the marks with “Add the feedback as text”.",
    # The connected LMS
    ", or with `grader lti allow {}`": "",
    "`grader lti status` shows them.": "Another head tutor may have removed it.",
    "See `grader lti status --all`.": "They may have left the LMS's course.",
    # What no page can mend
    "Run `grader verify`.": "Its author must mend the question.",
    "; `grader verify` shows how often this happens": "",
    "Check the name, or create it with `grader new {}`.": "Check the name in assignment.toml.",
    "Use `grader grade` with its usual engine, or import the master notebook.": (
        "Its work can still be taken in and graded."
    ),
    "Another grader command, or `grader serve`,": "A command in a terminal, or the server,",
    "`grader doctor` says why. To run students' code anyway, add --unsafe.": (
        f"{_OPERATOR} must mend that, as the manual's page on the sandbox describes."
    ),
    "`grader doctor` says how to mend it.": f"{_OPERATOR} can mend it, {_MANUAL}.",
    "or run `grader restore FILE --mend` with a backup": "or have it brought back from a backup",
    "Bring it back from a backup with `grader restore FILE --mend`. With no backup, `grader "
    "restore --afresh` makes a new one.": f"{_OPERATOR} can bring it back, {_MANUAL}.",
    "Bring back a backup with `grader restore FILE --replace`. With no backup, `grader restore "
    "--afresh` starts an empty one.": f"{_OPERATOR} can bring back a backup, {_MANUAL}.",
    "its good copy: run `grader restore {} --mend`": "its good copy",
    "`grader restore` brings them back": "that backup can bring them back",
    "`grader restore FILE --mend` brings it back": "it can bring the secret back",
    "made by `grader backup`": "of a course",
}

# A page has buttons where the terminal has a finding's advice.
_ADVICE = {
    re.sub(r"\{[^{}]*\}", "{}", advice): ""
    for words in WORDS.values()
    if isinstance(words, Review)
    and "`grader " in (advice := words.advice.rpartition("provisional} ")[2])
}
_RULES = [
    (re.compile(re.escape(phrase).replace(r"\{\}", r"([^`\n]{1,500}?)")), instead)
    for phrase, instead in sorted((_ADVICE | PHRASES).items(), key=lambda row: -len(row[0]))
]


def for_page(message: str) -> str:
    if not any(sign in message for sign in ("grader ", "--", "[policy]")):
        return message
    for phrase, instead in _RULES:
        message = phrase.sub(instead.replace("{}", r"\1"), message)
    return message.rstrip()
