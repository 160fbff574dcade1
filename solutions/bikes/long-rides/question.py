from grader import Mistake, Question, query

from ..ride_log import RIDES

strict = Mistake(lambda v: v.long_rides.replace(">=", ">"), feedback="At least, not more than.")
part = query(
    "long_rides",
    points=3,
    tables=lambda v: {"rides": v.rides},
    hidden=lambda v: {"rides": v.new_rides},
    ordered_by=["how_many"],
    mistakes=[strict],
)
question = Question(uses=[RIDES], files=lambda v: {"rides.csv": v.rides}, parts=[part])
