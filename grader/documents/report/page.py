"""The report as one page that stands alone."""

import math
import pickle
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup

from grader.course.assignment import Assignment
from grader.course.folder import Course
from grader.course.sandboxed import get_ready
from grader.documents.handouts.build import build_folder
from grader.documents.report import borrowing, fairness, fixes, items, reteach
from grader.documents.report.collect import Reader, owners_of, read_cohort
from grader.documents.report.records import Cohort, Numbers
from grader.documents.unchanged import Made
from grader.formats.digests import digest
from grader.formats.files import write_atomically
from grader.formats.progress import Stage, unwatched
from grader.gradebook.book import Gradebook
from grader.gradebook.papers import drawn_paper

_BARS = 20


def report_html(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    stage: Stage = unwatched,
    leads: bool = True,
    back: str = "",
) -> str:
    """Without `leads`, the page names no student. `back` is the address of the server's page
    that leads to it."""
    reader = Reader(course, assignment)
    with stage("Reading the class") as progress:
        cohort = read_cohort(reader, book, progress)

    def decoys(count: int, fewest: int) -> list[Numbers]:
        with stage("Drawing variants to compare with") as progress:
            return reader.decoys(count, progress=progress, fewest=fewest)

    found = borrowing.find_leads(cohort, decoys) if leads else None
    return render_report(course, assignment, cohort, found, back)


def write_report(
    course: Course,
    book: Gradebook,
    assignment: Assignment,
    path: Path,
    stage: Stage = unwatched,
    leads: bool = True,
) -> None:
    """The file is left alone if nothing that it rests on has changed."""
    get_ready(assignment, read_cohort)
    each, (count, owners) = [], owners_of(book, assignment)
    with stage("Looking for changes") as progress:
        for owner in owners:
            paper = drawn_paper(book, assignment, owner.mark.owner)
            each.append(digest(paper.digest if paper else "", pickle.dumps(owner)))
            progress(len(each), count)
    inputs = digest(repr([assignment.revision, assignment.config, leads]), *each)
    with Made(course, build_folder(course, assignment) / "report.made") as made:
        if not made.is_current(inputs, path):
            page = report_html(course, book, assignment, stage, leads)
            write_atomically(path, page.encode("utf-8", "replace"), private=leads)
            made.note(inputs, path)


def render_report(
    course: Course,
    assignment: Assignment,
    cohort: Cohort,
    leads: list[borrowing.Lead] | None,
    back: str = "",
) -> str:
    table = items.score_table(cohort)
    count = len(table.scores)
    sections, section_chance = items.compare_sections(cohort, table)
    body = course.render(
        "report/report.html.j2",
        assignment=assignment,
        back=back,
        cohort=cohort,
        count=count,
        table=table,
        titles={topic.id: topic.title for topic in cohort.topics},
        names={entry.numbers.owner: entry.name for entry in cohort.entries},
        advice={(n, m.label): m.feedback for n, p in assignment.parts.items() for m in p.mistakes},
        mistakes=reteach.named_mistakes(cohort),
        clusters=reteach.clusters(cohort),
        fixes=fixes.common_fixes(cohort),
        spread=_spread(table) if count >= items.FEWEST_FOR_A_MEAN and table.items else None,
        statistics=items.item_statistics(cohort, table),
        alpha=items.cronbach_alpha(table.for_alpha()),
        sections=sections,
        section_chance=section_chance,
        fairness=fairness.check_fairness(cohort, table),
        leads=leads,
        stamped=[entry for entry in cohort.entries if entry.stamp],
        families=len(set(cohort.families().values())),
        fewest={
            "mean": items.FEWEST_FOR_A_MEAN,
            "section": items.FEWEST_FOR_A_SECTION,
            "correlation": items.FEWEST_FOR_A_CORRELATION,
            "fairness": fairness.FEWEST,
        },
        odds=odds,
        level=borrowing.LEVEL,
    )
    return course.render(
        "report/page.html.j2", title=f"Report: {assignment.title}", body=Markup(body)
    )


def odds(chance: float) -> str:
    """As "1 in 3,000", rounded so as never to overstate the evidence."""
    if chance <= 1e-9:
        return "1 in a billion"
    times = 1 / chance + 1e-9
    unit = 10 ** math.floor(math.log10(times))
    return f"1 in {int(times // unit * unit):,}"


def _spread(table: items.Table) -> dict[str, Any]:
    percents = table.percents.round(6).clip(0, 100)
    bars = _BARS if len(percents) >= 100 else _BARS // 2
    return {
        "mean": percents.mean(),
        "deviation": percents.std(ddof=1),
        "quartiles": np.percentile(percents, [25, 50, 75]).tolist(),
        "counts": np.histogram(percents, bars, (0, 100))[0].tolist(),
    }
