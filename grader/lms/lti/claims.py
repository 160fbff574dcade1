"""The parts of a platform's messages that we use. Platforms send null, or a number, for text."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from grader.gradebook.lti.people import Account

Role = Literal["learner", "teacher"]

# Only a role in this course counts: a student here may be an instructor of the institution.
_ROLE = re.compile(r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?(\w+)(#\w+)?")


def _plain(value: object) -> object:
    if not isinstance(value, str | int):
        return value
    text = "".join(filter(str.isprintable, " ".join(str(value).split())))[:255]
    # A platform sends back the name of a variable that it has no value for.
    return "" if re.match(r"\$[A-Z]\w+\.", text) else text


Text = Annotated[str, BeforeValidator(_plain)]
Id = Annotated[Text, Field(min_length=1)]


class Message(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        """PHP writes an empty object as an empty list."""
        if not isinstance(data, dict):
            return data
        return {key: value for key, value in data.items() if value not in (None, [])}


def role_among(roles: Iterable[str]) -> Role | None:
    names = {found[1] for role in roles if (found := _ROLE.fullmatch(role))}
    if names & {"Instructor", "TeachingAssistant"}:
        return "teacher"
    return "learner" if "Learner" in names else None


class _Named(Message):
    name: Text = ""
    given_name: Text = ""
    family_name: Text = ""
    email: Text = ""

    def _account(self, subject: str, institution_id: str, username: str) -> Account:
        name = self.name or f"{self.given_name} {self.family_name}".strip()
        return Account(subject, institution_id, name, self.email, username)


class Member(_Named):
    """A row of Names and Roles."""

    user_id: Id
    roles: list[str] = []
    status: str = "Active"
    lis_person_sourcedid: Text = ""
    ext_user_username: Text = ""

    @property
    def account(self) -> Account:
        return self._account(self.user_id, self.lis_person_sourcedid, self.ext_user_username)


class _Context(Message):
    id: Id
    title: Text = ""
    label: Text = ""


class _Link(Message):
    id: Id


class _Lis(Message):
    person_sourcedid: Text = ""


class _Extras(Message):
    user_username: Text = ""


class _Custom(Message):
    assignment: Text = ""


class _Grades(Message):
    scope: list[str] = []
    lineitems: str = ""
    lineitem: str = ""


class _Members(Message):
    context_memberships_url: str = ""


class Choosing(Message):
    """A request to choose what a new link opens."""

    deep_link_return_url: str
    accept_multiple: bool = False
    data: Any = None


class Claims(_Named):
    """A launch."""

    sub: Id
    nonce: str
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        alias="https://purl.imsglobal.org/spec/lti/claim/message_type"
    )
    deployment: Id = Field(alias="https://purl.imsglobal.org/spec/lti/claim/deployment_id")
    context: _Context = Field(alias="https://purl.imsglobal.org/spec/lti/claim/context")
    link: _Link | None = Field(
        None, alias="https://purl.imsglobal.org/spec/lti/claim/resource_link"
    )
    roles: list[str] = Field([], alias="https://purl.imsglobal.org/spec/lti/claim/roles")
    lis: _Lis = Field(_Lis(), alias="https://purl.imsglobal.org/spec/lti/claim/lis")
    extras: _Extras = Field(_Extras(), alias="https://purl.imsglobal.org/spec/lti/claim/ext")
    custom: _Custom = Field(_Custom(), alias="https://purl.imsglobal.org/spec/lti/claim/custom")
    grades: _Grades = Field(
        _Grades(), alias="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
    )
    members: _Members = Field(
        _Members(), alias="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
    )
    choosing: Choosing | None = Field(
        None, alias="https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
    )

    @property
    def account(self) -> Account:
        return self._account(self.sub, self.lis.person_sourcedid, self.extras.user_username)

    @property
    def role(self) -> Role | None:
        return role_among(self.roles)

    @property
    def is_choosing(self) -> bool:
        return self.kind == "LtiDeepLinkingRequest"
