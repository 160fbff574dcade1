from grader import Question, scenario


def use(work, v):
    a, b = work.Dial(v.hours - 2), work.Dial(2 * v.hours + 5)
    return {
        "a Dial set to several full turns and more": b,
        "a + b, past the top of the dial": a + b,
        "a, after a + b": a,
        "a == b, for the same hour and for two others": [b == work.Dial(5), a == b, b == a],
    }


part = scenario("Dial", run=use, points=2, example="(Dial(1) + Dial(1)).hour == 2")
question = Question(title="Dials", draw=lambda rng: {"hours": rng.integers(9, 60)}, parts=[part])
