"""One student's log of rides, and further rides that they never see."""

import numpy as np
import pandas as pd

from grader import Shared

STATIONS = ["Abbey", "Bridge", "Castle", "Docks", "Ferry", "Harbour", "Market", "Museum", "Park"]


def draw(rng):
    stations = rng.choice(STATIONS, 5, replace=False)
    pace, per_metre, unlock = rng.uniform(3.5, 5.5), rng.uniform(0.09, 0.14), rng.uniform(6, 9)

    def log(size):
        km, climb = rng.uniform(0.5, 8, size).round(1), rng.integers(0, 150, size)
        minutes = unlock + pace * km + per_metre * climb + rng.normal(0, 1.2, size)
        columns = {
            "day": rng.integers(1, 15, size),
            "station": rng.choice(stations, size, p=rng.dirichlet([6] * 5)),
            "km": km,
            "climb": climb,
            "minutes": np.rint(minutes).astype(int),
        }
        return pd.DataFrame(columns).sort_values("day", kind="stable", ignore_index=True)

    rides = log(200)
    # A length that some ride has, so that "at least" differs from "more than".
    long_ride = int(rng.choice(np.sort(rides.minutes)[90:140]))
    return {"rides": rides, "new_rides": log(300), "long_ride": long_ride}


RIDES = Shared("rides", draw=draw)
