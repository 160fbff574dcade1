"""Students' work, made from the staff copies that `grader build --staff` writes."""

import csv
import json

from tests.conftest import make_course, run_cli


class Tutor:
    """Does everything through the command line."""

    def __init__(self, folder, students):
        self.root = make_course(folder)
        self.enrol(students)

    def run(self, *args, code=0):
        result = run_cli(*args, cwd=self.root)
        assert result.exit_code == code, result.output
        return result.output

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return name

    def edit(self, name, old, new):
        text = (self.root / name).read_text(encoding="utf-8")
        assert old in text
        self.write(name, text.replace(old, new))

    def enrol(self, students):
        rows = [
            f"{s},{s.title()} Example,{s}@example.edu,{section}" for s, section in students.items()
        ]
        self.run("roster", self.write("roster.csv", "\n".join(["id,name,email,section", *rows])))
        self.run("build", "tiny", "--staff", "--jobs", 1)

    def work(self, student, *edits):
        """The student's solved notebook, with each (old, new) made in its cells."""
        file = self.root / f"build/tiny/staff/{student}/solution.ipynb"
        notebook = json.loads(file.read_text(encoding="utf-8"))
        for old, new in edits:
            cells = [cell for cell in notebook["cells"] if old in "".join(cell["source"])]
            assert cells, old
            for cell in cells:
                cell["source"] = "".join(cell["source"]).replace(old, new)
        return json.dumps(notebook)

    def grade(self, folder, notebooks):
        for student, text in notebooks.items():
            self.write(f"{folder}/{student}.ipynb", text)
        return self.run("grade", "tiny", folder, "--jobs", 1)

    def marks(self, field):
        result = run_cli("marks", "tiny", "--json", cwd=self.root)
        return {mark["student"]: mark[field] for mark in json.loads(result.stdout)}

    def fill(self, sheet, copy=None, marker=None, **items):
        """Fill in a marker's CSV sheet: for each student, the items or (column, value) pairs."""
        return fill_sheet(self.root / sheet, self.root / (copy or sheet), marker, items)


def fill_sheet(source, target, marker, entries):
    with source.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        entry = entries.get(row["student"].replace("-", "_"), "")
        row.update(entry if isinstance(entry, dict) else {"items": entry})
        row["marker"] = marker or row["marker"]
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return target
