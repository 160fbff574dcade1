"""An accident costs only the part that it breaks."""

import pytest

from tests.sandbox.jobs import QUICK, answers, calls, late_answers, read

DOUBLE = "def double(x):\n    return 2 * x\n"
ENDLESS_RECURSION = """
import sys
sys.setrecursionlimit(10**8)
def dive(n):
    return dive(n + 1)
"""


def around(run, accident, **limits):
    """Run an accident between two right answers, all in one cell, and return what was skipped."""
    report = run(
        f"a = 1\n{accident}\n{DOUBLE}b = 2", read("a"), read("b"), calls("double", 4), **limits
    )
    assert answers(report) == {"a": 1, "b": 2, "double": [8]}
    return [(each.cause, each.failure.type) for each in report.skipped]


@pytest.mark.parametrize(
    ("statement", "error"),
    [
        ("print(scratch)", "NameError"),
        ("import absent_package", "ModuleNotFoundError"),
        ("open('C:/Users/me/data.csv')", "FileNotFoundError"),
        ("name = input('Name? ')", "EOFError"),
        ("import sys; sys.exit(1)", "SystemExit"),
        ("import absent_package, math\nmath.pi", "ModuleNotFoundError"),
        ("exit()", "SystemExit"),
        ("quit()", "SystemExit"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("class Odd(Exception):\n    __str__ = None\nraise Odd", "Odd"),
        ("if __name__ == '__main__':\n    1 / 0\n    a = 1", "ZeroDivisionError"),
    ],
)
def test_a_statement_fails(run, statement, error):
    assert around(run, statement) == [("error", error)]


@pytest.mark.parametrize(
    "broken",
    [
        "def f(x)\n    return x",
        "class A:\n    def good(self):\n        return 1\n\n    def bad(self)\n        return 2",
        "c = f(1,\n    2",
        "c = [1, 2",
        "c = 'open",
        "def f():\n    '''never closed\n    return 1",
        "def f():\n        x = 1\n    return x",
        "    c = 3",
        "def f():\n    # to do",
        "return 3",
        "print 'hello'",
        "c = dict(\na=5,\nb=6 7,\n)",
        "@staticmethod\ndef f(:\n    pass",
        "Here is my answer, and it's wrong",
        "c = 1\0",
        "c = " + "(" * 500,
    ],
)
def test_code_that_does_not_parse_costs_only_its_statement(run, broken):
    assert [cause for cause, _ in around(run, broken)] == ["syntax"]


def test_a_lost_answer_carries_the_line_that_lost_it(run):
    report = run("x = 1\n\ndef f(x)\n    return x\ny = x / 0\nz = y + 1", calls("f", 1), read("z"))
    f, z = report.in_place["f"].failure, report.in_place["z"].failure
    assert (f.type, f.cell, f.line, f.code) == ("SyntaxError", "1", 3, "def f(x)")
    assert (z.type, z.line, z.code) == ("ZeroDivisionError", 5, "y = x / 0")
    assert [each.names for each in report.skipped] == [("f",), ("y",), ("z",)]


@pytest.mark.parametrize(
    "loop",
    [
        "while True: print('again')",
        "import time; time.sleep(1000)",
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "import itertools; sum(itertools.count())",
        "while True: a += 1",
    ],
)
def test_an_endless_statement_is_skipped(run, loop):
    assert around(run, loop, **QUICK) == [("timeout", "Timeout")]


def test_an_endless_function_costs_its_own_part_under_its_own_limit(run):
    source = f"""import time
def spin(x):
    try:
        while True: pass
    except BaseException:
        return x
def slow(x):
    time.sleep(0.5)
    return x
{DOUBLE}"""
    steps = calls("spin", 1), calls("slow", 1, seconds=20), calls("double", 1)
    report = run(source, *steps, "later = 1", **QUICK)
    assert answers(report) == {"spin": "timeout", "slow": [1], "double": [2]}
    assert report.at_end == {}


def test_what_a_stopped_statement_would_have_defined_names_the_timeout(run):
    report = run("n = 0\nwhile True: total = n\nmean = total / 2", read("mean"), **QUICK)
    assert answers(report) == {"mean": "timeout"}


def test_the_whole_job_has_a_limit_which_is_no_mark(run):
    report = run("a = 1", read("a"), "while True: pass", read("b"), total_seconds=0.2)
    assert "total_seconds" in report.fault
    assert list(report.in_place) == ["a"]


@pytest.mark.parametrize(
    ("statement", "causes"),
    [
        ("import os; os._exit(0)", {"crash"}),
        ("import ctypes; ctypes.string_at(0)", {"crash"}),
        ("import os; os.kill(os.getpid(), 9)", {"crash"}),
        ("held = []\nwhile True: held.append(open('f', 'w'))", {"crash"}),
        ("import os; os.closerange(0, 256)", {"crash"}),
        ("held = []\nwhile True: held.append(bytes(10**6) + b'x')", {"out-of-memory"}),
        (ENDLESS_RECURSION + "dive(0)", {"crash", "out-of-memory"}),
    ],
)
def test_a_fatal_statement_is_left_out_of_the_replay(run, statement, causes):
    ((cause, _),) = around(run, statement, memory_mb=32)
    assert cause in causes


def test_fatal_functions_cost_their_own_parts(run):
    source = "import os\ndef die(x): os.abort()\ndef hog(x): return bytearray(2**31)\n" + DOUBLE
    report = run(source, calls("die", 1), calls("hog", 1), calls("double", 1), "later = 1")
    assert answers(report) == {"die": "error", "hog": "out-of-memory", "double": [2]}
    assert "Abort" in report.in_place["die"].failure.message
    assert report.at_end == {}


@pytest.mark.parametrize(
    "habit",
    [
        "%matplotlib inline",
        "!pip install numpy",
        "!echo it's (",
        "%pip install -q seaborn",
        "pip install pandas",
        "%load_ext autoreload\n%autoreload 2",
        "%timeit while True: pass",
        "%reset -f",
        "len?",
        "files = !ls",
        "if True:\n    !ls\n    %time a = 1",
        "from google.colab import drive\ndrive.mount('/content/drive')",
        "display(a)\nfrom IPython.display import HTML, display\ndisplay(HTML('<b>'))",
        "breakpoint()",
        "import asyncio\nawait asyncio.sleep(0)",
        "from __future__ import annotations\ndef f(x: Unknown): pass",
    ],
)
def test_notebook_habits_have_no_effect(run, habit):
    assert around(run, habit) == []


def test_cells_keep_the_meaning_that_they_have_in_a_notebook(run):
    report = run(
        "%%time\noops\na = 1",
        "\n%%capture out\nb = 2",
        "%%writefile helper.py\nc = 3",
        "from helper import c",
        "%%bash\nd = 0",
        "d = %time 2 + 2",
        "x = 0\n2 + 3",
        "e = _",
        ">>> f = 6",
        *map(read, "abcdef"),
    )
    assert answers(report) == {"a": 1, "b": 2, "c": 3, "d": 4, "e": 5, "f": 6}
    assert [(each.failure.cell, each.failure.line) for each in report.skipped] == [("1", 2)]


def test_a_plot_is_drawn_and_never_shown(run):
    plot = "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.title('t')\nplt.savefig('p.png')"
    assert around(run, plot + "\nplt.show()", statement_seconds=60) == []


@pytest.mark.parametrize(
    "disturbance",
    [
        "abs = 3; open = 101.5; print = 0; list = [1]; max = 2; int = 1",
        "np = 10 * 0.5; sqrt = 2",
        "np.random.seed = 42; np.log = 1",
        "import builtins; builtins.abs = None; builtins.len = 0",
        "import os; os.mkdir('out'); os.chdir('out')",
        "import os; os.chdir('/')",
        "import sys; sys.stdout.close()",
        "import sys; sys.stdout = 3",
        "import sys; sys.setrecursionlimit(40)",
        "np.seterr(all='raise')",
        "import warnings; warnings.simplefilter('error')",
        "import signal; signal.setitimer(signal.ITIMER_REAL, 0.05)",
        "import json, os; json.dumps = os.write = None",
        "import os; os.fork()",
    ],
)
def test_disturbed_state_does_not_reach_other_parts(run, disturbance):
    later = """
    import time
    def work(x):
        print(x)
        time.sleep(0.06)
        np.random.seed(0)
        depth = lambda n: n and 1 + depth(n - 1)
        read = int(open('data.txt').read())
        largest = max(list(map(abs, [x, 1])), key=abs)
        return [largest, read, sqrt(4), depth(200), np.log(0) < 0, isinstance(x, (int, list))]
    """
    given = "import numpy as np\nfrom math import sqrt"
    report = run(given, disturbance, later, calls("work", -3), files={"data.txt": b"7"})
    assert answers(report) == {"work": [[3, 7, 2, 200, True, True]]}


def test_a_shadowing_name_keeps_its_value_and_a_local_one_is_the_functions_own_fault(run):
    source = "open = 101.5\nsum = 0\ntwice = open * 2\ndef f(x):\n    sum = 0\n    return sum(x)"
    report = run(source, read("open"), read("twice"), calls("f", [1]))
    assert answers(report) == {"open": 101.5, "twice": 203, "f": ["TypeError"]}


def test_a_statement_that_ignores_signals_cannot_stop_the_next_being_interrupted(run):
    deaf = "import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())"
    assert around(run, deaf + "\nwhile True: pass", **QUICK) == [("timeout", "Timeout")]


def test_reading_a_generator_does_not_use_it_up(run):
    report = run("a = map(abs, [-1, -2])", read("a"), "b = sum(a)", read("b"))
    assert (answers(report), report.at_end) == ({"a": [1, 2], "b": 3}, {})


def test_a_reused_name_is_seen_in_place_and_at_the_end(run):
    report = run("k = 5\nsame = [1]", read("k"), read("same"), "for k in range(3): pass")
    assert (answers(report), late_answers(report)) == ({"k": 5, "same": [1]}, {"k": 2})


def test_a_helper_or_an_answer_may_come_further_down(run):
    report = run(
        "n = 10\nfirst = helper(n)\nsecond = first + 1\nblank = ...",
        "def f(x): return helper(x) + n",
        *map(read, ["second", "blank", "absent"]),
        calls("f", 1),
        "n = 1000\ndef helper(x): return 2 * x\nblank = absent = n",
    )
    in_place = {"second": "error", "blank": "blank", "absent": "undefined", "f": ["NameError"]}
    assert answers(report) == in_place
    assert late_answers(report) == {"second": 21, "blank": 1000, "absent": 1000, "f": [12]}
    assert report.skipped == ()


def test_a_retried_statement_never_overwrites_a_later_answer(run):
    report = run("a = helper()", read("a"), "a = 5\ndef helper(): return 0")
    assert late_answers(report) == {"a": 5}
