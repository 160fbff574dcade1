"""Finding students by whatever a file calls them. Each look-up gives all who fit."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.lms.model import ClassList, Person

ID, EMAIL, USERNAME = "id", "email", "username"


class StudentLookup:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.groups: dict[str, tuple[str, ...]] = {}
        self.participants: dict[tuple[str, str], Person] = {}
        """The stored class lists' rows, by LMS and key."""
        self.holders: dict[tuple[str, str], str] = {}
        """The student of each such row, where that is known."""
        self.worksheets: dict[int, ClassList] = {}
        """The assignment's own list, and those that are no assignment's yet."""
        self.tied_worksheets: dict[str, int] = {}
        """Its own, by LMS."""
        self.anonymous_authors: dict[str, str] = {}
        """By key, whose the anonymous work is that is already stored."""
        self.expected_files: set[str] = set()
        self._index: dict[tuple[str, str], set[str]] = defaultdict(set)

    def add_student(self, student: str, name: str, email: str) -> None:
        self.names[student] = name
        self.add(student, ID, student)
        self.add(student, EMAIL, email)
        self.add_name(student, name)

    def add_name(self, student: str, name: str) -> None:
        self.add(student, "name", name_key(name))
        self.add(student, "name without accents", _without_accents(name_key(name)))

    def add(self, student: str, system: str, value: str) -> None:
        if value:
            self._index[system, value.casefold()].add(student)

    def find(self, system: str, value: str) -> list[str]:
        return sorted(self._index.get((system, value.casefold()), ()))

    def find_any(self, value: str, systems: Iterable[str] = (ID, USERNAME, EMAIL)) -> list[str]:
        """Those found in the first of `systems` that knows `value`."""
        return next((found for system in systems if (found := self.find(system, value))), [])

    def named(self, name: str) -> list[str]:
        key = name_key(name)
        return self.find("name", key) or self.find("name without accents", _without_accents(key))

    def group_called(self, name: str) -> tuple[str, ...]:
        """The members of the group that an LMS calls "Team 7" and we call `group-team-7`."""
        found = [ids for group, ids in self.groups.items() if _group_key(group) == _group_key(name)]
        return found[0] if len(found) == 1 else ()


def _group_key(name: str) -> list[str]:
    words = re.findall(r"[^\W_]+", name.casefold())
    return words[1:] if words[:1] == ["group"] else words


def name_key(name: str) -> str:
    """A name without the order, case and punctuation that an LMS changes or drops."""
    text = unicodedata.normalize("NFKC", name).casefold()
    words = re.split(r"[\s,_\-\u2010-\u2015]+", re.sub("['’ʼ`´.\"&<>|:/\\\\()]", "", text))
    return " ".join(sorted(word for word in words if word))


def _without_accents(text: str) -> str:
    letters = (c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
    return " ".join(sorted("".join(letters).split()))
