"""Runs stock otter on `./autograder` and writes a plain summary.

This file is copied into the sandbox and run there as a script, so it imports nothing of grader's.
"""

import json
import os
import pickle
import sys
from typing import Any

SUMMARY = "summary.json"
# What the process that runs the cells does first. The modules lie beside this file.
_START = """\
def start(root):
    import sys
    sys.path.append(root)
    import grader_debuggers, grader_figures, grader_trouble, grader_watching
    sys.path.remove(root)
    # The sandbox has no terminal, so a `!command` would raise and end its cell.
    get_ipython().system = get_ipython().system_raw
    grader_debuggers.silence_debuggers()
    grader_figures.follow_cells(get_ipython())
    grader_watching.bring_helpers(root)
    grader_watching.watch(get_ipython(), root, grader_trouble.find_trouble)
start({root!r})
del start
"""


def with_kernel(start: str) -> None:
    os.environ["IPYTHONDIR"] = os.path.abspath("ipython")
    startup = os.path.join("ipython", "profile_default", "startup")
    os.makedirs(startup)
    with open(os.path.join(startup, "start.py"), "w", encoding="utf-8") as file:
        file.write(start)


def without_kernel(start: str) -> None:
    """Let IPython run otter's prepared cells in this process, which then needs no sockets."""
    import nbconvert.preprocessors
    import otter.execute
    import otter.logging
    from IPython.core.interactiveshell import InteractiveShell

    class Shell(InteractiveShell):
        def enable_gui(self, gui: Any = None) -> None:
            """`%matplotlib inline` asks for this, and a failure would end its cell."""

        def ask_exit(self) -> None:
            """As in a kernel, `exit()` leaves the cell running."""

    class Executor:
        def __init__(self, config: Any) -> None:
            self.config = config

        def preprocess(self, notebook: Any) -> tuple[Any, None]:
            folder, streams = os.getcwd(), (sys.stdout, sys.stderr)
            sys.path[0] = ""
            shell = Shell.instance()
            shell.run_cell(start).raise_error()
            for cell in notebook.cells:
                if cell.cell_type == "code" and "skip-execution" not in cell.metadata.get(
                    "tags", ()
                ):
                    shell.run_cell(cell.source, store_history=True)
            os.chdir(folder)
            sys.stdout, sys.stderr = streams
            return notebook, None

    for module, name, replacement in (
        (nbconvert.preprocessors, "ExecutePreprocessor", Executor),
        (otter.execute, "start_server", lambda: (("localhost", 0), lambda: None)),
        (otter.logging, "send_logs", lambda host, port: None),
    ):
        setattr(module, name, replacement)


def summarise(root: str) -> dict[str, Any]:
    from otter.run.run_autograder import main as run_autograder

    run_autograder(root, logo=False, print_summary=False, print_score=False)
    with open(os.path.join(root, "results", "results.pkl"), "rb") as file:
        results = pickle.load(file)
    if results.has_catastrophic_failure():
        return {"error": f"otter got no results ({results.catastrophic_error!r})"}
    with open(os.path.join(root, "results", "results.json"), encoding="utf-8") as text:
        scaled = json.load(text).get("score")
    return {
        "tests": {name: [test.score, test.possible] for name, test in results.results.items()},
        "scaled": scaled,
        "messages": {
            name: test.summary(public_only=True)
            for name, test in results.results.items()
            if not test.passed_all_public
        },
    }


def main() -> None:
    root, summary = os.path.abspath("autograder"), os.path.abspath(SUMMARY)
    os.makedirs(os.path.join(root, "results"), exist_ok=True)
    start = _START.format(root=os.getcwd())
    if "--kernel" in sys.argv:
        with_kernel(start)
    else:
        without_kernel(start)
    try:
        outcome = summarise(root)
    except Exception as error:
        outcome = {"error": f"{type(error).__name__}: {error}"[:500]}
    with open(summary, "w", encoding="utf-8") as file:
        json.dump(outcome, file)
    os._exit(0)  # a thread that the student left would keep Python waiting


if __name__ == "__main__":
    main()
