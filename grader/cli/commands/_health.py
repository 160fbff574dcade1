"""Showing whether what a course has stored is sound."""

from typing import TYPE_CHECKING

from grader.cli.support import print_table, say

if TYPE_CHECKING:
    from grader.course.folder import Course


def report_data(course: "Course") -> list[str]:
    """Print each check, and return a few words for each one that failed."""
    from grader.tutor.safekeeping.health import check_data

    if checks := check_data(course):
        rows = [(each.subject, "FAILED" if each.problems else "ok") for each in checks]
        print_table(("Course data", "Result"), rows)
        say("\n".join(["", *(f"{problem}\n" for each in checks for problem in each.problems)])[:-1])
    return [f"mend the {each.subject}, as said above" for each in checks if each.problems]
