"""The size of the class-wide handout page, and that Chromium gets exact handouts from it.

python -m benchmarks.class_page [--students 400] [--assignment dp-workshop]
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Goals, SimulatedClass, grader


def saved_by(page: Page, student: str) -> dict[str, bytes]:
    page.fill("input", student)
    page.press("input", "Enter")
    page.wait_for_selector("#found:visible, #problem:not(:empty)")
    files = {}
    for link in page.locator("#found a:visible").all():
        with page.expect_download() as download:
            link.click()
        files[download.value.suggested_filename] = download.value.path().read_bytes()
    return files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=400)
    parser.add_argument("--assignment", default="dp-workshop")
    options, goals = parser.parse_args(), Goals()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        root, name = Path(scratch, "course"), options.assignment
        ids = SimulatedClass.enrol(root, name, options.students).ids
        timed = grader(root, "hand-out", name, "-o", "class.html")
        size = (root / "class.html").stat().st_size
        print(f"{len(ids)} students of {name}: drawn and packed in {timed.seconds:.1f} s")

        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto((root / "class.html").as_uri())
        exact = 0
        for student in (ids[0], ids[-1]):
            grader(root, "build", name, "--student", student)
            folder = root / "build" / name / "students" / student
            built = {file.name: file.read_bytes() for file in folder.iterdir()}
            exact += saved_by(page, student) == built
        print(f"One student's files: {sum(map(len, built.values())) / 1e3:.0f} kB")
        goals.at_least("students of two who saved exactly their own files", exact, 2)
        goals.at_most("files offered to a stranger", len(saved_by(page, "stranger")), 0)
        goals.at_most("MB", size / 1e6, 5)
    goals.exit()


if __name__ == "__main__":
    main()
