"""The folder of a feedback zip that reaches each student. A group's members share one."""

from dataclasses import dataclass

from grader.errors import GraderError
from grader.formats.wording import some
from grader.gradebook.book import Gradebook
from grader.gradebook.groups import is_group, owner_of, owners_by_student
from grader.gradebook.uploads import addresses_used
from grader.lms.intake import worksheets
from grader.lms.intake.arrivals import return_addresses
from grader.lms.intake.class_lists import MatchedList, load_list
from grader.lms.model import Lms
from grader.lms.registry import SYSTEMS

_USE_THE_PAGE = "Leave out --lms, and post the class page."


@dataclass(frozen=True)
class Route:
    address: str
    heading: str = ""
    """Whom the page is for, where it must not name one student."""


def for_handouts(
    book: Gradebook, assignment: str, worksheet: MatchedList, notes: list[str]
) -> dict[str, str]:
    """By student. Adds to `notes` who cannot be reached."""
    lms, source = SYSTEMS[worksheet.listing.lms], worksheet.listing.source
    if worksheet.listing.anonymous:
        raise GraderError(f"{source} is anonymous, so no handout can be addressed. {_USE_THE_PAGE}")
    groups = _groups(worksheet)
    if not groups:
        return {student: lms.handout_folder(one) for student, one in worksheet.people.items()}
    folders: dict[str, str] = {}
    used, unknown = addresses_used(book, lms.name), []
    for group, students in groups.items():
        if len({owner_of(book, assignment, student) for student in students}) > 1:
            raise GraderError(
                f"{source} has {some(students)} in {group}, who would share one handout but are "
                f"not one group here. Give that file to `grader groups {assignment} FILE`."
            )
        known = [a for who, _, a in used if who in students and lms.is_group_address(a, group)]
        if known:
            folders |= dict.fromkeys(students, known[-1])
        else:
            unknown.append(group)
    why = f"{lms.title} addresses a group by a number that only a download of its work shows"
    if not folders:
        raise GraderError(f"{source} is of a group assignment, and {why}. {_USE_THE_PAGE}")
    if unknown:
        notes.append(f"Not served, because {why}: {some(unknown)}. {_USE_THE_PAGE}")
    return folders


def for_feedback(book: Gradebook, assignment: str, lms: Lms) -> dict[str, Route]:
    """By student."""
    addresses = return_addresses(book, assignment, lms.name)
    routes = {student: Route(address) for student, address in addresses.items()}
    owners = owners_by_student(book, assignment)
    list_id = worksheets.owners(book, lms).get(assignment)
    worksheet = load_list(book, list_id, assignment) if list_id else None
    groups = _groups(worksheet) if worksheet else {}
    if worksheet and worksheet.listing.anonymous and not groups:
        return {
            s: Route(a, a.partition("_assign")[0].replace("_", " ")) for s, a in addresses.items()
        }
    named = set(groups)
    for owner in filter(is_group, set(owners.values())) if not groups else ():
        members = [student for student in owners if owners[student] == owner]
        groups |= dict.fromkeys([owner, owner.partition("-")[2]], members)
    for group, students in groups.items():
        for address in (addresses.get(student, "") for student in students):
            if lms.is_group_address(address, group):
                heading = group if group in named else address.partition("_")[0]
                routes |= dict.fromkeys(students, Route(address, heading))
    return routes


def _groups(worksheet: MatchedList) -> dict[str, list[str]]:
    lms = SYSTEMS[worksheet.listing.lms]
    groups: dict[str, list[str]] = {}
    for student, person in sorted(worksheet.people.items()):
        if group := lms.group_of(person):
            groups.setdefault(group, []).append(student)
    return groups
