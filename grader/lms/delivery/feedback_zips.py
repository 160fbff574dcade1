"""Zips that an LMS unpacks into each student's own feedback area."""

from dataclasses import dataclass, field

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.errors import GraderError
from grader.formats.digests import digest
from grader.formats.progress import Progress, silent
from grader.formats.wording import some
from grader.formats.zips import zip_bytes
from grader.gradebook.book import Gradebook
from grader.gradebook.delivery import delivered, record_delivery
from grader.gradebook.groups import is_group
from grader.lms.delivery import addresses, destinations
from grader.lms.delivery.final_marks import FinalMark, Selection, feedback_text, final_marks
from grader.lms.delivery.handouts import each_handout, enrolled_ids, files_digest
from grader.lms.intake.class_lists import MatchedList
from grader.lms.model import Feedback
from grader.lms.registry import SYSTEMS, TAKE_FEEDBACK


@dataclass
class ZipForLms:
    """Call `record` once the zip is saved, so that the next one leaves these students out."""

    assignment: str
    channel: str
    files: dict[str, bytes] = field(default_factory=dict)
    served: dict[str, str] = field(default_factory=dict)
    """By student, a digest of what the zip holds for them."""
    already_served: int = 0
    notes: list[str] = field(default_factory=list)
    worksheet: MatchedList | None = None
    is_guess: bool = False

    @property
    def data(self) -> bytes:
        return zip_bytes(self.files)

    def record(self, book: Gradebook) -> None:
        with book.transaction():
            record_delivery(book, self.assignment, self.channel, self.served)
            if self.worksheet:
                destinations.claim_worksheet(
                    book, self.assignment, self.worksheet, guessed=self.is_guess
                )


def zip_handouts(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    lms_name: str,
    *,
    into: tuple[bytes, str] | None = None,
    everyone: bool = False,
    progress: Progress = silent,
) -> ZipForLms:
    """For those who lack today's handout. `into` is the grading worksheet and its name."""
    students, lms = enrolled_ids(book), SYSTEMS[lms_name]
    is_guess = False
    if into is None:
        worksheet, is_guess = destinations.worksheet_for_handouts(book, assignment.name, lms)
    else:
        worksheet = destinations.given_list(book, assignment.name, lms, *into)
    if not worksheet.listing.per_assignment:
        raise GraderError(
            f"{worksheet.listing.source} is {lms.title}'s gradebook, which has no participant "
            "numbers. Give the assignment's grading worksheet."
        )
    zipped = ZipForLms(
        assignment.name, f"{lms.name} handout", worksheet=worksheet, is_guess=is_guess
    )
    zipped.notes += worksheet.listing.notes
    if is_guess:
        zipped.notes.append(f"{worksheet.listing.source} is taken for this assignment's worksheet.")
    sent = {} if everyone else delivered(book, assignment.name, zipped.channel)
    folders = addresses.for_handouts(book, assignment.name, worksheet, zipped.notes)
    listed = [student for student in students if student in folders]
    for student, files in each_handout(course, book, assignment, listed, progress):
        person = worksheet.people[student]
        key = folders[student] if lms.group_of(person) else person.key
        version = digest(key, files_digest(files))
        if sent.get(student) == version:
            zipped.already_served += 1
            continue
        zipped.served[student] = version
        zipped.files |= {f"{folders[student]}/{name}": content for name, content in files.items()}
    if absent := [student for student in students if student not in worksheet.people]:
        zipped.notes.append(
            f"Not served, because {worksheet.listing.source} has no row for them: {some(absent)}. "
            "Give a newer worksheet with --into."
        )
    if zipped.served:
        zipped.notes.append(lms.feedback_advice)
    return zipped


def zip_feedback(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    lms_name: str,
    selection: Selection,
    *,
    everyone: bool = False,
    progress: Progress = silent,
) -> ZipForLms:
    """For those who lack today's feedback, addressed as their work was in the download."""
    if lms_name not in TAKE_FEEDBACK:
        raise GraderError(f"{lms_name} takes no zip of feedback. Use `grader export --comments`.")
    lms = SYSTEMS[lms_name]
    final = final_marks(course, book, assignment, selection)
    zipped = ZipForLms(assignment.name, f"{lms.name} feedback", notes=final.notes)
    sent = {} if everyone else delivered(book, assignment.name, zipped.channel)
    worked = {student: one for student, one in final.marks.items() if one.mark.attempt}
    routes = addresses.for_feedback(book, assignment.name, lms)
    if worked and not routes:
        raise GraderError(
            f"No work for {assignment.name} came from a {lms.title} download, and feedback is "
            "addressed by the names in it. Run `grader grade` on that download first."
        )
    readers: dict[addresses.Route, list[str]] = {}
    for student in filter(routes.__contains__, final.marks):
        readers.setdefault(routes[student], []).append(student)
    wanted = []
    for route, students in readers.items():
        first, *others = (final.marks[student] for student in students)
        if not first.mark.attempt:
            continue
        if any((one.earned, one.mark.parts) != (first.earned, first.mark.parts) for one in others):
            zipped.notes.append(
                f"Not sent to {route.heading}, whose members would share one page but have "
                "different marks. Use `grader export --comments`."
            )
            continue
        wanted.append((route, students, first))
    from grader.documents.pages.feedback import feedback_pages

    pages = feedback_pages(course, book, assignment, [(f.mark, r.heading) for r, _, f in wanted])
    for done, (page, (route, students, first)) in enumerate(zip(pages, wanted, strict=True), 1):
        progress(done, len(wanted))
        feedback = Feedback(page, feedback_text(assignment, first, auto_only=selection.auto_only))
        name, content = lms.feedback_file(route.address, feedback)
        version = digest(name, content)
        if all(sent.get(student) == version for student in students):
            zipped.already_served += len(students)
        else:
            zipped.files[name] = content
            zipped.served |= dict.fromkeys(students, version)
    if unreached := [student for student in worked if student not in routes]:
        partners = any(is_group(worked[student].mark.owner) for student in unreached)
        zipped.notes.append(
            f"Not reached, with no file of their own in {lms.title}'s download"
            f"{' (a group is answered through whoever handed in)' * partners}: {some(unreached)}."
        )
    if zipped.served:
        zipped.notes.append(lms.feedback_advice)
    return zipped


def feedback_for(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    final: FinalMark,
    selection: Selection,
    heading: str = "",
) -> Feedback:
    from grader.documents.pages.feedback import feedback_html

    return Feedback(
        feedback_html(course, book, assignment, final.mark.student, heading),
        feedback_text(assignment, final, auto_only=selection.auto_only),
    )
