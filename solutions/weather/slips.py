"""The repair with one step left out, which shows both in `tidy` and in the means made with it."""

import pandas as pd

SLIPS = {
    "kept repeats": "Repeated rows are still there. Each should appear once.",
    "kept -999": "The rows with -999 are still there. It marks a gap, as an empty cell does.",
    "left spellings": "The stations are still spelt in several ways.",
    "left Fahrenheit": "The rows whose unit is F are still in Fahrenheit.",
}


def tidy_with(slip: str, log: pd.DataFrame) -> pd.DataFrame:
    log = log.dropna()
    if slip != "kept repeats":
        log = log.drop_duplicates()
    if slip != "kept -999":
        log = log[log.temperature != -999]
    station, celsius = log.station, log.temperature
    if slip != "left spellings":
        station = station.str.strip().str.title()
    if slip != "left Fahrenheit":
        celsius = celsius.where(log.unit == "C", (celsius - 32) * 5 / 9)
    return pd.DataFrame({"station": station, "day": log.day, "celsius": celsius})
