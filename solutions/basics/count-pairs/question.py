from grader import Question, call, efficiency

part = efficiency(
    "count_pairs",
    grows="n",
    sized=lambda v, rng, n: call(rng.permutation(3 * n)[:n].tolist()),
    calls=lambda v, rng: [call([]), call([0, v.gap, 2 * v.gap]), call([1, 1 - v.gap, 2])],
    slow_credit=0.5,
)
question = Question(
    title="Pairs, quickly",
    draw=lambda rng: {"gap": int(rng.integers(3, 20))},
    parts=[part],
    equivalent={"count_pairs: `number + GAP` -> `number - GAP`": "It counts from the other end."},
)
