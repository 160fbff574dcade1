"""credit-audit's k, l and t against pycanon, and its accountant against dp-accounting.

    python -m benchmarks.credit_oracles --pycanon PYTHON --dp-accounting PYTHON [--variants 20]

Each PYTHON is an interpreter that has that library. pycanon pins numpy and pandas, so give it an
environment of its own. Exits 1 on a missed goal.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from grader.course.folder import Course
from grader.course.variants.drawing import draw_paper
from grader.course.variants.paper import Paper

MOST_APART = 0.02

PYCANON = """
import json, sys
import pandas as pd
from pycanon.anonymity import k_anonymity, l_diversity, t_closeness

def measure(columns, quasi, sensitive):
    table = pd.DataFrame(columns)
    more = (f(table, quasi, [sensitive]) for f in (l_diversity, t_closeness))
    return [float(x) for x in (k_anonymity(table, quasi), *more)]

print(json.dumps([measure(*case) for case in json.load(sys.stdin)]))
"""

DP_ACCOUNTING = """
import json, sys
import dp_accounting as dp

def spent(q, sigma, steps, delta):
    accountant = dp.rdp.RdpAccountant()  # with its own default orders
    accountant.compose(dp.PoissonSampledDpEvent(q, dp.GaussianDpEvent(sigma)), steps)
    return float(accountant.get_epsilon(delta))

print(json.dumps([spent(*case) for case in json.load(sys.stdin)]))
"""


def ask(python: str, program: str, cases: list[Any]) -> list[Any]:
    done = subprocess.run(
        [python, "-c", program], input=json.dumps(cases), capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        sys.exit(f"{python} could not run the comparison:\n{done.stderr}")
    return json.loads(done.stdout)


def anonymity_cases(paper: Paper) -> list[tuple[Any, Any]]:
    """Three tables, each as pycanon's input with the worksheet's own k, l and t."""
    v, extract = paper.key("diversity").variant, paper.key("anonymous-extract").variant
    tables = [
        (v.bank_release, v.RELEASE_QUASI, "purpose"),
        (v.broker_release, v.RELEASE_QUASI, "purpose"),
        (extract.release.astype(str), extract.QUASI, "default"),
    ]
    cases = []
    for table, quasi, sensitive in tables:
        k = 1  # the largest k at which the solution's `suppress` deletes nothing
        while len(extract.suppress(table, quasi, k + 1)) == len(table):
            k += 1
        ours = [k, *(f(table, quasi, sensitive) for f in (v.l_diversity, v.t_closeness))]
        cases.append(([table.to_dict("list"), quasi, sensitive], ours))
    return cases


def accountant_cases(paper: Paper) -> list[tuple[Any, Any]]:
    v = paper.key("dp-sgd").variant
    cases = [[v.SAMPLING_RATE, sigma, v.STEPS, v.DELTA] for sigma in v.noise_multipliers.values()]
    return [(case, v.epsilon_spent(*case)) for case in cases]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pycanon", required=True, metavar="PYTHON")
    parser.add_argument("--dp-accounting", required=True, metavar="PYTHON")
    parser.add_argument("--variants", type=int, default=20)
    options = parser.parse_args()
    tables, runs = [], []
    with tempfile.TemporaryDirectory() as folder:
        assignment = Course.create(Path(folder, "course")).assignment("credit-audit")
        for number in range(options.variants):
            paper = draw_paper(assignment, b"oracles", f"variant-{number}")
            tables += anonymity_cases(paper)
            runs += accountant_cases(paper)

    theirs = ask(options.pycanon, PYCANON, [case for case, _ in tables])
    gaps = [
        max(abs(a - b) for a, b in zip(ours, other, strict=True))
        for (_, ours), other in zip(tables, theirs, strict=True)
    ]
    small = sum(ours[0] < 10 for _, ours in tables)
    print(f"k, l and t on {len(tables)} tables: at most {max(gaps):.1e} from pycanon")
    print(f"Tables that are not 10-anonymous: {small}")

    theirs = ask(options.dp_accounting, DP_ACCOUNTING, [case for case, _ in runs])
    apart = [abs(ours / other - 1) for (_, ours), other in zip(runs, theirs, strict=True)]
    print(f"epsilon on {len(runs)} runs: at most {max(apart):.2%} from dp-accounting (goal 2%)")
    return int(max(gaps) > 1e-9 or small > 0 or max(apart) > MOST_APART)


if __name__ == "__main__":
    sys.exit(main())
