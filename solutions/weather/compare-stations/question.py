from grader import Mistake, Question, Rubric, choice, frame, number, written

from ..slips import SLIPS, tidy_with
from ..station_log import NOON_CELSIUS

STATIONS = list(NOON_CELSIUS)


def inherited(slip):
    """Right work on a faulty `tidy`. A function gives no follow-through, so name its results."""
    return Mistake(
        lambda v: tidy_with(slip, v.readings).groupby("station", as_index=False).celsius.mean(),
        name=slip,
        feedback=f"You averaged correctly, but the log was not fully repaired. {SLIPS[slip]}",
        credit=0.75,
    )


question = Question(
    title="Compare the stations",
    uses=["first-look", "tidy-log"],
    draw=lambda rng: {"lapse": int(rng.integers(50, 91)) / 10},
    original={"lapse": 6.5},
    parts=[
        frame(
            "means",
            points=2,
            any_row_order=True,
            any_column_order=True,
            any_dtype=True,
            absolute=0.005001,
            mistakes=[inherited(slip) for slip in SLIPS],
        ),
        choice("warmest", among=STATIONS, follows=["means"]),
        number(
            "at_sea_level",
            points=2,
            absolute=0.011,
            follows=["means", "warmest"],
            mistakes=[
                Mistake(
                    lambda v: 2 * v.row.celsius - v.at_sea_level,
                    name="wrong direction",
                    feedback="Air is warmer lower down, so the correction is added.",
                    credit=0.5,
                )
            ],
        ),
        written(
            "dropping",
            rubric=[
                Rubric("Says that dropping is safe only if gaps are unrelated to the temperature"),
                Rubric("Says that the mean would be too high, as the cold days are the ones lost"),
            ],
        ),
    ],
    equivalent={
        "at_sea_level: `lapse * row.height_m / 1000` -> `lapse * row.height_m / 1001`": (
            "It moves the answer by under 0.01, which is within the precision asked for."
        )
    },
)
