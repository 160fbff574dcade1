"""Every page in Chromium: on a desk and a phone, light and dark, checked with axe-core.

    python -m benchmarks.pages [--pictures FOLDER] [--only PATTERN] [--demo FOLDER]

`--demo` saves time with a course that `grader demo --assignment dp-workshop` has made already.
Each width and each colour scheme is checked once as the page opens, and once with all of its folds
open. Exits 1 on any fault, or if some template of the server's was not shown.
"""

import argparse
import re
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from jinja2 import Environment, Template
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import CHECKOUT, Goals, grader
from benchmarks.page_tour import tour, tour_of_demo
from grader.sandbox.local import LocalRunner
from tests.web import looks
from tests.web.campus import Campus

_CHECKS = [
    ("phone", "light", False),
    ("desk", "dark", False),
    ("desk", "light", True),
    ("phone", "dark", True),
]
_UNFOLD = "document.querySelectorAll('details').forEach((fold) => (fold.open = true))"


def watch_templates(environment: Environment) -> set[str]:
    """A set that gains the name of each template as it is used."""
    used: set[str] = set()
    get = environment.get_template

    def watched(name: str, *others: object) -> Template:
        used.add(name)
        return get(name, *others)

    environment.get_template = watched
    return used


def inspect(page: Page, name: str, pictures: Path | None) -> Iterator[str]:
    for screen, scheme in looks.VIEWS if pictures else ():
        looks.set_view(page, screen, scheme)
        top = {"x": 0, "y": 0, "width": looks.SCREENS[screen]["width"], "height": 3000}
        page.screenshot(path=pictures / f"{name}.{screen}-{scheme}.png", full_page=True, clip=top)
    for screen, scheme, unfolded in _CHECKS:
        if unfolded:
            page.evaluate(_UNFOLD)
        looks.set_view(page, screen, scheme)
        yield from (f"{screen}, {scheme}: {fault}" for fault in looks.faults(page))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--demo", type=Path)
    options, goals, found = parser.parse_args(), Goals(), 0
    with (
        tempfile.TemporaryDirectory() as scratch,
        LocalRunner(jobs=1) as runner,
        Campus(Path(scratch, "course"), runner) as campus,
    ):
        demo = Path(scratch, "demo")
        if options.demo:
            shutil.copytree(options.demo, demo)
        else:
            grader(demo.parent, "demo", demo, "--assignment", "dp-workshop")
        used = watch_templates(campus.course.templates)
        pages = dict(tour(campus)) | dict(tour_of_demo(demo))
        pages = {name: html for name, html in pages.items() if re.search(options.only, name)}
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            for name, html in pages.items():
                looks.show(page, html, campus.stranger())
                for fault in inspect(page, name, options.pictures):
                    print(f"{name}, {fault}", flush=True)
                    found += 1
    folder = CHECKOUT / "templates"
    unseen = {str(file.relative_to(folder)) for file in folder.glob("web/**/*.j2")} - used
    goals.at_most(f"faults on {len(pages)} pages", found, 0)
    goals.at_most(f"templates not shown {sorted(unseen)}", len(unseen), 0)
    goals.exit()


if __name__ == "__main__":
    main()
