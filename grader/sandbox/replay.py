"""Running a job to its end: when a process dies, start again without what killed it."""

from collections.abc import Callable
from contextlib import nullcontext

from grader.sandbox.job import Job, Report
from grader.sandbox.protocol import Loss, Orders
from grader.sandbox.supervisor import Supervisor, Turn
from grader.sandbox.transcript import Greeting, Transcript
from grader.sandbox.warm import RunnerFailure, WarmProcess

MAX_STARTS = 40


def run_job(
    job: Job, warm: Callable[[], WarmProcess], turn: Turn = nullcontext
) -> tuple[Report, Greeting | None]:
    seconds = 0.0
    lost: dict[str, Loss] = {}
    retried: set[str] = set()
    budget, failures = job.limits.total_seconds, 0
    transcript = Transcript(job)
    fault: str | None
    for _ in range(MAX_STARTS):
        try:
            process = warm()
            orders = Orders(job, lost, bool(job.task and job.task.shares and process.allows_groups))
            supervisor = Supervisor(orders, retried, budget)
            ending = supervisor.run(process, turn)
        except (RunnerFailure, OSError) as error:
            failures += 1
            if failures < 3:
                continue
            fault = str(error)
            break
        transcript, seconds = supervisor.transcript, seconds + supervisor.seconds
        if ending is None or ending.loss is None:
            fault = ending.fault if ending else None
            break
        if orders.in_groups:
            process.allows_groups = False
            continue
        unit = transcript.unit
        if not unit or unit in lost:
            fault = f"the process stopped between statements: {ending.loss.message}"
            break
        lost.update(transcript.lost)
        if ending.doubtful and unit not in retried:
            retried.add(unit)
            lost.pop(unit, None)
        else:
            lost[unit] = ending.loss
            budget -= supervisor.charged
    else:
        fault = f"the work stopped Python {MAX_STARTS} times"
    seen, skipped = transcript.seen, tuple(transcript.skipped.values())
    result = bytes(transcript.result)
    report = Report(seen["in_place"], seen["at_end"], skipped, fault, seconds, result)
    return report, transcript.greeting
