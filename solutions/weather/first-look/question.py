from grader import Mistake, Question, number

from ..station_log import LOG

question = Question(
    title="Measure the damage",
    uses=[LOG],
    files=lambda v: {"readings.csv": v.readings},
    parts=[
        number(
            "repeated_rows",
            mistakes=[
                Mistake(
                    lambda v: v.readings.duplicated(keep=False).sum(),
                    name="counted both copies",
                    feedback="You counted the first copy of each row too. Count only the repeats.",
                    credit=0.5,
                )
            ],
        ),
        number(
            "missing_share",
            points=2,
            decimals=4,
            mistakes=[
                Mistake(
                    lambda v: v.readings.temperature.isna().mean(),
                    name="missed the -999",
                    feedback="An empty cell is not the only gap: a failed sensor writes -999.",
                    credit=0.25,
                ),
                Mistake(
                    lambda v: 100 * v.missing_share,
                    name="a percentage",
                    feedback="That is a percentage. A share lies between 0 and 1.",
                    credit=0.75,
                ),
            ],
        ),
    ],
)
