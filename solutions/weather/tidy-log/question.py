import pandas as pd

from grader import Mistake, Question, call, function

from ..slips import SLIPS, tidy_with
from ..station_log import messy_log


def logs(v, rng):
    """Two small logs of the usual kind, and a winter log that students never receive."""
    winter = pd.read_csv(v.file_path("winter.csv"))
    return [call(messy_log(rng, 3)), call(messy_log(rng, 6)), call(winter)]


def skipped(slip):
    return Mistake(
        lambda v: lambda log: tidy_with(slip, log), name=slip, feedback=SLIPS[slip], credit=0.5
    )


question = Question(
    title="Repair it",
    parts=[
        function(
            "tidy",
            points=4,
            calls=logs,
            any_order=True,
            example='close(tidy(example_log.copy()).sort_values("day").to_dict("list"), '
            '{"station": ["Birch", "Birch"], "day": [1, 2], "celsius": [10.0, 25.0]})',
            mistakes=[
                *map(skipped, SLIPS),
                Mistake(
                    lambda v: lambda log: v.tidy(log[log.temperature > 0]),
                    name="dropped frost",
                    feedback="Zero and below are real temperatures. Only -999 marks a gap.",
                    credit=0.75,
                ),
                Mistake(
                    lambda v: lambda log: v.tidy(log).join(log[["temperature", "unit"]]),
                    name="kept the old columns",
                    feedback="The rows are right. Return only station, day and celsius.",
                    credit=0.75,
                ),
            ],
        )
    ],
)
