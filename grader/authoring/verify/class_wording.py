"""What `verify --class` found, in words."""

from collections.abc import Iterator

from grader.checks.probes.inputs.traits import Edge
from grader.formats.wording import count, some
from grader.grading.inputs.class_search import ClassSearch, Gap

HEADERS = ("Part", "Full marks", "Inputs tried", "Differ")
_EDGES: dict[Edge, str] = {
    "negative": "a negative number",
    "zero": "a zero",
    "range": "a number outside their range",
    "repeat": "a repeated item",
    "empty": "something empty",
    "longer": "more items",
    "equal": "two values, or a value and a length, that are equal",
    "absent": "a value that is not among the items",
}
_MOST_DOUBTFUL = 3
_MOST_NAMED = 20


def part_rows(found: ClassSearch) -> Iterator[tuple[object, ...]]:
    for name, part in found.parts.items():
        gaps = (gap for gap in found.gaps if gap.part == name and not gap.is_doubtful)
        yield name, part.accepted, f"{part.inputs:,}", sum(len(gap.students) for gap in gaps)


def lines(found: ClassSearch) -> Iterator[str]:
    for name in found.parts:
        gaps = [gap for gap in found.gaps if gap.part == name]
        doubtful = [gap for gap in gaps if gap.is_doubtful]
        for gap in [each for each in gaps if not each.is_doubtful] + doubtful[:_MOST_DOUBTFUL]:
            yield from _gap_lines(gap)
        if more := doubtful[_MOST_DOUBTFUL:]:
            yield f"{name}: {count(len(more), 'more call')} probably outside the task.\n"


def _gap_lines(gap: Gap) -> Iterator[str]:
    yield f"{gap.part}: {gap.call}"
    yield f"    The solution: {gap.expected}"
    yield f"    {gap.students[0]}: {gap.got}"
    yield f"    {count(len(gap.students), 'student')}: {some(gap.students, _MOST_NAMED)}"
    yield f"    {gap.agreeing:,} of {gap.asked:,} with full marks agree with the solution here."
    if gap.edges:
        unlike = " and ".join(_EDGES[each] for each in sorted(gap.edges))
        yield f"    Unlike your calls, it has {unlike}."
    if gap.is_doubtful:
        yield "    Over a third of the class differs on such inputs: probably outside the task."
    elif 2 * gap.agreeing < gap.asked:
        yield "    Few agree: the input is probably outside the task, or the solution is wrong."
    yield ""


def conclusion(found: ClassSearch, name: str) -> str:
    if not found.parts:
        return f"{name} has no function part on which other inputs can be tried."
    if not (students := {each["student"] for each in found.as_json()}):
        return "No work with full marks was found to differ from the solution within the task."
    return (
        f"Work with full marks differs from the solution for {count(len(students), 'student')}. "
        "No mark has moved. If the task allows a call, add it to the part's `calls` and run "
        f"`grader regrade {name}`. If it does not, say so with valid=."
    )


def notes(found: ClassSearch, name: str, is_json: bool) -> Iterator[str]:
    doubtful = {student for gap in found.gaps if gap.is_doubtful for student in gap.students}
    if doubtful and is_json:
        yield (
            f"Left out: {count(len(doubtful), 'student')} whose work differs only on inputs that "
            "are probably outside the task. Without --json, some of those calls are shown."
        )
    for part, searched in found.parts.items():
        if searched.unsearched:
            yield (
                f"{part} was not searched for {some(searched.unsearched)}: its calls cannot be "
                "varied, it passes only by follow-through, or it went over a limit in the search."
            )
    if found.outdated:
        yield (
            f"Not searched, since the tests changed after grading: {some(found.outdated)}. "
            f"Run `grader regrade {name}` first."
        )
    if found.failed:
        causes = [f"{owner} ({cause})" for owner, cause in found.failed.items()]
        yield f"The search failed for {some(causes, 5)}."
