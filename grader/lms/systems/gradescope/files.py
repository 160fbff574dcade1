"""Gradescope's files: roster, scores and the bulk export of submissions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from grader.errors import GraderError
from grader.formats.archives import Entry
from grader.formats.tables import Table
from grader.formats.times import parse_time
from grader.lms.lookup import EMAIL, ID, StudentLookup
from grader.lms.model import Upload
from grader.lms.systems.plain import Plain

MAX_NESTING = 100
_METADATA = "submission_metadata.yml"
_ENTRY = re.compile(r"(?P<folder>submission_\d+)/(?P<file>.+)")


class Gradescope(Plain):
    """Its class lists are plain tables, in which the student id may be empty."""

    name = "gradescope"
    title = "Gradescope"

    def exported(self, table: Table) -> bool:
        return table.has("SID") and table.has("Email") and table.has("Role", "Submission ID")

    def downloaded(self, name: str, lookup: StudentLookup) -> bool:
        return name == _METADATA or bool(_ENTRY.fullmatch(name))

    def uploads(self, entries: Sequence[Entry], lookup: StudentLookup) -> list[Upload]:
        metadata = _read_metadata(entries)
        uploads: dict[str, Upload] = {}
        for entry in entries:
            if found := _ENTRY.fullmatch(entry.name):
                folder = found["folder"]
                if folder not in uploads:
                    uploads[folder] = _upload(folder, metadata.get(folder), lookup)
                uploads[folder].files.append(replace(entry, name=found["file"]))
        return list(uploads.values())


def _read_metadata(entries: Sequence[Entry]) -> dict[str, Any]:
    import yaml

    entry = next((entry for entry in entries if entry.name == _METADATA), None)
    if entry is None:
        raise GraderError(
            f"This Gradescope export has no {_METADATA}, which says whose each folder is. "
            "Give the whole export, as it was downloaded."
        )
    # The base loader keeps every value as text, so an id keeps its leading zeros.
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    text, depth = entry.read(), 0
    try:
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise yaml.YAMLError(f"it is nested more than {MAX_NESTING} deep")
        metadata = yaml.load(text, loader)
        if not isinstance(metadata, dict):
            raise yaml.YAMLError("it lists no submissions")
    except yaml.YAMLError as error:
        cause = " ".join(str(error).split())
        raise GraderError(f"{_METADATA} is damaged ({cause}). Export it again.") from None
    return metadata


def _field(record: object, name: str) -> Any:
    """Keys are Ruby symbols, such as `:email`."""
    return record.get(f":{name}", record.get(name, "")) if isinstance(record, dict) else ""


def _upload(folder: str, record: object, lookup: StudentLookup) -> Upload:
    listed = _field(record, "submitters")
    submitters = listed if isinstance(listed, list) else []
    upload = Upload(folder, " and ".join(str(_field(person, "name")) for person in submitters))
    upload.submitted_at = parse_time(str(_field(record, "created_at")))
    if upload.submitted_at is None and submitters:
        upload.note = f"Some times in {_METADATA} cannot be read, so that work has no time."
    if not submitters:
        upload.problem = f"has no submitter in {_METADATA}"
    for person in submitters:
        number, email = (str(_field(person, name)).strip() for name in ("sid", "email"))
        # Students can edit their own id on Gradescope, so the two must not disagree.
        by_id, by_email = lookup.find(ID, number), lookup.find(EMAIL, email)
        found = [s for s in by_id if s in by_email] or sorted({*by_id, *by_email})
        if len(found) == 1:
            upload.students += (found[0],)
        else:
            upload.identify(found, f"is from {email or number}, who is not in the class")
    return upload
