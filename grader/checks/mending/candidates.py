"""One function of a student's, with its helpers, and every edit that might mend it."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from grader.checks.judge.answer_key import AnswerKey
from grader.checks.judge.dependencies import Dependencies, Step
from grader.checks.judge.right_helpers import solution_steps, swap_source
from grader.checks.mending.borrowed_edits import borrowed_edits
from grader.checks.mending.edits import SLIP, Edit, Scope
from grader.checks.mending.expression_edits import expression_edits
from grader.checks.mending.rewriting import Switched, edited
from grader.checks.mending.statement_edits import statement_edits
from grader.checks.probes.mending.probe import Mending

MOST_NODES = 1_500
"""Of the functions together. That is about 150 lines."""
MOST_EDITS = 5_000
_CALLED = re.compile(r"\w+(?=\()|(?:(?<=\.)\w+|^sorted)$")
_SORTING = {"sorted", "sort"}


def defined_by(step: Step) -> str:
    """The name of the function or class, if the statement does nothing but define one."""
    match step.node:
        case (
            ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)], ast.Lambda())
        ):
            return name
    return ""


def definitions(steps: Sequence[Step]) -> dict[str, Step]:
    """Those that stand at the end."""
    last = {name: step for step in steps for name in step.binds}
    return {name: step for name, step in last.items() if defined_by(step) == name}


def called_from(name: str, defined: Mapping[str, Step], stop: Collection[str] = ()) -> list[str]:
    """`name`, and the functions that it uses, without looking inside those of `stop`."""
    found = [name] if name in defined else []
    for each in found:
        if each == name or each not in stop:
            found += sorted((defined[each].reads & defined.keys()).difference(found))
    return found


class Candidates:
    """`edits` are in order of cost. There are none if the code is too long to search."""

    def __init__(
        self,
        steps: Sequence[Step],
        parts: Mapping[str, AnswerKey],
        settled: Collection[str],
        only_slips: bool = False,
    ) -> None:
        """`parts` all test one function. The functions of `settled` are not to be changed."""
        part, key = next(iter(parts.items()))
        self.name, self._right = key.probe(part).subjects[0], swap_source(key, part)
        self._only_slips = only_slips
        self._tests = tuple(
            its.parts[name].type.quick_tests(its.probe(name), its.expected(name))
            for name, its in parts.items()
        )
        solution = list(solution_steps(key))
        self._solution = definitions([step for step, is_hidden in solution if is_hidden])
        given = {
            ast.dump(step.node) for step, hidden in solution if defined_by(step) and not hidden
        }
        defined = definitions(steps)
        fixed = {*settled, *(n for n, step in defined.items() if ast.dump(step.node) in given)}
        used = called_from(self.name, defined, fixed)
        is_guess = Dependencies(defined[each].text for each in used).is_constant(self.name)
        self.tops = {each: defined[each] for each in used if each not in fixed and not is_guess}
        """What may be edited. A function that only returns a constant is no attempt."""
        known = {each for step in steps for each in step.binds}
        self._scopes = {
            scope: each for each, step in self.tops.items() for scope in _scopes(step.node, known)
        }
        self.is_too_long = sum(len(scope.nodes) for scope in self._scopes) > MOST_NODES
        self._homes = {} if self.is_too_long else dict(self._edits())
        edits = sorted(self._homes, key=lambda edit: edit.cost)
        self.edits = edits if only_slips else edits[:MOST_EDITS]

    @property
    def variables(self) -> set[str]:
        """The names that the functions use only for variables of their own."""
        own = {name for scope in self._scopes for name in scope.variables}
        return own.difference(self.tops, *(step.reads for step in self.tops.values()))

    def home_of(self, edit: Edit) -> str:
        """The function that it changes."""
        return self._homes[edit]

    def probe(self, most_edits: int, steps: int, seconds: float) -> Mending:
        switched = self._switched
        return Mending(
            name=self.name,
            tests=self._tests,
            right=self._right,
            source=switched.source,
            switches=switched.switches,
            places=switched.places,
            choices=switched.choices,
            most_edits=most_edits,
            steps=steps,
            seconds=seconds,
        )

    def fixes(self, answer: object) -> list[tuple[Edit, ...]]:
        """What the probe found. It ran beside the student's code, so it is not trusted."""
        numbers = range(len(self.edits))
        return [
            tuple(self.edits[number] for number in fix)
            for fix in (answer[:4] if isinstance(answer, list) else ())
            if isinstance(fix, list) and 0 < len(fix) <= 3
            if all(type(number) is int and number in numbers for number in fix)
        ]

    def code(self, fix: Collection[Edit]) -> dict[Step, str]:
        """What these edits make of each definition that they change."""
        steps = dict.fromkeys(self.tops[self.home_of(edit)] for edit in fix)
        return {step: edited(step.node, fix) for step in steps}

    @cached_property
    def _switched(self) -> Switched:
        tops = [step.node for step in self.tops.values()]
        return Switched(tops, list(self._scopes), self.edits)

    def _edits(self) -> Iterator[tuple[Edit, str]]:
        banned = {each.rpartition(".")[2] for tests in self._tests for each in tests.forbidden}
        models = (self._solution[each] for each in called_from(self.name, self._solution))
        code = "\n".join(step.text for step in (*self.tops.values(), *models))
        if not re.search(r"\bsorted\(|\.sort\(", code):
            banned |= _SORTING  # Where the task is to sort, they would only hide the fault.
        for scope, home in self._scopes.items():
            edits = [*expression_edits(scope), *statement_edits(scope)]
            if self._only_slips:
                edits = [edit for edit in edits if edit.cost <= SLIP]
            else:
                edits += (e for model in self._models(scope) for e in borrowed_edits(scope, model))
            seen = set()
            for edit in sorted(edits, key=lambda edit: edit.cost):
                same = tuple((site, _hashable(new)) for site, new in edit.changes)
                if same in seen or _is_idle(edit) or _brings_in(edit, banned):
                    continue
                seen.add(same)
                if not scope.shadows(edit):
                    yield edit, home

    def _models(self, scope: Scope) -> list[ast.stmt]:
        """The solution's namesake. A helper of the student's own may borrow from any."""
        hidden = [self._solution[n].node for n in called_from(self.name, self._solution)]
        models = [each.top for node in hidden for each in _scopes(node, ())]
        name = getattr(scope.top, "name", self._scopes[scope])
        return [each for each in models if getattr(each, "name", self.name) == name] or models[:3]


def _scopes(top: ast.stmt, known: Collection[str]) -> list[Scope]:
    if isinstance(top, ast.ClassDef):
        stored = (n for n in ast.walk(top) if isinstance(getattr(n, "ctx", None), ast.Store))
        names = dict.fromkeys(map(ast.unparse, stored))
        fields = [name for name in names if re.fullmatch(r"self\.\w+", name)]
        methods = (each for each in top.body if isinstance(each, ast.FunctionDef))
        return [Scope(each, known, fields) for each in methods]
    return [Scope(top, known)]


def _hashable(new: object) -> object:
    return tuple(new) if isinstance(new, list) else new


def _is_idle(edit: Edit) -> bool:
    site, new = edit.changes[0]
    if len(edit.changes) > 1 or not isinstance(site, ast.Name | ast.Constant):
        return False
    return isinstance(new, str) and new.strip("()") == ast.unparse(site)


def _brings_in(edit: Edit, banned: set[str]) -> bool:
    for site, new in edit.changes if banned else ():
        lines = [new] if isinstance(new, str) else [n for n in new if isinstance(n, str)]
        named = banned.intersection(_CALLED.findall(" ".join(lines)))
        old = ast.unparse(site) if named and isinstance(site, ast.AST) else ""
        if named.difference(_CALLED.findall(old)):
            return True
    return False
