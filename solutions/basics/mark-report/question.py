from grader import Question, program


def classes(v, rng):
    lists = [[v.needed, v.needed - 1, 97], [12], *rng.integers(20, 100, size=(2, 6))]
    texts = ["".join(f"{n},{m}\n" for n, m in zip("ABCDEF", ms, strict=False)) for ms in lists]
    return [{"marks.txt": text} for text in texts]


question = Question(
    title="A report from a file",
    draw=lambda rng: {"needed": int(rng.integers(40, 66))},
    files=lambda v: {"marks.txt": "Ada,81\nBo,35\nCy,70\n"},
    parts=[program("report", files=classes, ignore_case=True, absolute=0.051, points=2)],
)
