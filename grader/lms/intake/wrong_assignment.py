"""Refusing a download whose handouts are stamped for another assignment."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256

from grader.errors import GraderError
from grader.formats.wording import count
from grader.gradebook.attempts import attempts_of, list_files
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import owner_of
from grader.grading.submissions.blocks import Unusable
from grader.grading.submissions.documents import may_be_work, read_document
from grader.lms.intake.arrivals import Arrival

LOOKED_AT = 25
_MAX_HELD_BYTES = 200 * 2**20
_MAX_FILES_READ = 10


class WrongAssignment(GraderError):
    """A tutor may say that it is the right one all the same."""


def of_this_assignment(
    book: Gradebook, assignment: str, arrivals: Iterable[Arrival], known: int = 0
) -> Iterator[Arrival]:
    """The same arrivals, once the first of them show that this is the right download. `known`
    counts those of its uploads that are stored already and were not read again."""
    rest, first, size, failure = iter(arrivals), [], 0, None
    stamps: Counter[str] = Counter({assignment: known})
    try:
        for arrival in rest:
            first.append(arrival)
            stamps.update(_stamped_for(arrival, assignment))
            size += sum(map(len, arrival.files.values()))
            if len(first) == LOOKED_AT or size > _MAX_HELD_BYTES:
                break
    except GraderError as error:
        failure = error  # What arrived before it is still stored.
    ours = stamps.pop(assignment)
    others = stamps.total()
    # One student's wrong file goes to review, unless it comes alone and would displace their work.
    if others > ours and (others > 1 or (len(first) == 1 and _has_work(book, assignment, *first))):
        other, number = stamps.most_common(1)[0]
        raise WrongAssignment(
            f"{first[0].source} looks like the work for {other}, not for {assignment}: of "
            f"{count(len(first), 'upload')} read, {number} stamped for {other}. Nothing was taken "
            f"in. Give the download of {assignment}, or run `grader grade {other}` on this one. "
            "If it is the right one after all, add --ignore-stamps to `grader grade`."
        )
    yield from first
    if failure:
        raise failure
    yield from rest


def _stamped_for(arrival: Arrival, assignment: str) -> list[str]:
    """The one assignment that the upload is for, if it says. Ours wins over any other."""
    own = f"grader-stamp: assignment={assignment} ".encode()
    if any(own in content for content in arrival.files.values()):
        return [assignment]  # Nearly always, and so much quicker than reading the notebook.
    found: set[str] = set()
    works = [(name, data) for name, data in arrival.files.items() if may_be_work(name, data)]
    for name, content in works[:_MAX_FILES_READ]:
        with suppress(Unusable):
            found.update(stamp["assignment"] for stamp in read_document(name, content).stamps)
    return [assignment] if assignment in found else sorted(found)[:1]


def _has_work(book: Gradebook, assignment: str, arrival: Arrival) -> bool:
    """Whether its author's latest attempt is something other than these very files."""
    owners = (owner_of(book, assignment, student) for student in arrival.upload.students)
    sent = {sha256(content).hexdigest() for content in arrival.files.values()}
    return any(
        {file.digest for file in list_files(book, attempt)} != sent
        for owner in owners
        for attempt in attempts_of(book, assignment, owner)[-1:]
    )
