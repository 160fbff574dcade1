from grader import Mistake, Question, model

from ..ride_log import RIDES

mean = Mistake(lambda v: lambda new: [v.rides.minutes.mean()] * len(new), feedback="Use the rows.")
part = model(
    "ride_minutes",
    points=4,
    held_out=lambda v: (v.new_rides[["km", "climb"]], v.new_rides.minutes),
    metric="rmse",
    steps={0.5: 7, 1: 1.6},
    mistakes=[mean],
)
question = Question(uses=[RIDES], files=lambda v: {"rides.csv": v.rides}, parts=[part])
