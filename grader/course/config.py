"""Reading `assignment.toml`."""

import dataclasses
import math
import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from grader.course.policy import Moment, Policy, sections_in
from grader.course.sources import read_source
from grader.errors import AuthorError
from grader.sandbox.job import Limits

FORMAT = 1
_NO_QUESTIONS = 'List at least one question, as in questions = ["topic/first", "topic/second"].'


class PoolConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    draw: int = Field(ge=1, strict=True)
    questions: tuple[str, ...]
    sections: tuple[str, ...] = ()

    @model_validator(mode="after")
    def _has_enough(self) -> Self:
        if self.draw > len(self.questions):
            raise ValueError(
                f"it draws {self.draw} of {len(self.questions)}: lower draw, or add questions"
            )
        return self


class SectionConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    due: Moment | None = None
    questions: tuple[str, ...] = ()


class AssignmentConfig(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: int = FORMAT
    title: str = ""
    intro: str = ""
    questions: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    practice: bool = False
    limits: Limits = Limits()
    policy: Policy = Field(default_factory=Policy)
    pools: tuple[PoolConfig, ...] = ()
    sections: tuple[SectionConfig, ...] = ()

    @field_validator("pools", "sections", mode="before")
    @classmethod
    def _named(cls, tables: Any, about: ValidationInfo) -> Any:
        """As tuples, since the settings must be hashable."""
        if isinstance(tables, tuple):
            return tables
        if not (isinstance(tables, dict) and all(isinstance(t, dict) for t in tables.values())):
            raise ValueError(f"give each its own table, headed [{about.field_name}.NAME]")
        return [{**table, "name": name} for name, table in tables.items()]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not (self.questions or self.pools or any(each.questions for each in self.sections)):
            raise ValueError(_NO_QUESTIONS)
        names = self.section_names
        for section in self.sections:
            if len(alike := sections_in(section.name, names)) > 1:
                raise ValueError(f"The sections {' and '.join(map(repr, alike))} are one. Keep one")
            try:
                if section.due:
                    self.policy.set_section_due(section.name, section.due)
            except ValueError as error:
                raise ValueError(f"sections.{section.name}.due: {error}") from None
        for pool in self.pools:
            for name in (each for each in pool.sections if each not in names):
                raise ValueError(f'pools.{pool.name} is for {name!r}: add [sections."{name}"]')
        return self

    @property
    def section_names(self) -> list[str]:
        return [section.name for section in self.sections]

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
    return checked_config(table, path)


def checked_config(table: dict[str, Any], path: Path) -> AssignmentConfig:
    try:
        return AssignmentConfig.model_validate(table)
    except ValidationError as error:
        raise AuthorError(
            " ".join(_explain(each, table) for each in error.errors()), path
        ) from error


def _explain(problem: Any, table: dict[str, Any]) -> str:
    place = list(problem["loc"])
    if is_named := len(place) > 1 and place[0] in ("pools", "sections"):
        place[1] = list(table[place[0]])[place[1]]
    key = ".".join(map(str, place))
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        known = {
            (): list(AssignmentConfig.model_fields),
            ("limits",): [field.name for field in dataclasses.fields(Limits)],
            ("policy",): list(Policy.model_fields),
            ("pools",): list(PoolConfig.model_fields)[1:],
            ("sections",): list(SectionConfig.model_fields)[1:],
        }.get(problem["loc"][: 1 if is_named else -1])
        return f"There is no setting {key}" + (f"; use {', '.join(known)}." if known else ".")
    if key == "questions":
        return _NO_QUESTIONS
    text = problem["msg"].removeprefix("Value error, ").rstrip(".")
    if problem["type"] == "tuple_type":
        text = 'write it as a list, such as ["first", "second"]'
    return f"{key}: {text}." if key else f"{text}."
