from grader import Question, program


def draw(rng):
    age, child, adult = (int(rng.integers(low, low + 6)) for low in (12, 4, 11))
    return {"age": age, "child": child, "adult": adult}


def groups(v, rng):
    return [[2, v.age - 1, v.age], [1, v.age + 1], [0], [5, *rng.integers(1, 40, size=5)]]


example = 'output_of(admission, "0\\n") == ["Children: 0", "Total: $0"]'
part = program("admission", stdin=groups, points=2, example=example)
question = Question(title="The ticket desk", draw=draw, parts=[part])
