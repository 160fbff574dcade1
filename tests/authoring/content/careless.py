"""Guesses, ill-formed answers and known slips, made for any worksheet from its answer keys."""

import numpy as np

from grader.checks.answers.choice import Options
from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.observe import observe


def guesses(paper):
    """Constants of the right form, by question, and the choices that happen to be right."""
    code, lucky = {}, set()
    for question, key in paper.keys.items():
        lines = []
        for name, part in key.parts.items():
            right = key.variant[name]
            if callable(right):
                lines.append(f"def {name}(*args): return 0.4")
                continue
            guess = _like(right)
            if among := getattr(part.type, "among", None):
                first = min(Options(among, key.variant).values)
                guess = first if isinstance(right, str) else [first]
                lucky |= {name} if guess == right else set()
            lines.append(f"{name} = {guess!r}")
        code[question] = "\n".join(lines)
    return code, lucky


def _like(right):
    if isinstance(right, dict):
        return {
            key: x if isinstance(x, str) and len(right) < 6 else _like(x)
            for key, x in right.items()
        }
    if isinstance(right, tuple):
        return tuple(map(_like, right))
    if isinstance(right, list | set):
        return [_like(next(iter(right)))]
    return "n" if isinstance(right, str) else 0 if isinstance(right, int) else 0.4


def _self_checks(paper, worksheet):
    """A function that says whether the self-check passes an answer, beside the solution's."""
    (setup,) = (cell.source for cell in worksheet.cells if cell.role == "setup")
    # One part at a time: the examples of the others would take most of the time.
    exec(setup.replace("self_check, self_check_results", "checks, check"), names := {})
    for key in paper.keys.values():
        names |= key.namespace()

    def passes(key, name, value):
        names[name] = value
        (row,) = (each for each in names["checks"][key.question_id] if each[0] == name)
        ok, _ = names["check"](*row)
        names[name] = key.namespace()[name]
        return ok

    return passes


def _ill_formed(right):
    yield from (True, "about half", "", [], {}, [[]], {"a": 1}, float("nan"), print, 1j, [None])
    if isinstance(right, dict):
        yield from (list(right.values()), dict(list(right.items())[1:]), right | {"more": 1})
        yield from ({k: [x, x] for k, x in right.items()}, {f"{k}?": x for k, x in right.items()})
    elif isinstance(right, list | set):
        yield from (str(right), 3, [str([x]) for x in right], [[x, x] for x in right])
    else:
        yield from ([right, right], np.array([1.5, 2.5]), f"{right} or so")


def unwarned(paper, worksheet, also):
    """The answers that lose marks for their form, of which the self-check says nothing."""
    passes, found = _self_checks(paper, worksheet), []
    for key in paper.keys.values():
        for name, right in key.answers.items():
            for value in (*_ill_formed(right), *also.get(name, ())):
                verdict = judge_part(
                    key, key.parts[name], observe(key.probe(name), {name: value}), {}
                )
                is_listed = any(value is each for each in also.get(name, ()))
                refused = verdict.status == "unreadable" or "keys" in verdict.feedback
                assert not is_listed or verdict.credit < 1
                if (refused or is_listed) and passes(key, name, value):
                    found.append((name, value))
    return found


def unseen_by_examples(paper, worksheet):
    """The named mistakes of each function that pass its public example."""
    passes, found = _self_checks(paper, worksheet), {}
    for key in paper.keys.values():
        for name, part in key.parts.items():
            for mistake in part.mistakes if part.example and name not in key.answers else ():
                if passes(key, name, mistake.answer(key.variant)):
                    found.setdefault(name, []).append(mistake.label)
    return found
