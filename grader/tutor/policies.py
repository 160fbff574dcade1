"""Changing the due time and the late policy in assignment.toml, which stays their one home."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import tomlkit

from grader.course.config import AssignmentConfig, checked_config
from grader.course.policy import Policy
from grader.course.sources import read_source
from grader.errors import AuthorError, GraderError
from grader.formats.digests import digest
from grader.formats.files import write_atomically
from grader.gradebook.history import Change
from grader.gradebook.marks.model import StudentMark
from grader.tutor.facade import OpenAssignment


@dataclass(frozen=True)
class PolicyEdit:
    text: str
    """The whole of the new assignment.toml."""
    config: AssignmentConfig
    replaces: str


def policy_digest(self: OpenAssignment) -> str:
    """Tells whether the policy is still the one that a tutor saw."""
    return _digest(self.spec.config)


def _digest(config: AssignmentConfig) -> str:
    return digest(config.policy.model_dump_json(), repr(dict(config.policy.section_dues)))


def edit_policy(
    self: OpenAssignment, settings: Mapping[str, Any], section_dues: Mapping[str, Any]
) -> PolicyEdit:
    """The file with these keys of `[policy]`; None removes one. All else in it is left as it is,
    comments too. Nothing is written."""
    file = self.spec.folder / "assignment.toml"
    old = read_source(file)
    document = tomlkit.parse(old)
    table = document.setdefault("policy", tomlkit.table())
    for key, value in settings.items():
        _put(table, key, value)
    for name, due in section_dues.items():
        _put(document["sections"][name], "due", due)
    try:
        config = checked_config(tomllib.loads(tomlkit.dumps(document)), file)
    except AuthorError as error:
        raise GraderError(error.problem) from None
    return PolicyEdit(tomlkit.dumps(document), config, old)


def _put(table: Any, key: str, value: Any) -> None:
    if value is None:
        table.pop(key, None)
    elif table.get(key) != value:
        table[key] = _inline(value) if isinstance(value, list) else value


def _inline(rows: list[dict[str, Any]]) -> Any:
    array = tomlkit.array()
    for row in rows:
        array.append(table := tomlkit.inline_table())
        table.update(row)
    return array


def policy_effects(self: OpenAssignment, edit: PolicyEdit) -> list[tuple[StudentMark, StudentMark]]:
    """Each mark that it would move, before and after."""
    edited = replace(self, spec=replace(self.spec, config=edit.config))
    with self.book.snapshot():
        pairs = zip(self.class_marks(), edited.class_marks(), strict=True)
        return [(old, new) for old, new in pairs if _worth(old) != _worth(new)]


def _worth(mark: StudentMark) -> tuple[object, ...]:
    return (mark.status, mark.total, mark.auto_total, mark.lateness.percent, mark.attempt)


def save_policy(self: OpenAssignment, edit: PolicyEdit) -> list[Change]:
    """Write it, enter it in the history, and queue any attempt that comes to count ungraded."""
    file = self.spec.folder / "assignment.toml"
    if _digest(edit.config) == policy_digest(self):
        return []
    edited = replace(self, spec=replace(self.spec, config=edit.config))
    with self.book.transaction():
        if read_source(file) != edit.replaces:
            raise GraderError("The assignment's settings have just been changed. Look again.")
        self.catch_up()
        edited.decide("policy", _in_brief(edit.config.policy))
        moved = edited.record_changes(self.who, "the due time or the late policy changed")
        for change in moved:
            edited.queue_if_ungraded(change.student)
        write_atomically(file.resolve(), edit.text, durable=True)
    return moved


def _in_brief(policy: Policy) -> dict[str, Any]:
    said = policy.model_dump(mode="json", exclude_defaults=True)
    if policy.due_at:
        said["due"] = policy.show(policy.due_at)
    if steps := policy.penalty_steps:
        said["penalty_steps"] = ", ".join(f"{each.percent:g}% after {each.after}" for each in steps)
    return said | {f"due for {name}": policy.show(at) for name, at in policy.section_dues.items()}
