"""Importing a class list, and what a grading worksheet says about its assignment."""

from contextlib import suppress

from grader.errors import GraderError
from grader.lms.intake import roster, worksheets
from grader.lms.intake.stated_times import heed_worksheets
from grader.lms.registry import SYSTEMS
from grader.tutor.facade import OpenCourse


def import_roster(
    self: OpenCourse,
    data: bytes,
    source: str,
    *,
    add: bool = False,
    dry_run: bool = False,
    id_column: str | None = None,
    assignment: str | None = None,
) -> roster.RosterReport:
    """`assignment` says whose grading worksheet the file is, where its work does not."""
    name = self.assignment(assignment).name if assignment else None
    report = roster.import_roster(
        self.book, data, source, add=add, dry_run=dry_run, id_column=id_column, assignment=name
    )
    for owner, list_id in worksheets.owners(self.book, SYSTEMS[report.lms]).items():
        if list_id == report.worksheet:
            with suppress(GraderError):  # An assignment that no longer loads is heeded at export.
                spec = self.assignment(owner).spec
                report.notes += heed_worksheets(self.folder, self.book, spec).lines()
    return report
