"""Noting the errors that otter passes over, in the process that runs the cells and the tests.

This file is copied into the sandbox with `driver`, so it imports nothing of grader's.
"""

import doctest
import json
import os
import shutil
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

ERRORS = "errors.jsonl"
HELPERS = "helpers"
_MAX_NOTED = 500


def watch(shell: Any, root: str, find_trouble: Callable[[BaseException], Any]) -> None:
    from otter.test_files import test_case

    noted: set[str] = set()

    def note(error: BaseException, cell: str = "", in_test: bool = False) -> None:
        trouble = find_trouble(error)
        ends_grading = "Checker.check_if_not_already_checked" in cell
        if not (trouble or ends_grading) or len(noted) >= _MAX_NOTED:
            return
        entry = {
            "type": type(error).__name__,
            "message": str(error)[:500],
            "cell": cell[:100_000],
            "in_test": in_test or ends_grading,
            "trouble": trouble and asdict(trouble),
        }
        if (line := json.dumps(entry)) not in noted:
            noted.add(line)
            with open(os.path.join(root, ERRORS), "a", encoding="utf-8") as file:
                print(line, file=file)

    def after_cell(result: Any) -> None:
        if result and result.error_in_exec:
            note(result.error_in_exec, result.info.raw_cell)

    report, call = doctest.DocTestRunner.report_unexpected_exception, test_case.call_func

    def report_and_note(self: Any, out: Any, test: Any, example: Any, caught: Any) -> None:
        note(caught[1], in_test=True)
        report(self, out, test, example, caught)

    def call_and_note(self: Any, namespace: dict[str, Any]) -> None:
        try:
            call(self, namespace)
        except Exception as error:
            note(error, in_test=True)
            raise

    shell.events.register("post_run_cell", after_cell)
    for holder, name, replacement in (
        (doctest.DocTestRunner, "report_unexpected_exception", report_and_note),
        (test_case, "call_func", call_and_note),
    ):
        setattr(holder, name, replacement)


def bring_helpers(root: str) -> None:
    """Otter refuses a folder with two notebooks, so the others come once it has chosen."""
    if os.path.isdir(helpers := os.path.join(root, HELPERS)):
        for name in set(os.listdir(helpers)) - set(os.listdir()):
            shutil.copy(os.path.join(helpers, name), name)
