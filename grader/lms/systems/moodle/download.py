"""Whose work each folder of Moodle's download is."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from grader.formats.archives import ArchiveError, Entry
from grader.formats.wording import count, some
from grader.lms.lookup import ID, StudentLookup, name_key
from grader.lms.model import ClassList, Person, Upload
from grader.lms.stamps import stamped_owners
from grader.lms.systems.moodle.lists import NAME, read_timing

ENTRY = re.compile(
    r"(?P<name>[^/]*?)_(?:(?P<id>\d+)_)?assignsubmission_[a-z]+(?:_?/|_)(?P<file>.+)"
)
_NEEDS_WORKSHEET = (
    "Give this assignment's grading worksheet to `grader roster FILE --for ASSIGNMENT` and grade "
    "again"
)


def folder_for(name: str, number: str) -> str:
    """The folder of a feedback zip whose files Moodle gives to this participant or group."""
    plain = re.sub(r"""[&<>"`|':\\/*?\x00-\x1f]""", "", name.replace("_", " ")).lstrip(".~ ")
    return f"{plain or 'Participant'}_{number}_assignsubmission_file"


def is_called(shown: str, person: Person) -> bool:
    """Allows for a site that adds the username, and for anonymous marking."""
    words, name = set(name_key(shown).split()), set(name_key(person.name).split())
    hidden = re.sub(r"\d+$", "", person.cells["Identifier"])
    return bool(name and words >= name) or name_key(shown) == name_key(hidden)


def group_of(person: Person) -> str:
    return group_key(person.cells.get("Group", ""))


def group_key(name: str) -> str:
    """What a folder keeps of a group's name: "R&D: 1/2" is "Ramp;D 12" there. The order of the
    words counts, as "Lab 1 Team 2" is not "Lab 2 Team 1"."""
    words = re.split(r"[\s,_\-\u2010-\u2015]+", re.sub("amp;|[lg]t;", "", name))
    return " ".join(filter(None, map(name_key, words)))


def read_uploads(entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
    by_folder: dict[tuple[str, str], Upload] = {}
    for entry in entries:
        found = ENTRY.fullmatch(entry.name)
        assert found
        key, name = found["id"] or found["name"], found["name"]
        upload = by_folder.setdefault((key, name), Upload(key, name))
        upload.files.append(replace(entry, name=found["file"]))
        upload.return_address = folder_for(name, key) if found["id"] else ""
    uploads = list(by_folder.values())
    # A group's number can equal a participant's, so the number alone proves nothing.
    own = {
        upload.key: person
        for upload in uploads
        if (person := lookup.participants.get((NAME, upload.key)))
        and is_called(upload.shown_as, person)
    }
    list_id = None if own else _group_worksheet(uploads, lookup)
    namesakes = Counter(name_key(upload.shown_as) for upload in uploads)
    for upload in uploads:
        if (person := own.get(upload.key)) and is_called(upload.shown_as, person):
            _match_participant(upload, person, lookup)
        elif list_id is not None:
            _match_members(upload, list_id, lookup)
        elif own:
            _match_group(upload, lookup)
        else:
            _match_name(upload, lookup, namesakes[name_key(upload.shown_as)] > 1)
    _doubt_twins([one for one in uploads if one.key in own and not own[one.key].name], lookup)
    return uploads


def _group_worksheet(uploads: Sequence[Upload], lookup: StudentLookup) -> int | None:
    """A group download shares no number with its worksheet. So that is the one tied to this
    assignment, or else the only untied one, if the very same groups have handed in."""
    names = {group_key(upload.shown_as) for upload in uploads}

    def handed_in(listing: ClassList) -> set[str]:
        return {group_of(one) for one in listing.people if read_timing(one).submitted_at}

    lists = {n: one for n, one in lookup.worksheets.items() if one.lms == NAME}
    grouped = [n for n, one in lists.items() if names & set(map(group_of, one.people))]
    if (tied := lookup.tied_worksheets.get(NAME)) in grouped:
        return tied
    is_clear = len(grouped) == 1 and grouped[0] == max(lists)
    return grouped[0] if is_clear and handed_in(lists[grouped[0]]) == names else None


def _match_participant(upload: Upload, person: Person, lookup: StudentLookup) -> None:
    students = lookup.holders.get((NAME, upload.key))
    if students or person.name:
        upload.identify([students] if students else [], "is not in the class")
    else:
        _match_stamp(upload, lookup)
    _date(upload, person)


def _match_stamp(upload: Upload, lookup: StudentLookup) -> None:
    contents = []
    for entry in upload.files:
        with suppress(ArchiveError):
            contents.append(entry.read())
    owners = stamped_owners(contents)
    if len(owners) == 1 and len(found := lookup.find(ID, owners[0])) == 1:
        upload.students = (found[0],)
    else:
        upload.problem = (
            "is anonymous, and has no stamp that says whose numbers it was done on. Assign it, "
            "or reveal the identities in Moodle and import the worksheet again"
        )


def _doubt_twins(anonymous: Sequence[Upload], lookup: StudentLookup) -> None:
    """A stamp is the student's own word, so two participants with one stamp both wait."""
    keys: dict[str, set[str]] = {}
    for key, student in lookup.anonymous_authors.items():
        keys.setdefault(student, set()).add(key)
    for upload in anonymous:
        for student in upload.students:
            keys.setdefault(student, set()).add(upload.key)
    for upload in anonymous:
        others = keys[upload.students[0]] - {upload.key} if upload.students else set()
        if others and upload.key not in lookup.anonymous_authors:
            upload.students = ()
            upload.problem = f"was done on the same handout as the work of {some(sorted(others))}"


def _match_members(upload: Upload, list_id: int, lookup: StudentLookup) -> None:
    listing = lookup.worksheets[list_id]
    rows = [one for one in listing.people if group_of(one) == group_key(upload.shown_as)]
    if not rows:
        _match_group(upload, lookup)
        return
    upload.worksheet = list_id
    upload.note = f"The groups and their times are those of {listing.source}."
    if listing.anonymous:
        _match_anonymous_group(upload, rows, lookup)
        return
    upload.students = tuple(sorted(lookup.holders[NAME, one.key] for one in rows))
    ours = next((ids for ids in lookup.groups.values() if upload.students[0] in ids), ())
    if set(ours) > set(upload.students):
        others = some(sorted(set(ours) - set(upload.students)))
        upload.note += (
            f" {others} will share the mark of {upload.shown_as}, but are not in it there."
        )
    _date(upload, rows[0])


def _match_anonymous_group(upload: Upload, rows: Sequence[Person], lookup: StudentLookup) -> None:
    """Moodle hides the members and shows the group's name, so the tutor's own groups say who."""
    upload.students = lookup.group_called(rows[0].cells["Group"])
    _date(upload, rows[0])
    if not upload.students:
        upload.problem = (
            "is an anonymous group, and no group here has its name. Set the assignment's groups "
            "under the names that they have in Moodle, and grade again"
        )
    elif len(upload.students) != len(rows):
        upload.problem = (
            f"has {count(len(rows), 'member')} in Moodle and {len(upload.students)} here. "
            "Correct the assignment's groups, and grade again"
        )


def _date(upload: Upload, person: Person) -> None:
    timing = read_timing(person)
    if timing.is_draft:
        whose = " ".join(upload.students) if person.name else "its author"
        upload.problem = (
            f"is a draft that {whose} had not submitted when the worksheet "
            "was downloaded. Import a newer worksheet, or assign it to count it"
        )
    upload.late = bool(timing.late)
    upload.submitted_at, upload.time_is_from_list = timing.submitted_at, True
    if upload.submitted_at is None:
        upload.note = f"The worksheet has no readable time for some work. {_NEEDS_WORKSHEET}."


def _match_group(upload: Upload, lookup: StudentLookup) -> None:
    upload.key_lasts = upload.key.isdigit() and (NAME, upload.key) not in lookup.participants
    if upload.key_lasts and (assigned := lookup.find(NAME, upload.key)):
        upload.identify(assigned, "")
        return
    upload.students = lookup.group_called(upload.shown_as)
    if not upload.students:
        upload.problem = f"is not a participant or group that is known here. {_NEEDS_WORKSHEET}"


def _match_name(upload: Upload, lookup: StudentLookup, has_namesake: bool) -> None:
    upload.key_lasts = upload.key.isdigit() and (NAME, upload.key) not in lookup.participants
    named = lookup.named(upload.shown_as)
    if (upload.key_lasts and lookup.find(NAME, upload.key)) or not named:
        _match_group(upload, lookup)
    elif has_namesake or len(named) > 1:
        upload.problem = f"shares a name ({' or '.join(named)}). {_NEEDS_WORKSHEET}"
    else:
        upload.identify(named, "")
    upload.note = (
        "No grading worksheet covers this download, so it has no times and only names that are "
        f"unique in the class were matched. {_NEEDS_WORKSHEET}."
    )
