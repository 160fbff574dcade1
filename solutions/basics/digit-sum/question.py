from grader import Question, call, function


def calls(v, rng):
    return [call(int(n)) for n in (0, 1, v.base - 1, v.base, *rng.integers(100, 10**6, size=5))]


rules = {"require": ["recursion"], "forbid": ["loop"]}
part = function("digit_sum", calls=calls, example="digit_sum(2) == 2", **rules)
question = Question(
    title="Digits, by recursion", draw=lambda rng: {"base": int(rng.integers(3, 10))}, parts=[part]
)
