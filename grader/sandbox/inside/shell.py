"""An IPython shell in which the habits of a notebook cost nothing and change nothing."""

import builtins
import sys
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from grader.sandbox.inside.debuggers import silence_debuggers
from grader.sandbox.inside.helper_files import allow_notebook_imports, run_cells, run_file
from grader.sandbox.magics import CELL_MAGICS, LINE_MAGICS, WRAPS_A_CELL, WRAPS_A_LINE

_PYLAB = "import numpy, matplotlib\nfrom matplotlib import pylab, pyplot\nfrom pylab import *"


class Shell(InteractiveShell):
    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        if magic_name == "pylab":
            exec(_PYLAB, self.user_ns)
        if magic_name == "run" and not line.startswith("-m"):
            return run_file(self.var_expand(line), self.user_ns, self.transform_cell)
        if magic_name in WRAPS_A_LINE:
            return super().run_line_magic("time", line, _stack_depth + 1) if line else None
        if magic_name in LINE_MAGICS:
            return super().run_line_magic(magic_name, line, _stack_depth + 1)
        return None

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        if magic_name in CELL_MAGICS:
            return super().run_cell_magic(magic_name, line, cell)
        if magic_name in WRAPS_A_CELL:  # as an exported script spells it
            run_cells([(f"%%{magic_name}", cell)], self.user_ns, self.transform_cell)
        return None

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return []

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def init_virtualenv(self) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit


def make_shell() -> Shell:
    config = Config()
    config.HistoryManager.enabled = False
    shell = Shell.instance(config=config)
    shell.display_formatter.format = lambda *args, **options: ({}, {})  # type: ignore[union-attr, method-assign]
    vars(builtins).update(get_ipython=shell.get_ipython, exit=sys.exit, quit=sys.exit)
    shell.user_ns.update(exit=sys.exit, quit=sys.exit)
    shell.transform_cell("%matplotlib inline\n!true\n")
    silence_debuggers()
    allow_notebook_imports(shell.transform_cell)
    return shell
