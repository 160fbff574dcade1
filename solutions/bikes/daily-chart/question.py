from grader import Mistake, Question, plot, series

from ..ride_log import RIDES

means = Mistake(lambda v: v.rides.groupby("day").km.mean(), feedback="Add up; do not average.")
dots = Mistake(lambda v: v.rides.plot.scatter("day", "km"), feedback="Plot each day's total.")
question = Question(
    title="Distance by day",
    uses=[RIDES],
    files=lambda v: {"rides.csv": v.rides},
    parts=[
        series("daily_km", mistakes=[means]),
        plot("daily_chart", points=2, labels=True, follows=["daily_km"], mistakes=[dots]),
    ],
)
