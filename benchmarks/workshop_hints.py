"""Hints on dp-workshop, for slips that a model wrote into other code than the solution's."""

import json
import tempfile
from pathlib import Path

from benchmarks.harness import Goals, SimulatedClass, grader
from benchmarks.hints import processor_seconds
from tests.authoring.content.dp_work import NAME, second_solution, with_answers

# The question, the part, some of its right code, and what stands there instead.
SLIPS = [
    ("k-anonymity", "min_class_size", ".size().min()", ".size().max()"),
    ("k-anonymity", "min_class_size", "groupby(columns, observed", "groupby(columns[0], observed"),
    ("k-anonymity", "min_class_size", "True).size().min()", "True).size.min()"),
    ("k-anonymity", "generalise", "    table = table.copy()\n", ""),
    ("k-anonymity", "generalise", "    return table\n", "        return table\n"),
    ("k-anonymity", "generalise", "[high for _, high in", "[high for high, _ in"),
    ("k-anonymity", "incognito", "range(top, -1, -1)", "range(top, 0, -1)"),
    ("k-anonymity", "incognito", "if each)) and (", "if each)) or ("),
    ("randomised-response", "estimate_rate", "* (1 - p)\n", "* p\n"),
    ("randomised-response", "estimate_rate", "- by_coin * coin)", "- by_coin)"),
    ("randomised-response", "respond", "(p if truth else 0)", "(0 if truth else p)"),
    ("laplace-noise", "private_sum", "min(max(value, 0), h)", "max(min(value, 0), h)"),
    ("laplace-noise", "signed_sensitivity", "high if high > -low else -low", "high - low"),
    ("laplace-noise", "signed_sensitivity", "high > -low", "high > low"),
    ("large-epsilon", "max_probability", "np.e ** epsilon", "np.e * epsilon"),
    ("large-epsilon", "max_probability", "* np.e ** epsilon", "+ np.e ** epsilon"),
    ("random-record", "output_probability", "len(dataset))", "len(outputs))"),
    ("unbounded-income", "private_mean", "abs(u))) / n", "abs(u))) / len(values)"),
    ("unbounded-income", "mean_rmse", "math.sqrt(2) * bound", "2 * bound"),
    ("unbounded-income", "mean_rmse", "value > bound", "value < bound"),
    ("composition", "Ledger", "epsilon < 0 or epsilon >", "epsilon >"),
    ("composition", "Ledger", "self.budget - sum", "self.budget + sum"),
    ("composition", "Ledger", "        self.charges.append(epsilon)\n", ""),
    ("composition", "repeat_scale", "repeats * sensitivity / epsilon", "sensitivity / epsilon"),
    ("composition", "repeat_variance", "sensitivity ** 2 /", "sensitivity ^ 2 /"),
    ("composition", "repeat_variance", "return 2 * repeats", "return repeats"),
]


def hand_in(students: SimulatedClass) -> None:
    for (paper, sheet), (question, _, right, slip) in zip(students.papers(), SLIPS, strict=True):
        code = second_solution(paper, sheet)
        if right not in code[question]:
            raise SystemExit(f"{question} has no {right!r}:\n{code[question]}")
        code[question] = code[question].replace(right, slip, 1)
        (content,) = with_answers(sheet, code).values()
        (students.root / "work").mkdir(exist_ok=True)
        (students.root / "work" / f"{paper.owner}.ipynb").write_bytes(content)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "course")
        students = SimulatedClass.enrol(root, NAME, len(SLIPS))
        grader(root, "build", NAME)
        hand_in(students)
        grader(root, "grade", NAME, "work")
        before = processor_seconds()
        grader(root, "feedback", NAME, "--hints")
        seconds = processor_seconds() - before
        marks = json.loads(grader(root, "marks", NAME, "--json").output)
    hinted = 0
    for mark, (_, name, _, slip) in zip(marks, SLIPS, strict=True):
        part = mark["parts"][name]
        hinted += "hint_lines" in part
        print(f"{name} with {slip!r}: {part['status']}, lines {part.get('hint_lines')}")
    print(f"{hinted} of {len(SLIPS)} got a hint, at {seconds / len(SLIPS):.1f} s each")
    goals = Goals()
    goals.at_least("share of slips with a proven hint", hinted / len(SLIPS), 0.55)
    goals.exit()


if __name__ == "__main__":
    main()
