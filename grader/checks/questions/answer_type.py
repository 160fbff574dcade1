"""The interface behind every kind of answer. Authors may implement it too."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from grader.checks.probes.observation import Failure, Observation
from grader.checks.probes.spec import Probe, Read
from grader.checks.questions.variant import Variant

if TYPE_CHECKING:
    from numpy.random import Generator

    from grader.checks.probes.mending.likeness import Tests

Status = Literal[
    "correct",
    "partial",
    "wrong",
    "blank",
    "unreadable",
    "error",
    "timeout",
    "out-of-memory",
    "unmarked",
    "needs-review",
    "grader-fault",
]


@dataclass(frozen=True)
class Verdict:
    """What an observation earns."""

    status: Status
    credit: float = 0.0
    """The share of the points: 0, 1, or one of the answer type's `partial_credits`."""
    feedback: str = ""
    """Plain text that a student may read before release, so it never holds an expected value."""
    answer: str = ""
    """The student's answer, or the failing call and its result, as short text."""
    expected: str = ""
    """The right answer to the same, as short text. Shown only after release."""
    failure: Failure | None = None
    detail: Mapping[str, Any] = field(default_factory=dict)
    """JSON for plots and appeals."""
    mistake: str = ""
    """The name of the mistake that matched; the judge fills it in."""

    @classmethod
    def undecided(cls, cause: str) -> "Verdict":
        """For an answer that the author's check could not judge."""
        # The cause may quote an expected value, so only staff see it.
        feedback = (
            "The check for this part could not judge this answer, so a tutor will look at it."
        )
        return cls("needs-review", feedback=feedback, detail={"check_raised": cause[:300]})

    def plain(self) -> "Verdict":
        """An author's own answer type may put numpy values, or any mapping, in its verdict."""

        def as_json(thing: Any) -> Any:
            if hasattr(thing, "tolist"):
                return thing.tolist()
            return dict(thing) if hasattr(thing, "keys") else repr(thing)

        detail = json.loads(json.dumps(self.detail, default=as_json)) if self.detail else {}
        texts = {name: str(getattr(self, name)) for name in ("feedback", "answer", "expected")}
        return replace(self, credit=float(self.credit), detail=detail, **texts)  # type: ignore[arg-type]


@dataclass(frozen=True)
class Form:
    """The public half of a check: what an answer must look like, right or wrong."""

    description: str
    """Completes "`name` should be ...", such as "a number"."""
    test: str
    """A Python expression in `x`. It runs in the handout, with built-ins, `numbers` and `math`."""
    names: Sequence[str] = ()
    """What must be finished, where the part is not named after it. `x` is the first."""


@dataclass(frozen=True)
class Case:
    """Everything a verdict may read besides the student's observation."""

    probe: Probe
    expected: Observation
    """The same probe run on the solution, on a named mistake, or with follow-through."""
    variant: Variant
    is_mistake: bool = False
    """Whether `expected` comes from a named mistake, so that `verdict` is being asked whether
    the student made it. A type that judges by a rule must then compare with `expected`."""
    solution: Observation | None = None
    """The solution's own observation, which stays when `expected` is replaced by a mistake's."""
    credit_only: bool = False
    """Whether nobody will read the feedback, so that a costly diagnosis may be left out."""

    def __post_init__(self) -> None:
        if not self.is_mistake:
            object.__setattr__(self, "solution", self.expected)


class AnswerType(ABC):
    """A probe that runs beside the student's code and a pure verdict that runs outside."""

    partial_credits: tuple[float, ...] = ()
    """Every credit between 0 and 1 that `verdict` can give."""
    gets_hints: bool = False
    """Whether it has `quick_tests`."""
    one_edit: float = 0.0
    """The credit for a function that one small edit would make right."""
    passes_untouched: bool = False
    """Whether the author knows that the stub earns its marks, so that this is no fault."""

    gives_any_credit: ClassVar[bool] = False
    """Whether its credits cannot be listed ahead, as with a share of tests yet to be counted."""
    needs_project: ClassVar[bool] = False
    """Whether it tests a project's folder, so that no variable has the part's name."""
    marked_by_hand: ClassVar[bool] = False
    runs_beside_the_student: ClassVar[bool] = False
    """Whether its tests, expected values included, run in the student's own process."""
    has_few_answers: ClassVar[bool] = False
    """Whether ruling one answer out gives much away, as among a few options."""
    is_sampled: ClassVar[bool] = False
    """Whether its probe is a `Sample` of which a smaller one can screen the named mistakes."""

    is_program: ClassVar[bool] = False
    """Whether the answer is its question's whole code, which runs only when it is probed."""

    @property
    def takes_other_inputs(self) -> bool:
        """Whether calls besides its tests may be tried. If so, it is a `TakesOtherInputs`."""
        return False

    @property
    def otter_name(self) -> str:
        """For a part that otter scores from an existing autograder.zip, its test there."""
        return ""

    def probe(self, name: str, variant: Variant, rng: "Generator") -> Probe:
        """What to observe. Inputs come from `rng` and must not give away any answer."""
        return Read(name)

    def quick_tests(self, probe: Probe, expected: Observation) -> "Tests":
        """The probe's calls, for the search for hints to run many times."""
        raise NotImplementedError

    def reference_probe(self, probe: Probe, is_mistake: bool) -> Probe:
        """What to observe of the solution or of a named mistake, to make `Case.expected`."""
        return probe

    def compares_output(self, probe: Probe, expected: Observation) -> bool:
        """Whether what the code prints counts, given the solution's observation."""
        return False

    def side_effect(self, name: str, seen: Observation) -> str:
        """A sentence on what this answer does that may have spoilt later ones, if anything."""
        return ""

    def form(self, variant: Variant) -> Form:
        return Form("set", "True")

    def instructions(self, name: str) -> list[str]:
        """Rules that the handout states under the question's heading, each a line of Markdown."""
        return []

    def in_range(self, value: Any, variant: Variant) -> Any:
        """`value` as the solution can use it for follow-through, or None where it cannot."""
        return None

    def number_tolerance(self) -> tuple[float, float] | None:
        """For an answer that is one number, the relative and absolute error that may pass."""
        return None

    def option_position(self, value: Any, variant: Variant) -> int | None:
        """Which option `value` is, from 0, where each student has options of their own."""
        return None

    def option_text(self, value: Any, variant: Variant) -> str:
        """What the option `value` says, where `value` is only its label."""
        return ""

    @abstractmethod
    def verdict(self, seen: Observation, case: Case) -> Verdict:
        """Judge an observation whose state is "ok". It is untrusted data of any shape."""
