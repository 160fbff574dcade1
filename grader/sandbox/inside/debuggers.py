"""A call of a debugger does nothing, as if someone were there to type "continue".

This file is also copied beside stock otter, so it imports nothing of grader's.
"""

import code
import contextlib
import pdb
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import IPython.core.debugger

# Students have these on their laptops, and the grading machine need not.
_STOOD_IN_FOR = ("ipdb", "pudb", "pdbp", "pdbr", "web_pdb")
_STOPS = ("set_trace", "sset_trace", "post_mortem", "pm")
_LATE = {"IPython.terminal.debugger": "set_trace", "IPython.terminal.embed": "embed"}
"""These take a quarter of a second to load, so they wait until someone imports them."""


def _nothing(*args: Any, **options: Any) -> None:
    pass


def _call(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    return function(*args, **options)


class _SilencedLate:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name in _LATE else None
        if spec:
            load = spec.loader.exec_module

            def load_silenced(module: ModuleType) -> None:
                load(module)
                setattr(module, _LATE[name], _nothing)

            spec.loader.exec_module = load_silenced
        return spec


def silence_debuggers() -> None:
    for name in _STOOD_IN_FOR:
        module = sys.modules[name] = ModuleType(name)
        vars(module).update(dict.fromkeys(_STOPS, _nothing), runcall=_call)
        vars(module).update(launch_ipdb_on_exception=contextlib.nullcontext, iex=lambda f: f)
    places: list[tuple[Any, tuple[str, ...]]] = [
        (sys, ("breakpointhook",)),
        (pdb, ("set_trace", "post_mortem", "pm")),
        (pdb.Pdb, ("set_trace", "interaction")),
        (code, ("interact",)),
        (IPython, ("embed", "embed_kernel")),
        (IPython.core.debugger, ("set_trace",)),
        (IPython.core.debugger.Pdb, ("set_trace", "interaction")),
    ]
    places += [(sys.modules[name], (stop,)) for name, stop in _LATE.items() if name in sys.modules]
    sys.meta_path.insert(0, _SilencedLate())
    for holder, names in places:
        for name in names:
            setattr(holder, name, _nothing)
    vars(pdb).update(runcall=_call)
