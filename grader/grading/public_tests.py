"""A pytest part's self-check on an upload: its public tests, and none of the hidden ones."""

from grader.checks.probes.observation import Observation
from grader.checks.probes.spec import probe_to_json
from grader.checks.probes.suite import Suite
from grader.checks.suites.pytests import public_part, results_of
from grader.course.variants.paper import Paper
from grader.sandbox.job import Check, Report


def public_suites(paper: Paper) -> dict[str, Suite]:
    return {
        name: public_part(probe)
        for key in paper.keys.values()
        for name, part in key.parts.items()
        if part.type.needs_project and isinstance(probe := key.probe(name), Suite)
    }


def public_check(paper: Paper, suite: Suite) -> Check:
    seconds = paper.assignment.parts[suite.name].seconds
    return Check(_key(suite), probe_to_json(suite), seconds)


def public_result(suite: Suite, report: Report) -> tuple[bool, str]:
    if not suite.tests:
        return True, "has only hidden tests, which run when it is graded"
    results = results_of(suite, report.in_place.get(_key(suite), Observation("error")))
    if lost := [each for each in results if each.status not in ("passed", "skipped")]:
        return False, " ".join(each.line() for each in lost[:3])
    return bool(results), "passes its public tests" if results else "could not be checked"


def _key(suite: Suite) -> str:
    return f"tests of {suite.name}"
