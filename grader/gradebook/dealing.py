"""Each owner's questions and section. They are stored among the draws, so they never change,
and they go wherever the numbers go: to a group, a backup or Gradescope."""

from collections import Counter
from collections.abc import Collection, Sequence

from grader.checks.probes.values import dumps, loads
from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.policy import sections_in
from grader.course.pools import GIVEN, QUESTIONS_OF, deal, shuffled
from grader.errors import GraderError
from grader.formats.wording import some
from grader.gradebook import groups, variants
from grader.gradebook.attempts import attempts_of
from grader.gradebook.book import Gradebook
from grader.gradebook.students import get_student, list_students

_BUILT_IN = "section:built in"


def assignment_of(book: Gradebook, assignment: Assignment, owner: str) -> Assignment:
    """With only the questions of an owner, or of a student's group."""
    if not assignment.pools:
        return assignment
    owner = groups.owner_of(book, assignment.name, owner)
    return assignment.given(variants.draw_names(book, assignment.name, owner))


def is_dealt(book: Gradebook, assignment: Assignment, owner: str) -> bool:
    """Whether it is known which questions the owner has."""
    return not assignment.pools or bool(variants.draw_names(book, assignment.name, owner))


def sections_of(book: Gradebook, assignment: str, student: str) -> list[str]:
    """Today's section and the one that they were built in, so that a move makes no work late."""
    owners = {student, groups.owner_of(book, assignment, student)}
    earlier = (_stored(book, assignment, owner, _BUILT_IN) for owner in owners)
    return [get_student(book, student).section, *filter(None, earlier)]


def deal_questions(
    course: Course, book: Gradebook, assignment: Assignment, owners: Sequence[str]
) -> None:
    """Give each owner what they lack of each pool. None is added once they have handed in."""
    if not (assignment.pools or assignment.config.sections):
        return
    if not any(_lacks(book, assignment, owner, {}, b"") for owner in owners):
        return
    name, key = assignment.name, course.secret + assignment.name.encode()
    # One transaction, or two commands could each deal an owner a different hand.
    with book.transaction():
        present = set(groups.owners(book, name))
        dealt = {
            each: len(present & variants.holders_of(book, name, GIVEN + each))
            for each in assignment.optional
        }
        for owner in sorted(owners, key=lambda each: shuffled(key, each)):
            new = _lacks(book, assignment, owner, dealt, key)
            variants.add_draws(book, name, owner, {each: (new[each], 0) for each in new})
            for question in assignment.optional:
                dealt[question] += GIVEN + question in new


def _lacks(
    book: Gradebook, assignment: Assignment, owner: str, dealt: dict[str, int], key: bytes
) -> dict[str, str]:
    """The draws to be stored, as text by name."""
    name = assignment.name
    names, section, new = variants.draw_names(book, name, owner), _section(book, name, owner), {}
    if assignment.config.sections and _BUILT_IN not in names:
        new[_BUILT_IN] = dumps({"section": section})
    if names and attempts_of(book, name, owner):
        return new
    if any(pool.sections for pool in assignment.pools):
        if (stored := _stored(book, name, owner, QUESTIONS_OF)) is None:
            stored = _only_section(assignment, owner, section)
            new[QUESTIONS_OF] = dumps({"section": stored})
        section = next(iter(sections_in(stored, assignment.config.section_names)), "")
    held = [question.id for question in assignment.given(names).questions]
    pools = [pool for pool in assignment.pools if pool.is_for(section)]
    return new | {GIVEN + each: dumps({}) for each in deal(pools, held, dealt, key, owner)}


def _section(book: Gradebook, assignment: str, owner: str) -> str:
    """A group's is the one that most of its members are in; of equals, the first member's."""
    team = groups.members(book, assignment, owner)
    found = Counter(get_student(book, each).section for each in team)
    return max(found, key=found.__getitem__, default="")


def _only_section(assignment: Assignment, owner: str, section: str) -> str:
    names = assignment.config.section_names
    if len(found := sections_in(section, names)) == 1:
        return found[0]
    where = f"the section {section!r}" if section else "no section"
    mend = f', or add [sections."{section}"] to assignment.toml' if section else ""
    raise GraderError(
        f"{owner} is in {where}, and {assignment.name} sets questions by section: "
        f"{some(names, 30)}. Put them in one of those with `grader roster`{mend}."
    )


def _stored(book: Gradebook, assignment: str, owner: str, name: str) -> str | None:
    text = variants.load_draw(book, assignment, owner, name)
    return str(loads(text)["section"]) if text else None


def check_sections(book: Gradebook, assignment: Assignment) -> None:
    """Refuse what looks like a misspelt section, whose students would get the wrong due time."""
    if not (dues := assignment.config.policy.section_dues):
        return
    names, roster = assignment.config.section_names, {s.section for s in list_students(book)}
    empty = dues.keys() - {name for each in roster for name in sections_in(each, names)}
    others = sorted(each or "no section" for each in roster if not sections_in(each, names))
    if empty and others:
        raise GraderError(
            f"{assignment.name} has a due time for {some(sorted(empty))}, where nobody is, and the "
            f"roster also has {some(others, 30)}. Spell each section in assignment.toml as the "
            "roster does, or remove it."
        )


def dealing_notes(
    course: Course, book: Gradebook, assignment: Assignment, students: Collection[str]
) -> list[str]:
    """Who keeps questions that today's pools and sections would not give them."""
    odd = []
    for student in students if assignment.pools else ():
        owner = groups.owner_of(book, assignment.name, student)
        held = {each.id for each in assignment_of(book, assignment, owner).questions}
        sections = sections_in(
            _section(book, assignment.name, owner), assignment.config.section_names
        )
        pools = [pool for pool in assignment.pools if any(map(pool.is_for, sections or [""]))]
        stray = held.intersection(assignment.optional).difference(*(pool.ids for pool in pools))
        if stray or any(len(held.intersection(pool.ids)) != pool.draw for pool in pools):
            odd.append(student)
    text = (
        f"The questions of {some(odd, 8)} are not what today's pools and sections would give. They "
        "keep them, and are marked on them. Before work begins, --redraw draws them again."
    )
    return [text] if odd else []
