"""What every answer type must do, tried on the examples in its own file."""

import json
import math
import numbers
import pkgutil
import re
from importlib import import_module

import pytest

from grader.checks import answers
from grader.checks.judge.solution import Code
from grader.checks.judge.verdicts import judge_part
from grader.checks.probes.kinds import probe_from_json
from grader.checks.probes.observation import (
    Observation,
    Outcome,
    observation_from_json,
    observation_to_json,
)
from grader.checks.probes.spec import probe_to_json
from grader.checks.probes.values import plain
from grader.course.variants.checks import all_faults
from tests.authors import original_of
from tests.checks.answers import hostile
from tests.checks.answers.examples import (
    EXAMPLES,
    TYPES,
    answers_of,
    examples_in,
    misgraded,
    part_of,
    types_in,
    write_example,
)
from tests.conftest import make_course
from tests.test_architecture import FILES, imports_of

AUTOGRADED = [name for name, each in EXAMPLES.items() if not part_of(each).type.marked_by_hand]
NUMBER_OR_QUOTED = re.compile(r"-?\d+(?:\.\d+)?|'[^']+'")


def test_every_type_has_its_line_in_the_public_names():
    found = [each.name for each in pkgutil.iter_modules(answers.__path__)]
    having = {name for name in found if types_in(import_module(f"{answers.__name__}.{name}"))}
    assert having == set(TYPES)


@pytest.mark.parametrize("name", TYPES)
def test_every_type_has_right_wrong_and_unreadable_examples(name):
    for kind in types_in(TYPES[name]):
        own = [e for e in examples_in(TYPES[name]).values() if type(part_of(e).type) is kind]
        needed = ["right", "wrong"] if kind.marked_by_hand else ["right", "wrong", "unreadable"]
        lacking = [field for field in needed if not any(getattr(each, field) for each in own)]
        assert not lacking, f"Give {kind.__name__} an Example with such answers, in its own file."


def test_no_other_code_knows_a_type_by_its_class():
    classes = {f"{c.__module__}.{c.__name__}" for each in TYPES.values() for c in types_in(each)}
    users = [file for file in FILES if "checks.answers" in file.read_text(encoding="utf-8")]
    others = [file for file in users if file.parent.name != "answers"]
    assert [file for file in others if classes.intersection(imports_of(file))] == []


def test_the_examples_can_share_a_worksheet():
    names = [part_of(example).name for example in EXAMPLES.values()]
    assert not {name for name in names if names.count(name) > 1}, "Rename your example's part."


def test_the_fast_engine_gives_every_example_its_status(course_dir):
    assert misgraded(course_dir, "fast") == []


class Trial:
    """One example's question, with each answer run and judged in this process."""

    def __init__(self, root, name):
        write_example(root, name)
        self.example, self.paper = EXAMPLES[name], original_of(root, name)
        self.name, self.key = name, self.paper.key(name)
        (self.part,) = self.key.parts.values()
        self.case = self.key.case(self.part.name)
        self.answers = [(*each, self.run(each[0])) for each in answers_of(self.example)]

    def run(self, source):
        code = Code("answer", f"{self.example.given}\n{source}", (1,))
        return self.key.run(source, code={self.name: [code]})

    def observe(self, workspace):
        return self.key.observe(self.case.probe, workspace)

    def judge(self, seen):
        return judge_part(self.key, self.part, seen, {})


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("examples") / "course")


@pytest.fixture(scope="module", params=AUTOGRADED)
def trial(request, root):
    return Trial(root, request.param)


def test_the_question_is_sound(trial):
    assert not list(all_faults(trial.paper, trial.name, thorough=True))


def test_each_answer_gets_its_status_and_a_declared_credit(trial):
    declared, credits = trial.part.type.partial_credits, set()
    for source, status, workspace in trial.answers:
        verdict = trial.judge(trial.observe(workspace))
        assert verdict.status == status, (source, verdict)
        assert verdict.credit in {"correct": [1], "partial": declared}.get(status, [0]), source
        assert verdict.feedback or status == "correct", source
        credits.add(verdict.credit)
    assert not declared or credits & set(declared), "Add a partial answer."


def test_the_self_check_accepts_right_answers(trial):
    form = trial.key.form(trial.part.name)
    for source in (trial.example.solution, *trial.example.right):
        x = trial.run(source).namespace.get([*form.names, trial.part.name][0])
        assert eval(form.test, {"x": x, "math": math, "numbers": numbers}), source


def test_feedback_holds_no_expected_value(trial):
    secrets = set()
    for source, status, workspace in trial.answers:
        verdict = trial.judge(trial.observe(workspace))
        # An unreadable answer may be told its form, which lists every option.
        form = trial.key.form(trial.part.name).description if status == "unreadable" else ""
        known = NUMBER_OR_QUOTED.findall(f"{verdict.answer} {form}")
        secret = set(NUMBER_OR_QUOTED.findall(verdict.expected)) - set(known)
        assert not secret & set(NUMBER_OR_QUOTED.findall(verdict.feedback)), (source, verdict)
        secrets |= secret if status != "correct" else set()
    assert secrets or not verdict.expected, "Add a wrong answer that lacks an expected value."


def test_the_probe_and_observations_survive_json(trial):
    def sent(data):
        return json.loads(json.dumps(data, allow_nan=False))

    probe = probe_to_json(trial.case.probe)
    assert probe_to_json(probe_from_json(sent(probe))) == probe
    for source, _, workspace in trial.answers:
        seen = trial.observe(workspace)
        back = observation_from_json(sent(observation_to_json(seen)))
        assert observation_to_json(back) == observation_to_json(seen), source
        assert trial.judge(back) == trial.judge(seen), source


def test_hostile_values_earn_nothing(trial):
    kind, case = trial.part.type, trial.case
    draws, count = getattr(case.probe, "draws", 0), len(case.expected.outcomes)
    drawn = [value for value, _ in hostile.drawn_pairs()]
    for value in (*map(plain, hostile.AWKWARD), *drawn):
        kind.in_range(value, case.variant)
        for result in (value, [value] * draws) if draws else (value,):
            seen = Observation("ok", value, (Outcome(result),) * count)
            hostile.check_earns_nothing(kind.verdict(seen, case))
