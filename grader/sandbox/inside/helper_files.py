"""Running and importing the other notebooks and scripts that were handed in."""

import ast
import json
import os
import shlex
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.checks.probes.observe import is_out_of_memory
from grader.checks.probes.trouble import find_trouble
from grader.sandbox.inside.splitting import Broken, split
from grader.sandbox.inside.statements import cell_file

Transform = Callable[[str], str]
# Each of these packages only teaches Python to import notebooks, as `_Importer` does.
_IMPORTERS = ("import_ipynb", "nbimporter", "importnb", "ipynb", "ipynb.fs")
_PREFIXES = ("ipynb.fs.full", "ipynb.fs.defs")


def run_file(line: str, namespace: dict[str, Any], transform: Transform) -> None:
    """`%run`. IPython's own would hide a script's error, and stop a notebook at its first."""
    words = shlex.split(line, comments=True)
    at = next((n for n, word in enumerate(words) if not word.startswith("-")), None)
    if at is None:
        return
    options, name = "".join(words[:at]), words[at]
    path = next(filter(os.path.isfile, (name, f"{name}.py", f"{name}.ipynb")), name)
    cells, arguments = _cells(path), sys.argv
    scope = namespace
    if "i" not in options and not path.endswith((".ipynb", ".ipy")):
        module = os.path.basename(path).removesuffix(".py") if "n" in options else "__main__"
        scope = {"__name__": module, "__file__": os.path.abspath(path)}
    sys.argv = words[at:]
    sys.path.append(os.path.dirname(os.path.abspath(path)))
    try:
        run_cells(cells, scope, transform)
    finally:
        sys.argv = arguments
        namespace.update({key: scope[key] for key in scope.keys() - {"__name__", "__file__"}})


def run_cells(
    cells: Iterable[tuple[str, str]], namespace: dict[str, Any], transform: Transform
) -> None:
    """Run every statement of these labelled cells, and then raise the error that says most."""
    errors: list[BaseException] = []
    for label, source in cells:
        file, source = cell_file(label, source)
        for node in split(source, transform):
            try:
                if isinstance(node, Broken):
                    raise SyntaxError(f"{node.message} ({label}, line {node.line})")
                exec(compile(ast.Module([node], []), file, "exec"), namespace)
            except SystemExit:
                pass
            except Exception as error:
                if is_out_of_memory(error):
                    raise
                errors.append(error)
    if errors:
        raise next(filter(find_trouble, errors), errors[0])


def _cells(path: str) -> list[tuple[str, str]]:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        if not path.endswith(".ipynb"):
            return [(os.path.basename(path), file.read())]
        cells = enumerate(json.load(file, strict=False)["cells"], 1)
    name = os.path.basename(path)
    return [(f"{name}, cell {n}", "".join(c["source"])) for n, c in cells if _is_code(c)]


def _is_code(cell: dict[str, Any]) -> bool:
    return cell.get("cell_type") == "code"


def allow_notebook_imports(transform: Transform) -> None:
    sys.meta_path.append(_Importer(transform))


class _Importer:
    """Asked last, so an installed module or a script of the same name comes first."""

    def __init__(self, transform: Transform) -> None:
        self._transform = transform

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        loader: Any = self
        if name in (*_IMPORTERS, *_PREFIXES):
            return ModuleSpec(name, loader, is_package=True)
        for folder in path or ("", *sys.path):
            file = os.path.join(folder, f"{name.rpartition('.')[2]}.ipynb")
            if os.path.isfile(file):
                return ModuleSpec(name, loader, origin=file)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if module.__spec__ and module.__spec__.origin:
            try:
                run_cells(_cells(module.__spec__.origin), vars(module), self._transform)
            except Exception as error:
                # A scratch cell that fails must not take the notebook's functions with it.
                if is_out_of_memory(error) or ((found := find_trouble(error)) and found.library):
                    raise
        elif module.__name__ == "importnb":
            vars(module).update(Notebook=_no_setting, imports=_no_setting)


def _no_setting(*args: Any, **options: Any) -> nullcontext[None]:
    return nullcontext()
