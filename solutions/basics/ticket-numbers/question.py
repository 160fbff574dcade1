from itertools import islice

from grader import Question, scenario


def take(work, v, rng):
    start = v.skip * int(rng.integers(2, 50))
    first, second = work.tickets(start), work.tickets(1)
    seen = {"the first tickets, from a multiple": [next(first) for _ in range(v.skip + 2)]}
    seen["a second machine, started at 1"] = list(islice(second, 3))
    return seen | {"a ticket much later": list(islice(first, 20_000, 20_001))}


parts = [scenario("tickets", run=take, example="next(tickets(1)) == 1")]
question = Question(title="Tickets", draw=lambda rng: {"skip": rng.integers(4, 14)}, parts=parts)
