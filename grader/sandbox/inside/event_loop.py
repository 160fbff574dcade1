"""One event loop for all of a job's statements, as in a notebook.

It runs only for the statements that need it, so that a script's `asyncio.run` works too.
"""

import asyncio
import inspect
from types import CodeType
from typing import Any

_NEED_A_LOOP = {"create_task", "ensure_future", "gather", "get_event_loop", "get_running_loop"}
_START_A_LOOP = {"run", "run_until_complete", "run_forever"}
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>")


class EventLoop:
    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None

    def evaluate(self, code: CodeType, namespace: dict[str, Any]) -> Any:
        awaits = code.co_flags & inspect.CO_COROUTINE
        if not (awaits or _needs_a_loop(code, namespace)):
            return eval(code, namespace)

        async def in_the_loop() -> Any:
            value = eval(code, namespace)
            return await value if awaits else value

        if self._loop is None or self._loop.is_closed():
            self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        task = self._loop.create_task(in_the_loop())
        try:
            return self._loop.run_until_complete(task)
        finally:
            task.cancel()  # one that ran out of time must not go on under a later statement


def _needs_a_loop(code: CodeType, namespace: dict[str, Any]) -> bool:
    names = set(code.co_names)
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and inner.co_name in _COMPREHENSIONS:
            names.update(inner.co_names)
    if not names & _NEED_A_LOOP or names & _START_A_LOOP:
        return False
    ours = [asyncio, *(getattr(asyncio, name) for name in _NEED_A_LOOP)]
    return any(namespace.get(name) is each for name in names for each in ours)
