"""Reading `assignment.toml`."""

import dataclasses
import math
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from grader.course.policy import Policy
from grader.course.sources import read_source
from grader.errors import AuthorError
from grader.sandbox.job import Limits

FORMAT = 1


class AssignmentConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FORMAT
    title: str = ""
    intro: str = ""
    questions: tuple[str, ...] = Field(min_length=1)
    libraries: tuple[str, ...] = ()
    practice: bool = False
    limits: Limits = Limits()
    policy: Policy = Field(default_factory=Policy)

    @field_validator("libraries")
    @classmethod
    def _are_module_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            if not all(piece.isidentifier() for piece in name.split(".")):
                raise ValueError(f"{name!r} is not a name that `import` takes, such as sklearn")
        return names

    @field_validator("limits")
    @classmethod
    def _are_positive(cls, limits: Limits) -> Limits:
        for name, value in dataclasses.asdict(limits).items():
            if not 0 < value < math.inf:
                raise ValueError(f"{name} must be a number above 0")
        return limits


def read_config(path: Path) -> AssignmentConfig:
    try:
        table = tomllib.loads(read_source(path))
    except tomllib.TOMLDecodeError as error:
        raise AuthorError(f"This is not valid TOML: {error}. Mend that line.", path) from error
    if (found := table.get("format", FORMAT)) != FORMAT:
        is_newer = isinstance(found, int) and found > FORMAT
        mend = "Upgrade grader" if is_newer else f"Write format = {FORMAT}, without quotes"
        raise AuthorError(
            f"The file has format {found!r}, and this grader reads format {FORMAT}. {mend}.", path
        )
    try:
        return AssignmentConfig.model_validate(table)
    except ValidationError as error:
        raise AuthorError(" ".join(map(_explain, error.errors())), path) from error


def _explain(problem: Any) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = {
            (): list(AssignmentConfig.model_fields),
            ("limits",): [field.name for field in dataclasses.fields(Limits)],
            ("policy",): list(Policy.model_fields),
        }.get(problem["loc"][:-1])
        return f"There is no setting {key}" + (f"; use {', '.join(known)}." if known else ".")
    if key == "questions":
        return 'List at least one question, as in questions = ["topic/first", "topic/second"].'
    return f"{key}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}."
