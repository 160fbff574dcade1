"""Accidents that befall the solved `tiny` worksheet, each with its fair outcome."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.grading.submissions.drafts import zipped

FIELD, FENCE, TWO = "rectangle-answer-1", "fence-answer-1", "spread-answer-1"
BODY = "return max(values) - min(values)"
PARTS = ("area", "perimeter", "cost", "spread", "total_size")


@dataclass
class Accident:
    edit: Callable
    """Changes a Draft. For a file's accident: takes a Draft and a form, and returns the files."""
    lost: dict = field(default_factory=dict)
    """The status of each part that is not `correct`."""
    review: str = ""
    flag: str = ""
    feedback: str = ""
    slow: bool = False
    needs_cells: bool = False
    """Whether it is no accident in a script without cell marks."""


def lose(edit, feedback="", slow=False, **lost):
    return Accident(edit, lost, feedback=feedback, slow=slow)


def between(source):
    return lambda d: d.after("rectangle-check", source)


def in_spread(body):
    return lambda d: d.swap(TWO, BODY, body)


DEEP = (
    "import sys\nsys.setrecursionlimit(10**7)\nclass Deep:\n  def __repr__(self): return repr(self)"
)
GROW = "hoard = []\nwhile True: hoard.append(bytearray(50_000_000))"

EDITS = {
    # A statement fails
    "scratch NameError": Accident(lambda d: d.prepend(FIELD, "print(nothing)")),
    "absent package": Accident(lambda d: d.prepend(TWO, "import not_a_package")),
    "laptop path": Accident(lambda d: d.prepend(TWO, r"open('C:\\Users\\me\\data.csv')")),
    "input": Accident(lambda d: d.prepend(FENCE, "name = input('Name? ')")),
    "exit": Accident(lambda d: d.prepend(FIELD, "import sys\nsys.exit(1)\nexit()\nquit()")),
    "answer raises": lose(
        lambda d: d.put(FENCE, "share = 1 / 0\ncost = share * price"),
        "share = 1 / 0",
        cost="error",
    ),
    "its helper does not parse": lose(
        lambda d: d.swap(TWO, BODY, "return gap(values)").prepend(TWO, "def gap(v) return 1"),
        "gap was never set, because",
        spread="error",
    ),
    "givens read from a laptop": Accident(
        lambda d: d.put("fence-given-1", "price = int(open('/Users/me/price.txt').read())"),
        flag="edited-givens",
    ),
    "raises below its gap": lose(
        lambda d: d.stub(FENCE).append(FENCE, "cost = 1 / 0"), "cost = 1 / 0", cost="error"
    ),
    "function raises": lose(in_spread("return values[99]"), "values[99]", spread="error"),
    # Code does not parse
    "missing colon": lose(
        lambda d: d.swap(TWO, "def spread(values):", "def spread(values)"),
        "SyntaxError",
        spread="error",
    ),
    "unclosed bracket": lose(in_spread("return max(values - min(values)"), spread="error"),
    "unclosed string": Accident(lambda d: d.prepend(FIELD, "print('so far")),
    "unclosed docstring": Accident(between('"""notes to self')),
    "prose in code": Accident(lambda d: d.prepend(FENCE, "I think it's this (maybe")),
    # Never ends, or dies
    "loop in a function": lose(in_spread("while True: pass"), slow=True, spread="timeout"),
    "endless printing": Accident(between("while True: print('x' * 99)"), slow=True),
    "loop that sets an answer": lose(
        lambda d: d.put(FENCE, "cost = sum(iter(int, 1))"), slow=True, cost="timeout"
    ),
    "deep recursion": Accident(between(f"{DEEP}\nrepr(Deep())"), slow=True),
    "kills its process": lose(in_spread("import os; os._exit(3)"), spread="error"),
    "memory between questions": Accident(between(GROW + "\ndel hoard"), slow=True),
    "memory in a function": lose(
        in_spread(GROW.replace("\n", "\n    ")), slow=True, spread="out-of-memory"
    ),
    # Right, in another form
    "other types": Accident(
        lambda d: (
            d.append(FIELD, "import numpy as np\narea = np.float64(area)")
            .append(FENCE, "from fractions import Fraction\ncost = Fraction(cost)")
            .swap(TWO, BODY, f"print(values); {BODY}")
        )
    ),
    # Notebook habits
    "magics": Accident(
        lambda d: (
            d.after("setup", "%matplotlib inline\n!pip install nothing-at-all")
            .after("setup", "from google.colab import drive\ndrive.mount('/content/drive')")
            .prepend(FIELD, "%%time")
            .put(FENCE, "%time cost = perimeter * price")
        )
    ),
    "plot": Accident(
        between("import matplotlib.pyplot as plt\nplt.plot([1])\nplt.show()"), slow=True
    ),
    "self-check in a loop": Accident(
        lambda d: d.put(
            FENCE, "for q in ['fence']:\n    self_check(q)\n    cost = perimeter * price"
        )
    ),
    # State is disturbed
    "built-ins rebound": Accident(lambda d: d.last("open = 101.5\nabs = 3\nprint = 4")),
    "built-in rebound and called in one answer": Accident(
        lambda d: d.put(FENCE, "max = max(perimeter, 0)\ncost = max(perimeter * price, 0)")
    ),
    "argument changed": Accident(
        in_spread("top, low = max(values), min(values); values.clear(); return top - low")
    ),
    "given as a loop variable": Accident(
        lambda d: d.prepend(FENCE, "for price in (1, 2): pass"), flag="put-back: price"
    ),
    "earlier answer as a loop variable": Accident(
        between("for perimeter in range(3): pass"), flag="put-back: perimeter"
    ),
    "answer as a loop variable in its own cell": Accident(
        lambda d: d.append(FIELD, "for area in range(3): pass"), flag="put-back: area"
    ),
    "answer as an exception's name": Accident(
        between("try: 1 / 0\nexcept Exception as perimeter: pass"), flag="put-back: perimeter"
    ),
    "given of an earlier question reused": Accident(
        lambda d: between("width = 0")(d).put(FENCE, "cost = 2 * (width + height) * price"),
        flag="put-back: width",
    ),
    "given that a function reads is reused below it": Accident(
        lambda d: d.swap(TWO, BODY, f"{BODY} + 0 / price").append(TWO, "price = 0"),
        flag="put-back: price",
    ),
    "loop variable that is meant": Accident(
        lambda d: d.put(FENCE, "for width in [perimeter]: pass\ncost = width * price")
    ),
    "wrong whatever is put back": lose(
        lambda d: d.put(FENCE, "for price in (1, 2): pass\ncost = -perimeter * price"),
        cost="wrong",
    ),
    "given changed below its cell": Accident(
        lambda d: d.after("fence-given-1", "price = -1"), {"cost": "wrong"}, flag="edited-givens"
    ),
    "function changes the answer that it is tried on": Accident(
        lambda d: d.put(
            FENCE,
            "import numpy as np\ncost = np.array([perimeter * price])\n"
            "def show(values):\n    rows = values\n    rows[0] = 0\nshow(cost)\ncost = cost[0]",
        ),
        flag="put-back: cost",
    ),
    "function changes a global when it is tested": Accident(
        lambda d: in_spread(f"global price; price = 0; {BODY}")(d).swap(
            TWO, "abs(value)", "abs(value) + 0 / price"
        ),
        flag="put-back: price",
    ),
    "built-in made another function": Accident(
        between("def max(a): return a\nabs = lambda x: 0"), flag="put-back: abs, max"
    ),
    "star import": Accident(
        lambda d: between("from numpy import *")(d).swap(TWO, "abs(value)", "max(value, -value)")
    ),
    "helper's name reused": Accident(
        lambda d: (
            d.prepend(TWO, "def size(x): return abs(x)")
            .swap(TWO, "abs(value)", "size(value)")
            .append(TWO, "size = 3")
        )
    ),
    # A name is reused
    "loop variable between": Accident(between("for area in range(3): pass")),
    "loop variable in a later answer": Accident(lambda d: d.prepend(TWO, "for cost in [1]: pass")),
    "loop variable above the self-check": Accident(
        lambda d: d.after(FIELD, "for area in range(3): pass"), needs_cells=True
    ),
    "reassigned at the end": Accident(lambda d: d.last("area = cost = 0\nspread = 'wide'")),
    "reused without headings": Accident(
        lambda d: d.prepend(FENCE, "for area in [1]: pass").delete("heading", "check")
    ),
    "reused in bare code": Accident(
        lambda d: d.prepend(FENCE, "area = 0").prepend(TWO, "for cost in [1]: pass").keep("answer")
    ),
    # Out of order
    "helper further down": Accident(
        lambda d: d.swap(TWO, BODY, "return gap(values)").last("gap = lambda v: max(v) - min(v)")
    ),
    "a value's helper further down": Accident(
        lambda d: d.put(FENCE, "cost = times(perimeter, price)").last("times = lambda a, b: a * b")
    ),
    "answer further down": Accident(lambda d: d.stub(FENCE).last("cost = perimeter * price")),
    "answers moved to the end": Accident(lambda d: d.move_to_end(FIELD)),
    "answer above its gap": Accident(
        lambda d: d.stub(FENCE).after("fence-given-1", "cost = perimeter * price")
    ),
    "better further down": Accident(
        lambda d: d.put(FENCE, "cost = 1").last("cost = perimeter * price"),
        {"cost": "needs-review"},
        review="cost: cost is set again further down",
    ),
    "no better further down": lose(
        lambda d: d.put(FENCE, "cost = 1").last("cost = 2"), cost="wrong"
    ),
    # Cells are damaged
    "duplicated": Accident(lambda d: d.duplicate(FIELD).duplicate("fence-given-1")),
    "duplicated, and not repeatable": Accident(
        lambda d: d.put(FENCE, "price *= perimeter\ncost = price").duplicate(FENCE),
        needs_cells=True,
    ),
    "duplicated and left empty": Accident(
        lambda d: d.duplicate(TWO).put("copy", "def spread(values):\n    ...")
    ),
    "copied to another question": Accident(
        lambda d: d.duplicate(FIELD).put("copy", "area = 1").move_to_end("copy")
    ),
    "set-up and givens deleted": Accident(
        lambda d: d.delete("setup", "given-1"), flag="restored-givens: rectangle, fence"
    ),
    "givens emptied": Accident(lambda d: d.put("fence-given-1", "# oops"), flag="restored-givens"),
    "givens turned to text": Accident(lambda d: d.retype("fence-given-1", "markdown")),
    "givens edited": Accident(
        lambda d: d.put("fence-given-1", "price = 1"),
        {"cost": "wrong"},
        flag="edited-givens: fence",
    ),
    "typed into a self-check": Accident(
        lambda d: d.stub(FENCE).append("fence-check", "cost = perimeter * price")
    ),
    "typed into a lab": Accident(lambda d: d.append("spread-lab-1", d.text(TWO)).stub(TWO)),
    "typed into the set-up": Accident(lambda d: d.append("setup", d.text(TWO)).delete(TWO)),
    "question deleted": lose(
        lambda d: d.delete(*(c["id"] for c in d.cells if c["id"].startswith("fence"))), cost="blank"
    ),
    # An answer is not code
    "turned into Markdown": Accident(
        lambda d: d.retype(FENCE, "markdown"), {"cost": "needs-review"}, review="cost: The code"
    ),
    "what a later answer needs turned into Markdown": Accident(
        lambda d: d.retype(FIELD, "markdown").swap(TWO, BODY, "return 1 / 0"),
        dict.fromkeys(("area", "perimeter", "cost"), "needs-review") | {"spread": "error"},
        review="cost fails, perhaps only because the code for area did not run",
    ),
    "functions turned into raw": Accident(
        lambda d: d.retype(TWO, "raw"),
        {"spread": "needs-review", "total_size": "needs-review"},
        review="spread: The code",
    ),
    "gap turned into Markdown": lose(
        lambda d: d.stub(FENCE).retype(FENCE, "markdown"), cost="blank"
    ),
}


def one(draft, form):
    ((name, content),) = draft.files(form).items()
    return name, content


def recoded(encoding, line_end="\n"):
    def files(draft, form):
        name, content = one(draft.prepend(FIELD, "# café – naïve\nunité = '£'"), form)
        return {name: content.decode().replace("\n", line_end).encode(encoding)}

    return files


def renamed(pattern):
    return lambda d, form: {pattern.format(one(d, form)[0]): one(d, form)[1]}


def beside(others):
    return lambda d, form: {**d.files(form), **others(d, form)}


def odd_kernel(draft, form):
    draft.json["metadata"]["kernelspec"] = {"name": "conda-base-py", "display_name": "base"}
    output = {"output_type": "stream", "name": "stdout", "text": ["0123456789" * 2_200_000]}
    draft.cell(FIELD)["outputs"] = [output]
    return draft.files(form)


def zipped_folder(draft, form):
    name, content = one(draft, form)
    older = one(draft.put(FENCE, "cost = 1"), form)[1]
    members = {f"hw/{name}": content, f"__MACOSX/hw/._{name}": b"\0\5\26\7"}
    return {"hw.zip": zipped(members | {f"hw/.ipynb_checkpoints/{name}": older})}


def with_module(draft, form):
    module = draft.text(TWO).encode()
    return {**draft.put(TWO, "from mine import spread, total_size").files(form), "mine.py": module}


def as_stub(draft, form):
    return {f"handout-{n}": c for n, c in type(draft)(draft.worksheet, False).files(form).items()}


def restamped(old, new):
    def files(draft, form):
        draft.json["metadata"] = {}
        name, content = one(draft, form)
        text = content.decode().replace(old.format(draft.worksheet.owner), new)
        return {name: text.encode()}

    return files


def unrelated(draft, form):
    draft.json["metadata"] = {}
    return draft.keep(FIELD).put(FIELD, "x = 1").files(form)


def unusable(files, review):
    return Accident(files, dict.fromkeys(PARTS, "needs-review"), review)


FILES = {
    "BOM": Accident(recoded("utf-8-sig", "\r\n")),
    "Windows-1252": Accident(recoded("cp1252")),
    "UTF-16": Accident(recoded("utf-16")),
    "odd kernel and huge output": Accident(odd_kernel),
    "renamed": Accident(renamed("Copy of {} (1)")),
    "JSON suffix": Accident(renamed("{}.json")),
    "text suffix": Accident(renamed("{}.txt")),
    "no suffix": Accident(renamed("homework")),
    "zipped folder": Accident(zipped_folder),
    "identical copy": Accident(beside(renamed("copy-{}"))),
    "handout beside it": Accident(beside(as_stub)),
    "export beside it": Accident(beside(lambda d, _: {"export.py": d.jupyter_export().encode()})),
    "PDF beside it": Accident(beside(lambda d, _: {"work.pdf": b"%PDF-1.7"})),
    "helper module": Accident(with_module),
    "empty": unusable(lambda d, form: {one(d, form)[0]: b""}, "is empty"),
    "PDF": unusable(lambda d, form: {"work.pdf": b"%PDF-1.7"}, "a PDF"),
    "PDF renamed": unusable(lambda d, form: {one(d, form)[0]: b"%PDF-1.7"}, "is a PDF"),
    "unrelated": unusable(
        unrelated,
        "none of the questions",
    ),
    "cut in half": unusable(lambda d, _: {"w.ipynb": d.notebook().encode()[:3000]}, "cut short"),
    "script cut in half": Accident(
        lambda d, _: {"w.py": d.percent().partition("def spread")[0].encode()},
        {"spread": "blank", "total_size": "blank"},
        review="seems cut short",
    ),
    "zip that climbs out": unusable(
        lambda d, form: {"w.zip": zipped({"../w.py": d.percent()})}, "leads outside"
    ),
    "two candidates": Accident(
        beside(lambda d, form: renamed("z-{}")(d.put(FENCE, "cost = 1"), form)),
        review="different candidates",
    ),
    "another assignment": Accident(
        restamped("assignment=tiny", "assignment=week2"), review="another assignment"
    ),
    "another student": Accident(
        restamped("for={}", "for=somebody"), review="another student, somebody", flag="borrowed"
    ),
}
