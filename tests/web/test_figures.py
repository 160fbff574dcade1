"""A student's figure on the pages that staff see."""

import re

from tests.authors import read, replace_in
from tests.web.campus import STAFF

DRAWING = """
# %%
from matplotlib.figure import Figure

chart = Figure().subplots().plot([1, 5, 2])  # SOLUTION
"""


def test_the_record_and_the_marking_page_show_the_figure_that_the_code_drew(campus):
    folder = campus.course.solutions / "basics/fence"
    replace_in(folder / "question.py", "from grader import ", "from grader import plot, ")
    replace_in(folder / "question.py", "parts=[", "parts=[plot('chart'), ")
    template = folder / "solution.py.j2"
    template.write_text(read(template) + DRAWING, encoding="utf-8")
    campus["ada"].upload(campus.solved("ada", why="See the chart."))
    campus.work()
    for path in ("students/ada", "marking/parts/why"):
        page = campus["head"].get(f"{STAFF}/{path}", follow_redirects=True)
        assert len(re.findall(r'<img src="data:image/png;base64,iVBOR', page.text)) == 1, path
