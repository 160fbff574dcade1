"""Each student's own messy log, shared by the three questions."""

import numpy as np
import pandas as pd

from grader import Shared

NOON_CELSIUS = {"Alder": 19, "Birch": 17, "Cedar": 15, "Hazel": 13, "Rowan": 18}
SPELLINGS = (str, str, str.lower, str.upper, " {}".format, "{} ".format)


def messy_log(rng: np.random.Generator, days: int) -> pd.DataFrame:
    """A reading for each station and day, with every kind of fault at least twice."""
    rows = []
    for station, usual in NOON_CELSIUS.items():
        usual += rng.uniform(-3, 3)
        for day in range(1, days + 1):
            celsius, unit = rng.normal(usual, 3), "F" if rng.random() < 0.3 else "C"
            reading = round(celsius * 9 / 5 + 32 if unit == "F" else celsius, 1)
            spelt = SPELLINGS[rng.integers(len(SPELLINGS))](station)
            rows.append((spelt, day, reading, unit))
    log = pd.DataFrame(rows, columns=["station", "day", "temperature", "unit"])

    def some() -> int:
        return int(rng.integers(2, 3 + len(rows) // 8))

    order, empty, failed = rng.permutation(len(rows)), some(), some()
    log.loc[order[:empty], "temperature"] = np.nan
    log.loc[order[empty : empty + failed], "temperature"] = -999.0
    log = pd.concat([log, log.iloc[order[-2 * some() :]]])
    return log.iloc[rng.permutation(len(log))].reset_index(drop=True)


LOG = Shared("log", draw=lambda rng: {"readings": messy_log(rng, int(rng.integers(40, 61)))})
