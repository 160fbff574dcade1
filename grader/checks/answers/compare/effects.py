"""Which of a call's effects count, and whether they are the solution's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from grader.checks.answers.compare.outcomes import CORRECT, judge_returned
from grader.checks.answers.compare.plots import plots_difference, show_plots
from grader.checks.answers.compare.reading import is_frame, is_series
from grader.checks.answers.compare.rules import Difference, Rules
from grader.checks.answers.compare.showing import show
from grader.checks.answers.compare.texts import files_difference, text_difference
from grader.checks.answers.compare.values import difference
from grader.checks.probes.effects import CHANNELS, Channel, Effects
from grader.checks.probes.observation import Outcome
from grader.checks.probes.spec import Call
from grader.checks.probes.value_kinds import Opaque
from grader.checks.questions.answer_type import Verdict
from grader.errors import AuthorError

Arguments = Literal["unchanged", "compared", "ignored"]

_DOING: dict[Channel, str] = {
    "printed": "prints",
    "arguments": "leaves in its arguments",
    "files": "writes",
    "plots": "draws",
}


@dataclass(frozen=True)
class EffectOptions:
    """What the author said. None leaves it to what the solution does."""

    prints: bool | None = None
    arguments: Arguments | None = None

    def checked(self, name: str) -> "EffectOptions":
        if not isinstance(self.prints, bool | None):
            raise AuthorError(f"{name}: prints is True or False. The solution gives the text.")
        if self.arguments not in (None, "unchanged", "compared", "ignored"):
            raise AuthorError(
                f'{name}: arguments is "unchanged", "compared" or "ignored", not '
                f"{self.arguments!r}."
            )
        return self

    def channels(self, implied: Sequence[Channel]) -> tuple[Channel, ...]:
        """Those that count on a call, where the solution implies `implied`."""
        said = {"printed": self.prints, "arguments": self.arguments and self.arguments != "ignored"}
        return tuple(c for c in CHANNELS if (c in implied if said.get(c) is None else said[c]))


def returns_nothing(outcome: Outcome) -> bool:
    """Whether it returned None, or only the Axes or Figure on which it drew."""
    value = outcome.value
    if outcome.effects.plots and isinstance(value, Opaque):
        return value.type_name.endswith(("Axes", "AxesSubplot", "Figure", "Grid"))
    return value is None and not outcome.raised


def gives_values(solution: Sequence[Outcome]) -> bool:
    """Whether a function returns something on any call, so that its None is an answer too."""
    return any(not each.raised and not returns_nothing(each) for each in solution)


def implied_channels(solution: Sequence[Outcome]) -> tuple[Channel, ...]:
    """The effects that a function has where it returns nothing.

    One that it also has while returning a value is a by-product, such as a progress message.
    """
    returned = [each for each in solution if not each.raised]
    return tuple(
        channel
        for channel in CHANNELS
        if {returns_nothing(each) for each in returned if each.effects.has(channel)} == {True}
    )


@dataclass(frozen=True)
class Demands:
    """What one call must do besides returning or raising."""

    channels: tuple[Channel, ...]
    options: EffectOptions
    rules: Rules
    is_mistake: bool

    def judge(self, name: str, call: Call, got: Outcome, want: Outcome) -> Verdict:
        """The verdict's `answer` and `expected` say what each side did, to follow the call."""
        # Where there is a result, `any_order` and `ordered` are about that.
        rules = self.rules if returns_nothing(want) else self.rules.inner
        doubt = CORRECT
        for channel in self.channels:
            if found := self._difference(name, channel, call, got, want, rules):
                did, should = (_shown(channel, each.effects) for each in (got, want))
                verdict = Verdict(found.status, 0.0, found.sentence, did, should)
                if found.status != "needs-review":
                    return verdict
                doubt = verdict
        return doubt

    def _difference(
        self, name: str, channel: Channel, call: Call, got: Outcome, want: Outcome, rules: Rules
    ) -> Difference | None:
        mine, right = got.effects, want.effects
        if channel == "arguments" and self.options.arguments == "unchanged":
            allowed = right.arguments if self.is_mistake else ()
            key = next((key for key in mine.arguments if key not in allowed), None)
            if key is None:
                return None
            return Difference(f"changes {_argument(key)}, and must not. Work on a copy")
        if channel in right.cut:
            if self.is_mistake:
                return Difference("is another answer")
            raise AuthorError(
                f"What the solution's {name} {_DOING[channel]} is too large to compare. Give it "
                "fewer or smaller inputs."
            )
        found = _compared(channel, call, mine, right, rules)
        if channel in mine.cut and (found or channel != "files"):
            if channel in ("plots", "files"):
                return Difference(f"{_DOING[channel]} more than can be read", "needs-review")
            return Difference(f"{_DOING[channel]} far too much")
        if found and got.value is not None and not mine.has(channel) and want.value is None:
            return replace(found, text=f"{found.text}. Returning a value does not do that")
        return found


def judge_result(got: Outcome, want: Outcome, rules: Rules, is_free: bool) -> Verdict:
    """The verdict on what was returned. Where `is_free`, anything may stand for nothing."""
    if not returns_nothing(want):
        return judge_returned(got.value, want.value, rules)
    if is_free or got.value is None:
        return CORRECT
    return Verdict("wrong", feedback="It is not the right value.")


def _compared(
    channel: Channel, call: Call, got: Effects, want: Effects, rules: Rules
) -> Difference | None:
    if channel == "plots":
        return plots_difference(got.plots, want.plots, rules.tolerance)
    if channel == "files":
        if got.files and not want.files:
            return Difference("writes a file, and should not here")
        return files_difference(got.files, want.files, rules, bool(want.plots))
    if channel == "arguments":
        return _arguments(call, got, want, rules)
    found = text_difference(got.printed, want.printed, rules.any_order)
    if found and not got.printed.strip():
        return Difference("should print its answer")
    return Difference(f"prints text that {found}") if found else None


def _arguments(call: Call, got: Effects, want: Effects, rules: Rules) -> Difference | None:
    given: dict[Any, Any] = {**dict(enumerate(call.args)), **call.kwargs}
    for key, before in given.items():
        if key not in got.arguments and key not in want.arguments:
            continue
        right, exact = want.arguments.get(key, before), rules
        if (is_frame(right) or is_series(right)) and not difference(before, right, rules):
            # The change is to something that is usually free, so that is what was asked for.
            exact = Rules(
                rules.tolerance, any_column_order=False, any_dtype=False, index=True, ordered=True
            )
        if found := difference(got.arguments.get(key, before), right, exact):
            if key not in got.arguments:
                return Difference(f"should change {_argument(key)} in place")
            text = f"does not leave {_argument(key)} as asked: {found}"
            return Difference(text, "needs-review" if found.status == "needs-review" else "wrong")
    return None


def _argument(key: Any) -> str:
    if isinstance(key, int) and 0 <= key < 4:
        return f"its {('first', 'second', 'third', 'fourth')[key]} argument"
    return f"its argument {key + 1 if isinstance(key, int) else str(key)[:40]}"


def show_effects(effects: Effects) -> str:
    """All that a call did, to follow it: "printed '3' and drew 4 bars". It may be empty."""
    return " and ".join(_shown(channel, effects) for channel in CHANNELS if effects.has(channel))


def _shown(channel: Channel, effects: Effects) -> str:
    if channel == "printed":
        return f"printed {show(effects.printed) if effects.printed else 'nothing'}"
    if channel == "arguments":
        left = [f"{_argument(k)} as {show(v, 150)}" for k, v in list(effects.arguments.items())[:3]]
        return f"left {' and '.join(left) or 'its arguments as they were'}"
    if channel == "files":
        done = [
            f"deleted {name[:80]}"
            if file.content is None
            else f"wrote {show(file.content[:400].decode(errors='replace'), 120)} to {name[:80]}"
            for name, file in list(effects.files.items())[:3]
        ]
        return " and ".join(done) or "wrote no file"
    return f"drew {show_plots(effects.plots)}"
