"""The words for every kind of finding. A new kind takes one entry here.

Reword freely: nothing stored holds these words. The names of kinds and of their fields are stored,
so those stay. A list is shown with commas between its items.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Flag:
    """For a tutor's notice, shown as "kind" or "kind: what". It holds no mark back."""

    what: str = ""


@dataclass(frozen=True)
class Review:
    """A tutor must look before the mark counts."""

    what: str
    advice: str = ""
    aside: str = ""
    """What else a tutor should know, and a student need not."""
    headed: bool = True
    """Whether the name of its part, if it has one, goes in front."""
    stop: str = "."


PROVISIONAL = "Its provisional score is {provisional}."
_FILE = "See `grader explain`, then grade the right file or settle it with `grader resolve`."
_CHOSEN = "The provisional mark is for {chosen}"
_DECIDE = "Decide with `grader override`."
_REGRADE = "Run `grader regrade {assignment}`."

WORDS: dict[str, Flag | Review] = {
    # Flags from reading and running the work
    "absent-module": Flag("{modules}"),
    "borrowed": Flag("stamped for {owners:.200}"),
    "chose-file": Flag("{file} holds all the work of the others"),
    "earlier-revision": Flag(),
    "edited-givens": Flag("{questions}"),
    "files-left-out": Flag("{files}"),
    "grader-fault": Flag(),
    "missing-modules": Flag("{files}"),
    "not-handed-out": Flag("no handout had been built for this student"),
    "own-numbers": Flag("stamped for {member}, not for the group"),
    "practice-file": Flag(),
    "put-back": Flag("{names}"),
    "restored-givens": Flag("{questions}"),
    "untouched": Flag(),
    "unusable-file": Flag("{problem.statement}"),
    # Flags from deriving the mark
    "disputed": Flag("{part}, {reason}"),
    "earlier-attempt": Flag("{attempt} counts, not the last, {last}"),
    "excused": Flag(),
    "extension": Flag("due {due}"),
    "kept": Flag("{part} would now score {score}"),
    "late": Flag("{detail}"),
    "mark-again": Flag("the rubric or the points of {part} changed"),
    "marked-before": Flag("{part}, on {work.what}"),
    "outdated": Flag("the questions changed after this was graded"),
    "override": Flag("{part}"),
    "repaired": Flag("a tutor's copy of attempt {attempt} counts"),
    "reviewed": Flag("{cause}"),
    # Reviews of the files
    "otter-problem": Review("otter gave no score: {cause}", _DECIDE),
    "refused-zip": Review("{detail}", _FILE),
    "not-taken-in": Review("Not taken in: {detail}", _FILE),
    "no-files": Review("Nothing was handed in but empty folders", _FILE),
    "no-code-file": Review("No notebook or script was handed in, only {detail}", _FILE),
    "too-many-files": Review("Only {read} of {found} code files were read", _FILE),
    "not-code": Review("{file} is {detail}, not a notebook or a script", _FILE),
    "empty-file": Review("{file} is empty", _FILE),
    "too-much-text": Review(
        "{file} has more than {characters:,} characters or {lines:,} lines of code and text", _FILE
    ),
    "too-many-statements": Review("{file} has more than {limit:,} statements and cells", _FILE),
    "too-many-brackets": Review(
        "{file} holds more than {limit:,} brackets; clear its saved output", _FILE
    ),
    "git-merge": Review("{file} holds the marks of an unresolved git merge", _FILE),
    "unended-json": Review("{file} is cut short or damaged: its JSON does not end properly", _FILE),
    "invalid-json": Review("{file} is damaged: its JSON is not valid{detail}", _FILE),
    "other-json": Review("{file} is JSON but not a notebook", _FILE),
    "no-questions": Review("{file} has none of the questions or answers of {assignment}", _FILE),
    "no-notebook": Review("{file} is not a notebook, and has no answers to {assignment}", _FILE),
    "cut-short": Review("{file} seems cut short: the end of the worksheet is not in it", _FILE),
    "work-elsewhere": Review("{file} has no answers, and the work may be in {others}", _FILE),
    "no-worksheet": Review("{file} was not handed in with the project", _FILE),
    "no-modules": Review("None of the project's modules was handed in, only {detail}", _FILE),
    "module-elsewhere": Review("{file} has no work in it, and that may be in {others}", _FILE),
    "given-file-changed": Review(
        "Changes to {files} were not used, as grading has its own copy. That may have cost marks",
        _FILE,
    ),
    "several-candidates": Review("There are different candidates: {files}", _FILE, _CHOSEN),
    "unreadable-candidate": Review("{problem.what}", _FILE, _CHOSEN),
    "other-assignment": Review(
        "{file} is stamped for another assignment: {stamped:.100}, not {assignment}", _FILE
    ),
    "other-student": Review(
        "{file} is stamped for another student, {owners:.200}",
        _FILE,
        "The provisional mark is on the numbers of {owner}",
    ),
    "practice-for-assessed": Review(
        "{file} is a practice file, whose numbers are not those of the worksheet that counts",
        _FILE,
        "The provisional mark is on the numbers of {owner}",
    ),
    "other-questions": Review(
        "{file} lacks {questions}, and may have been done on a handout with other questions",
        "Override the parts that they were not given, or `grader resolve` if they left them out.",
    ),
    # Reviews from running the work
    "set-again": Review(
        "{part} is set again further down, and that value would score {later:g} in place of "
        "{score:g}",
        _DECIDE,
    ),
    "code-in-comment": Review(
        "The code for {part} seems to be in a comment, so it did not run", _DECIDE
    ),
    "code-in-text": Review(
        "The code for {part} seems to be in text cell {cell}, so it did not run", _DECIDE
    ),
    "needs-unrun-code": Review(
        "{part} fails, perhaps only because the code for {needed} did not run", _DECIDE
    ),
    "skipped-magic": Review("{part} needs `{magic}`, which the grader does not run", _DECIDE),
    "fault": Review("A fault of the grader's, not the student's: {cause}", "Then grade again."),
    # Reviews from deriving the mark
    "not-graded": Review("Attempt {attempt} is not graded", _REGRADE),
    "not-dealt": Review(
        "No questions have been drawn for them yet",
        "Run `grader build {assignment}`, then `grader regrade {assignment}`.",
    ),
    "accepted-changed": Review("The accepted answers changed", _REGRADE),
    "part-changed": Review(
        "{part} was added or changed its points after grading", _REGRADE, headed=False
    ),
    "unstated-fault": Review(
        "{part} met a fault of the grader", f"Mend it, or override. {_REGRADE}", headed=False
    ),
    "in-doubt": Review("{part} is in doubt", headed=False),
    "override-elsewhere": Review(
        "{part} was overridden to {score} on {work.what}, but attempt {attempt} counts",
        "Override it again, or `grader resolve` to let the new score stand.",
        headed=False,
    ),
    "override-too-high": Review(
        "{part} is overridden to more than it is now worth", "Override it again.", headed=False
    ),
    "no-score": Review(
        "There is no score for {parts}",
        "Use `grader repair`, `grader override` or `grader resolve --zero`.",
    ),
    "no-scores": Review(
        "There is no score for any part",
        "Use `grader repair`, `grader override` or `grader resolve --zero`.",
    ),
    "members-numbers": Review(
        "This was done on the handout that {member} had alone, whose numbers are not the group's",
        "Run `grader groups {assignment} --numbers-of {member}`.",
    ),
    "may-be-best": Review(
        "Attempt {attempt} may be the best, and needs review: {cause.statement}",
        "{cause.advice} {cause.provisional} Or choose an attempt with `grader count`.",
    ),
    "late-without-time": Review(
        "The LMS marks attempt {attempt} late, and gives no time",
        "Give the time with `grader times`, or `grader waive` the penalty.",
    ),
    "partly-overridden": Review(
        "Nothing was handed in, and only some parts are overridden", "Override the rest."
    ),
    # The work on which an earlier decision was made
    "attempt": Flag("attempt {attempt}"),
    "missing-work": Flag("work that was missing"),
    # Text in a gradebook of version 1 that is of no known kind
    "other-flag": Flag("{text}"),
    "other-review": Review("{text}", stop=""),
}
