"""Each student's synthetic loan applicants, drawn once and read by every question.

The stored draw holds small integer codes; `applicant_table` spells them out for the data file.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from grader import Shared

VARIANT_ROWS = 4_000  # the attack needs four disjoint groups of 1,000
ORIGINAL_ROWS = 120_000
CENSUS_DAY = np.datetime64("2025-01-01")
YOUNGEST, OLDEST = 20, 69

GENDERS = np.array(["F", "M"])
EMPLOYMENTS = np.array(["employed", "self-employed", "retired", "unemployed"])
PURPOSES = np.array(["car", "home", "debts", "education", "medical", "business"])
_PURPOSE_SHARES = [0.22, 0.2, 0.17, 0.13, 0.14, 0.14]

# The centre and spread that standardise each feature. They are constants, not statistics of
# the table, so using them costs no privacy.
SCALING = {
    "age": (42, 12),
    "income": (52_000, 25_000),
    "loan": (14_000, 8_000),
    "debt_ratio": (35, 16),
    "card_use": (45, 24),
    "late_payments": (1, 1.3),
    "history_years": (11, 8),
    "enquiries": (2, 1.5),
}


def frozen_stream(rng: np.random.Generator) -> np.random.RandomState:
    """A generator whose stream numpy never changes, seeded from `rng`'s raw bits."""
    return np.random.RandomState(rng.bit_generator.random_raw(2).view(np.uint32))


def _zip_codes(state: np.random.RandomState, rows: int) -> np.ndarray:
    """24 codes: two regions of two districts, each with three areas of two codes."""
    codes = [
        region * 1000 + district * 100 + area * 10 + last
        for region in state.choice(np.arange(10, 99), 2, replace=False)
        for district in state.choice(10, 2, replace=False)
        for area in state.choice(10, 3, replace=False)
        for last in state.choice(10, 2, replace=False)
    ]
    sizes = state.permutation(np.linspace(1, 3, len(codes)))
    return state.choice(codes, rows, p=sizes / sizes.sum())


def _employment(state: np.random.RandomState, age: np.ndarray) -> np.ndarray:
    working = state.choice([0, 1, 3], len(age), p=[0.68, 0.2, 0.12])
    retired = state.random_sample(len(age)) < np.clip((age - 55) / 11, 0, 0.9)
    return np.where(retired, 2, working)


def _employers(state: np.random.RandomState, employment: np.ndarray) -> np.ndarray:
    """An employer's number from 1, or 0 for none. A few are large and most are small."""
    sizes = 1 / (np.arange(len(employment) // 10) + 20)
    employer = 1 + state.choice(len(sizes), len(employment), p=sizes / sizes.sum())
    return np.where(employment == 0, employer, 0)


def population(state: np.random.RandomState, rows: int) -> pd.DataFrame:
    """`rows` invented people. Default follows a logistic law that no model can predict fully."""
    years = YOUNGEST + (OLDEST + 1 - YOUNGEST) * state.beta(1.5, 1.8, rows)
    age = years.astype(int)
    employment = _employment(state, age)
    pay = np.array([52_000, 48_000, 33_000, 19_000])[employment] * (0.7 + age / 130)
    strain = state.normal(size=rows)
    people = {
        "zip": _zip_codes(state, rows),
        "birth_day": state.randint(0, 365, rows),
        "age": age,
        "gender": state.randint(0, 2, rows),
        "employment": employment,
        "employer": _employers(state, employment),
        "income": np.round(pay * state.lognormal(0, 0.38, rows), -1),
        "purpose": state.choice(len(PURPOSES), rows, p=_PURPOSE_SHARES),
        "loan": np.round(12_000 * state.lognormal(0, 0.5, rows), -2),
        "debt_ratio": np.clip(35 + 7 * strain + state.normal(0, 14, rows), 0, 95),
        "card_use": np.clip(45 + 11 * strain + state.normal(0, 22, rows), 0, 100),
        "late_payments": state.poisson(np.exp(0.5 * strain - 0.15)),
        "history_years": (age - 18) * state.beta(2, 2.3, rows),
        "enquiries": state.poisson(2, rows),
    }
    table = pd.DataFrame(people).astype(int)
    weights = np.array([-0.6, -0.55, 0.45, 0.7, 0.55, 0.6, -0.3, 0.3]) * state.uniform(
        0.85, 1.15, 8
    )
    risk = features(table) @ weights + np.array([0, 0.5, 0, 1.1])[employment] - 1.3
    table["default"] = state.random_sample(rows) < 1 / (1 + np.exp(-risk))
    return table.astype(int).apply(pd.to_numeric, downcast="integer")


def features(table: pd.DataFrame) -> np.ndarray:
    """The scorer's standardised inputs."""
    centre, spread = np.array(list(SCALING.values())).T
    return (table[list(SCALING)].to_numpy(float) - centre) / spread


def birth_dates(people: pd.DataFrame) -> np.ndarray:
    """ISO dates that agree with `age` on the census day."""
    year = CENSUS_DAY.astype("datetime64[Y]") - 1 - people["age"].to_numpy(int)
    # Never 1 January, when the person would be a year older on the census day.
    days = 1 + people["birth_day"].to_numpy(int) % 364
    return (year.astype("datetime64[D]") + days).astype(str)


def applicant_table(people: pd.DataFrame) -> pd.DataFrame:
    """The table as students read it from applicants.csv."""
    table = people.astype(int).rename(columns={"birth_day": "birth_date"})
    table.insert(0, "id", people.index + 1)
    table["birth_date"] = birth_dates(people)
    table["gender"] = GENDERS[people["gender"]]
    table["employment"] = EMPLOYMENTS[people["employment"]]
    table["employer"] = [f"E{number}" if number else "none" for number in people["employer"]]
    table["purpose"] = PURPOSES[people["purpose"]]
    return table


@cache
def _original() -> dict[str, Any]:
    return {"people": population(np.random.RandomState(2000), ORIGINAL_ROWS)}


class _Original(Mapping[str, Any]):
    """The 120,000 rows, made on first use so that loading the assignment stays quick."""

    def __getitem__(self, name: str) -> Any:
        return _original()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(["people"])

    def __len__(self) -> int:
        return 1


APPLICANTS = Shared(
    "applicants",
    draw=lambda rng: {"people": population(frozen_stream(rng), VARIANT_ROWS)},
    original=_Original(),
)
