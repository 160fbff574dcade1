import pandas as pd

from grader import Mistake, Question, call, function

from ..station_log import messy_log


def logs(v, rng):
    """Two small logs of the usual kind, and a winter log that students never receive."""
    winter = pd.read_csv(v.file_path("winter.csv"))
    return [call(messy_log(rng, 3)), call(messy_log(rng, 6)), call(winter)]


def after(change):
    """A mistake that amounts to running the solution on a changed log."""
    return lambda v: lambda log: v.tidy(change(log))


question = Question(
    title="Repair it",
    parts=[
        function(
            "tidy",
            points=4,
            calls=logs,
            any_order=True,
            example='close(tidy(example_log).sort_values("day")["celsius"], [10.0, 25.0])',
            mistakes=[
                Mistake(
                    after(lambda log: log.assign(unit="C")),
                    name="left Fahrenheit",
                    feedback="The rows whose unit is F are still in Fahrenheit.",
                    credit=0.5,
                ),
                Mistake(
                    after(lambda log: log[log.temperature > 0]),
                    name="dropped frost",
                    feedback="Zero and below are real temperatures. Only -999 marks a gap.",
                    credit=0.75,
                ),
            ],
        )
    ],
)
