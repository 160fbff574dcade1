"""Running top-level statements, and keeping account of those that fail."""

import __future__

import ast
import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from types import CodeType
from typing import Any

from grader.checks.probes.observation import Failure
from grader.checks.probes.observe import describe
from grader.sandbox.inside.event_loop import EventLoop
from grader.sandbox.inside.hygiene import functions_at_risk, restore_functions
from grader.sandbox.inside.shadowing import Shadows
from grader.sandbox.inside.splitting import Broken
from grader.sandbox.inside.statements import Statement
from grader.sandbox.inside.units import Units
from grader.sandbox.job import Skipped
from grader.sandbox.protocol import Cause, Loss

Tell = Callable[..., None]
"""Takes the "skipped" and "mended" messages of the protocol."""

_ABSENT = object()
_MAX_RETRIED = 200
_IMPORT_SECONDS = 30
"""How long a library takes to load is a matter of this machine, not of the student."""


@dataclass(frozen=True)
class _Failed:
    statement: Statement
    missing: str | None
    bindings: dict[str, Any]


@functools.lru_cache(maxsize=2048)
def _compiled(node: ast.stmt, file: str, flags: int, shows_value: bool) -> CodeType:
    if shows_value and isinstance(node, ast.Expr):
        return compile(ast.Expression(node.value), file, "eval", flags, True)
    return compile(ast.Module([node], []), file, "exec", flags, True)


class TopLevel:
    def __init__(
        self,
        namespace: dict[str, Any],
        units: Units,
        shadows: Shadows,
        tell: Tell,
        seconds: float,
    ) -> None:
        self._namespace, self._units, self._shadows = namespace, units, shadows
        self._tell, self._seconds = tell, seconds
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self._compiled: dict[Statement, CodeType] = {}
        self._failed: list[_Failed] = []
        self._bound_after: dict[str, int] = {}
        self._from_colab: set[str] = set()
        self._loop = EventLoop()
        self.culprits: dict[str, Skipped] = {}
        """For each name, the statement that should have bound it last, if that one failed."""
        self.count = 0

    def run(self, statement: Statement, *, shows_value: bool = False) -> None:
        self.count += 1
        node = statement.node
        if isinstance(node, Broken):
            self._skip(statement, "syntax", statement.failure(node.type, node.message))
            return
        result = self._attempt(statement, node, statement.unit, shows_value)
        if result is None:
            self._bound_after.update(dict.fromkeys(statement.names, len(self._failed)))
        elif isinstance(result, Loss):
            self._skip(statement, result.cause, statement.failure(result.type, result.message))
        else:
            self._fail(statement, result)

    def retry_failed(self) -> None:
        """Run again what lacked only a name that is now defined, and what was built on it."""
        pending = dict(enumerate(self._failed))
        mended: set[str] = set()
        for _ in range(3):  # a helper may itself have waited for one further down
            for position, failed in list(pending.items()):
                statement = failed.statement
                if any(self._bound_after.get(name, 0) > position for name in statement.names):
                    continue  # a later statement has had the last word
                if failed.missing not in self._namespace and not mended & statement.reads():
                    continue
                assert not isinstance(statement.node, Broken)
                self.count += 1
                with self.as_it_was(failed.bindings, mended, statement.names):
                    result = self._attempt(statement, statement.node, f"re{statement.unit}", False)
                if result is None:
                    mended.update(statement.names)
                    self._tell("mended", statement.unit)
                if not isinstance(result, NameError):
                    del pending[position]

    @contextmanager
    def as_it_was(
        self, bindings: dict[str, Any], but: set[str], results: tuple[str, ...] = ()
    ) -> Iterator[None]:
        """Bring back earlier data for a while: a later question may reuse the names of givens."""
        namespace = self._namespace
        earlier = {
            name: value
            for name, value in bindings.items()
            if namespace.get(name, value) is not value and name not in but
            if not (callable(value) or value is None or value is Ellipsis)
        }
        later = {name: namespace[name] for name in earlier if name not in results}
        namespace.update(earlier)
        try:
            yield
        finally:
            namespace.update(later)

    def _attempt(self, statement: Statement, node: ast.stmt, unit: str, shows_value: bool) -> Any:
        namespace = self._namespace
        before = {name: namespace.get(name, _ABSENT) for name in statement.names}
        at_risk = functions_at_risk(node, namespace)
        imports = isinstance(node, ast.Import | ast.ImportFrom)
        seconds = max(self._seconds, _IMPORT_SECONDS) if imports else self._seconds
        result = self._units.run(unit, seconds, lambda: self._execute(statement, node, shows_value))
        restore_functions(at_risk)
        if result is None:
            self._shadows.note(statement)
            for name in statement.names:
                self.culprits.pop(name, None)
        elif isinstance(result, Loss):
            # How far a stopped loop got depends on the machine, and must not show in a mark.
            namespace.update(before)
            for name in [name for name, value in before.items() if value is _ABSENT]:
                del namespace[name]
        return result

    def _execute(self, statement: Statement, node: ast.stmt, shows_value: bool) -> None:
        shows_value = shows_value and isinstance(node, ast.Expr)
        if statement not in self._compiled:
            node = self._shadows.protect(node)
            self._compiled[statement] = _compiled(node, statement.file, self._flags, shows_value)
        code = self._compiled[statement]
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        value = self._loop.evaluate(code, self._namespace)
        if shows_value and value is not None:
            self._namespace["_"] = value

    def _fail(self, statement: Statement, error: BaseException) -> None:
        missing = error.name if isinstance(error, NameError) else None
        node = statement.node
        imports = isinstance(node, ast.Import | ast.ImportFrom) and ast.unparse(node)
        if (imports and "google.colab" in imports) or missing in self._from_colab:
            self._from_colab.update(statement.names)  # a habit, and nothing to tell anyone about
            if imports or not statement.names:
                return
        failure = describe(error)
        if not failure.cell:
            failure = replace(statement.failure(failure.type, failure.message), bases=failure.bases)
        compiled = statement in self._compiled
        if compiled and len(self._failed) < _MAX_RETRIED:
            self._failed.append(_Failed(statement, missing, dict(self._namespace)))
        root = self.culprits.get(missing or "")
        self._skip(statement, "error" if compiled else "syntax", failure, root)

    def _skip(
        self, statement: Statement, cause: Cause, failure: Failure, root: Skipped | None = None
    ) -> None:
        culprit = root or Skipped(cause, failure, statement.names)
        self.culprits.update(dict.fromkeys(statement.names, culprit))
        self._tell("skipped", statement.unit, cause, asdict(failure), statement.names)
