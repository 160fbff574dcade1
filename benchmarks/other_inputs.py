"""What `grader verify --class` and shrinking find in real programs, with their course's tests.

The data is that of `benchmarks.refactory`. Every call is checked here against the task's wording,
and run again on the program and on the reference with none of the search's code.
"""

import argparse
import ast
import json
import re
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import Goals, grader
from benchmarks.refactory import Exercise, make_course, read_exercise
from grader.checks.probes.spec import Read, probe_to_json
from grader.sandbox.job import Cell, Check, Job, Limits, Runner
from grader.sandbox.local import LocalRunner


def _whole(items: Any) -> bool:
    return all(type(each) is int for each in items)


ALLOWED: dict[str, Callable[..., bool]] = {
    "search": lambda x, seq: _whole([x, *seq]) and list(seq) == sorted(seq),
    "remove_extras": lambda items: type(items) is list,
    "top_k": lambda items, k: type(items) is list and _whole([k, *items]) and 0 <= k <= len(items),
}


def is_allowed(function: str, call: str) -> bool | None:
    """None for a task whose rule is not written above."""
    if function not in ALLOWED:
        return None
    tree: Any = ast.parse(call, mode="eval").body
    return ALLOWED[function](*map(ast.literal_eval, tree.args))


def result_of(exercise: Exercise, code: str, expression: str, runner: Runner) -> Any:
    steps = Cell("1", exercise.whole(code)), Cell("2", f"_got = [{expression}]")
    check = Check("got", probe_to_json(Read("_got")))
    seen = runner.run(Job((*steps, check), limits=Limits(statement_seconds=2))).in_place["got"]
    return seen.value if seen.state == "ok" else None


def exposed(root: Path, exercise: Exercise, ids: list[str], jobs: int, goals: Goals) -> int:
    """How many programs labelled correct are confirmed to be wrong."""
    timed = grader(root, "verify", "real", "--class", "--json", "--jobs", jobs)
    programs, found = dict(zip(ids, exercise.programs, strict=True)), json.loads(timed.output)
    confirmed, refuted = set(), 0
    with closing(LocalRunner(1)) as runner:
        for each in found:
            label, name, code = programs[each["student"]]
            call = each["part"] + each["call"].removeprefix("call")
            want, got = (result_of(exercise, c, call, runner) for c in (exercise.reference, code))
            is_true = want is not None and got != want and is_allowed(each["part"], call)
            refuted += not is_true
            confirmed |= {name} if is_true and label == "correct" else set()
            print(f"    {name}: {call}{'' if is_true else '  NOT CONFIRMED'}")
    print(
        f"  {len(confirmed)} labelled correct are exposed, by "
        f"{len({each['call'] for each in found})} calls, in {timed.all_cpu:.0f} s of processor time"
    )
    goals.at_most("calls that are not confirmed", refuted, 0)
    goals.at_most("seconds for the search", timed.seconds, 300)
    return len(confirmed)


def shrunk(root: Path, jobs: int, goals: Goals) -> None:
    plain = grader(root, "feedback", "real", "--no-shrink", "--jobs", jobs).all_cpu
    seconds = grader(root, "feedback", "real", "--jobs", jobs).all_cpu - plain
    marks = json.loads(grader(root, "marks", "real", "--json").output)
    parts = [(name, part) for mark in marks for name, part in mark["parts"].items()]
    wrong = [(name, p["feedback"]) for name, p in parts if p["status"] not in ("correct", "blank")]
    calls = [
        (name, re.findall(rf"(?:^|found: )({name}\(.*?\)) (?:returned|raised|had not)", text))
        for name, text in wrong
        if "smallest failing input" in text
    ]
    numbers = [[len(re.findall(r"\d+", each)) for each in found] for _, found in calls]
    before, after = (median(each[at] for each in numbers if len(each) > 1) for at in (0, -1))
    print(
        f"  {len(calls)} of {len(wrong)} wrong functions get a smaller input, with a median of "
        f"{after:g} numbers for {before:g}, at {seconds / len(wrong):.2f} s of processor time each"
    )
    outside = sum(is_allowed(name, found[-1]) is False for name, found in calls)
    goals.at_most("shrunk inputs that the task does not allow", outside, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--questions", type=int, nargs="+", default=[1, 3, 5])
    parser.add_argument("--most", type=int, help="grade only so many programs of each label")
    parser.add_argument("--jobs", type=int, default=2)
    options, goals, total = parser.parse_args(), Goals(), 0
    for number in options.questions:
        exercise = read_exercise(options.checkout, number, options.most)
        print(exercise.name, flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "course")
            ids = make_course(root, exercise)
            grader(root, "roster", "roster.csv")
            grader(root, "build", "real")
            grader(root, "grade", "real", "work", "--jobs", options.jobs)
            total += exposed(root, exercise, ids, options.jobs, goals)
            shrunk(root, options.jobs, goals)
    goals.at_least("programs labelled correct that are exposed", total, 24)
    goals.exit()


if __name__ == "__main__":
    main()
