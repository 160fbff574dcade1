"""Hypothesis strategies as test inputs. Hypothesis is loaded only by a question that uses it."""

import sys
from typing import Any

from numpy.random import Generator

from grader.checks.probes.spec import Call
from grader.errors import AuthorError

USUAL_DRAWS, MOST_DRAWS = 25, 1000


def is_strategy(given: Any) -> bool:
    """A strategy, or a call that has one as an argument."""
    if isinstance(given, Call):
        return any(map(is_strategy, (*given.args, *given.kwargs.values())))
    strategies = sys.modules.get("hypothesis.strategies")
    return strategies is not None and isinstance(given, strategies.SearchStrategy)


def checked_draws(name: str, draws: Any) -> int:
    if type(draws) is not int or not 0 < draws <= MOST_DRAWS:
        raise AuthorError(f"{name}: draws is a whole number from 1 to {MOST_DRAWS}.")
    return draws


def with_draws(name: str, given: Any, rng: Generator, count: int) -> Any:
    """What `calls` gave, with up to `count` calls in place of each strategy."""
    if is_strategy(given):
        return _drawn(name, given, int(rng.integers(2**62)), count)
    if isinstance(given, Call) or not hasattr(given, "__iter__"):
        return given
    each = (with_draws(name, x, rng, count) if is_strategy(x) else [x] for x in list(given))
    return [call for calls in each for call in calls]


def _drawn(name: str, given: Any, seed: int, count: int) -> list[Call]:
    from unittest.mock import patch

    import hypothesis
    from hypothesis import strategies
    from hypothesis.internal.conjecture import providers
    from hypothesis.internal.constants_ast import Constants

    def lifted(each: Any) -> Any:
        return each if is_strategy(each) else strategies.just(each)

    if isinstance(given, Call):
        args = strategies.tuples(*map(lifted, given.args))
        kwargs = strategies.fixed_dictionaries({k: lifted(x) for k, x in given.kwargs.items()})
        given = strategies.builds(Call, args, kwargs)
    found: list[Call] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        hypothesis.settings.get_profile("default"),
        max_examples=count,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        database=None,
        deadline=None,
    )
    @hypothesis.given(given)
    def keep(drawn: Any) -> None:
        args = drawn if type(drawn) is tuple else (drawn,)
        found.append(drawn if isinstance(drawn, Call) else Call(args))

    # Hypothesis would mix in constants from whatever code is loaded, which may hold an answer
    # and differs from one command to the next.
    with patch.object(providers, "_get_local_constants", Constants):
        providers.CONSTANTS_CACHE.cache.clear()
        try:
            keep()
        except hypothesis.errors.Unsatisfiable:
            raise AuthorError(f"{name}: its strategy gives no value. Loosen its filter.") from None
    return found
