"""Borrowed answers and unfair parameters in simulated classes: what is found, and who is wronged.

python -m benchmarks.borrowing [--classes 20] [--students 400] [--only four|workshop] [--seed N]
"""

import argparse
import functools
import tempfile
import time
from pathlib import Path

from benchmarks.harness import Goals
from grader.documents.report.borrowing import find_leads
from grader.documents.report.fairness import check_fairness
from grader.documents.report.items import score_table
from tests.documents.report.classes import School, four_questions


def plant(school: School, ways: list[str], each: int) -> dict[str, tuple[str, str]]:
    """Make `each` students borrow in each way. Returns their way and their source."""
    planted, ids = {}, [question.id for question in school.assignment.questions]
    for paper, way in zip(school.papers, ways * each, strict=False):
        source = school.rng.choice(school.papers[len(ways) * each :])
        questions = ids if way.endswith("every question") else school.rng.sample(ids, 4)
        if way.startswith("answers"):
            school.hand_in(paper, school.ordinary(paper) | school.copied(source, questions), "")
        else:  # The copied code is broken, so its answers tell nothing.
            school.hand_in(paper, {}, school.givens(source, questions))
        planted[paper.owner] = (way, source.owner)
    return planted


def rates(school: School, ways: list[str], each: int) -> tuple[dict[str, float], int]:
    """The share found with the right source, by way, and how many leads were false."""
    planted, cohort = plant(school, ways, each), school.cohort()
    started = time.process_time()
    leads = {x.entry.numbers.owner: x.source for x in find_leads(cohort, school.reader.decoys)}
    print(f"  the search took {time.process_time() - started:.1f} CPU-seconds")
    found = [way for owner, (way, source) in planted.items() if leads.get(owner) == source]
    return {way: found.count(way) / each for way in ways}, len(leads) - len(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--classes", type=int, default=20)
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--only", choices=["four", "workshop"])
    parser.add_argument("--seed", type=int, default=1000, help="Of the classes with borrowers.")
    options, goals = parser.parse_args(), Goals()
    size = options.students
    with tempfile.TemporaryDirectory() as scratch:
        course = four_questions(Path(scratch, "course"))
        if options.only != "workshop":
            print(f"Four questions of 200 variants each, {size} students")
            ways = ["answers to four questions", "code of four questions"]
            school = School(course, "rest", size, options.seed)
            found, false = rates(school, ways, size // 4)
            for way, rate in found.items():
                goals.at_least(f"share found of {size // 4} who copied {way}", rate, 0.95)
            goals.at_most("false leads beside them", false, 0)
            named = unfair = 0
            decoys = functools.cache(school.reader.decoys)
            for seed in range(options.classes):
                cohort = School(course, "rest", size, seed).cohort()
                named += len(find_leads(cohort, decoys))
                unfair += any(
                    each.parameters for each in check_fairness(cohort, score_table(cohort))
                )
            goals.at_most(f"students named in {options.classes} honest classes", named, 1)
            print(f"  classes in which a parameter was called unfair: {unfair}")
        if options.only != "four":
            print(f"dp-workshop, {size} students")
            ways = ["answers to every question", "answers to four", "code of four"]
            school = School(course, "dp-workshop", size, options.seed + 1)
            found, false = rates(school, ways, size // 8)
            for way, rate in found.items():
                print(f"  found of {size // 8} who copied {way}: {rate:.0%}")
            goals.at_most("false leads beside them", false, 0)
    goals.exit()


if __name__ == "__main__":
    main()
