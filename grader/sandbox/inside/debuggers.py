"""A call of a debugger does nothing, as if someone were there to type "continue".

This file is also copied beside stock otter, so it imports nothing of grader's.
"""

import code
import contextlib
import pdb
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

import IPython.core.debugger
import IPython.terminal.debugger
import IPython.terminal.embed

# Students have these on their laptops, and the grading machine need not.
_STOOD_IN_FOR = ("ipdb", "pudb", "pdbp", "pdbr", "web_pdb")
_STOPS = ("set_trace", "sset_trace", "post_mortem", "pm")


def _nothing(*args: Any, **options: Any) -> None:
    pass


def _call(function: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    return function(*args, **options)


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
        (IPython.terminal.embed, ("embed",)),
        (IPython.core.debugger, ("set_trace",)),
        (IPython.core.debugger.Pdb, ("set_trace", "interaction")),
        (IPython.terminal.debugger, ("set_trace",)),
    ]
    for holder, names in places:
        for name in names:
            setattr(holder, name, _nothing)
    vars(pdb).update(runcall=_call)
