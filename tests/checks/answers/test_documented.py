"""Every example in the pages on answer types is a sound question, and marks as its table says."""

import re
from pathlib import Path

import pytest

import grader
from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observe import observe
from grader.course.variants.checks import all_faults
from tests.authors import original_of, read, write_question
from tests.checks.answers.examples import question_file

DOCS = Path(__file__).parents[3] / "docs"
PAGE = "\n".join(read(DOCS / name) for name in ("answer-types.md", "data-answers.md"))
CODE = r"```python\n((?:(?!```).*\n)+)```\n"
EXAMPLES = re.findall(rf"{CODE}{CODE}\n\| Answer \| Status \|\n.*\n((?:\|.*\n)+)", PAGE)
IMPORTS = """
from fractions import Fraction
from types import SimpleNamespace
import numpy as np
import pandas as pd
"""


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda each: re.findall(r"\w+", each[1])[0])
def test_an_example(course_dir, example):
    declaration, solution, table = example
    write_question(
        course_dir, "q", f"# %%{IMPORTS}\n# %%\n{solution}", question_file(IMPORTS + declaration)
    )
    paper = original_of(course_dir, "q")
    assert not list(all_faults(paper, "q", thorough=True))
    key = paper.key("q")
    ((name, part),) = key.parts.items()
    rows = re.findall(r"\| `(.*)` \| (\S+) \|", table)
    assert len(rows) == table.count("\n")
    for answer, status in rows:
        seen = observe(key.probe(name), {name: eval(answer, dict(key.namespace()))})
        assert judge_part(key, part, seen, {}).status == status, answer


def test_no_example_is_left_out():
    (lone,) = re.findall(rf"(?<!```\n){CODE}(?!```)", PAGE)
    assert eval(lone, {"written": grader.written, "Rubric": grader.Rubric}).points == 3
    assert PAGE.count("```python") == 2 * len(EXAMPLES) + 1
