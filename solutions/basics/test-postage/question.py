from grader import Question, student_tests

faulty = {
    "Try the limit itself.": lambda v: lambda g: v.postage(g + (g == v.limit)),
    "Try just over the limit.": lambda v: lambda g: v.postage(g - (g == v.limit + 1)),
    "Try a weight of nothing.": lambda v: lambda g: v.postage(g or 1),
}
question = Question(
    title="Test the postage",
    draw=lambda rng: {"limit": 10 * rng.integers(5, 50), "price": rng.integers(60, 99)},
    parts=[student_tests("test_postage", of="postage", faulty=faulty, points=3)],
)
