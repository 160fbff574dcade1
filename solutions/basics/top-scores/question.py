from grader import Question, call, function


def calls(v, rng):
    drawn = [rng.integers(-20, 60, size=n).tolist() for n in (9, 12, 15)]
    return [call(scores) for scores in ([], [4, 9], [7] * 8 + [8], *drawn)]


part = function(
    "top_scores", calls=calls, forbid=["sorted", "sort"], require=["loop"], arguments="unchanged"
)
question = Question(
    title="The top scores", draw=lambda rng: {"k": int(rng.integers(3, 8))}, parts=[part]
)
