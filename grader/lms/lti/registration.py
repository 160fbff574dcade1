"""What a platform and this server tell each other once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlsplit

import requests
from pylti1p3.dynamic_registration import DynamicRegistration, generate_key_pair
from pylti1p3.registration import Registration

from grader.errors import GraderError
from grader.gradebook.book import Gradebook
from grader.gradebook.lti.platforms import KeyPair, Platform, key_pair
from grader.lms.lti.transport import calling, check_site, session_for, site_of

GRADES = "https://purl.imsglobal.org/spec/lti-ags/scope/"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"


@dataclass(frozen=True)
class Addresses:
    """Ours, as a platform needs them."""

    url: str

    @property
    def login(self) -> str:
        return f"{self.url}/lti/login"

    @property
    def launch(self) -> str:
        return f"{self.url}/lti/launch"

    @property
    def choose(self) -> str:
        return f"{self.url}/lti/choose"

    @property
    def keys(self) -> str:
        return f"{self.url}/lti/keys"

    def register(self, token: str) -> str:
        return f"{self.url}/lti/register?invitation={token}"

    def labelled(self) -> dict[str, str]:
        return {
            "Tool, target link and redirect": self.launch,
            "Login initiation": self.login,
            "Deep linking (content selection)": self.choose,
            "Public keyset (JWKS)": self.keys,
        }


def our_keys(book: Gradebook) -> KeyPair:
    return key_pair(book, lambda: generate_key_pair(2048))


def our_keyset(book: Gradebook) -> dict[str, Any]:
    return {"keys": [Registration.get_jwk(our_keys(book).public)]}


def as_registration(platform: Platform, keys: KeyPair) -> Registration:
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_token_url(platform.token_url)
        .set_auth_audience(platform.audience)
        .set_tool_private_key(keys.private)
        .set_tool_public_key(keys.public)
    )


def checked(platform: Platform) -> Platform:
    """With the sites of its own addresses among `sites`."""
    if not all(each and each.isprintable() for each in (platform.issuer, platform.client_id)):
        raise GraderError("A platform needs its issuer and the client id that it gave this server.")
    urls = (platform.issuer, platform.login_url, platform.token_url, platform.keys_url)
    return replace(platform, sites=tuple(dict.fromkeys(map(site_of, (*platform.sites, *urls)))))


def register(
    ours: Addresses, title: str, sites: Sequence[str], configuration_url: str, token: str | None
) -> Platform:
    """Dynamic registration, in which only `sites` are called."""
    with calling("register"):
        return _Dynamic(ours, title, sites, configuration_url, token).register()  # type: ignore[return-value]


@dataclass
class _Dynamic(DynamicRegistration):
    ours: Addresses
    title: str
    sites: Collection[str]
    configuration_url: str
    token: str | None

    def get_request_session(self) -> requests.Session:
        session = session_for(self.sites)
        if self.token:  # Canvas wants it for its configuration too.
            session.headers["Authorization"] = f"Bearer {self.token}"
        return session

    def get_openid_configuration_endpoint(self) -> str:
        return self.configuration_url

    def get_registration_token(self) -> Any:
        return self.token

    def get_openid_configuration(self) -> dict[str, Any]:
        check_site(self.configuration_url, self.sites)
        configuration = super().get_openid_configuration()
        check_site(configuration["issuer"], self.sites)  # One LMS may not speak for another.
        return configuration

    def lti_registration_data(self) -> dict[str, Any]:
        ours = self.ours
        scopes = [GRADES + each for each in ("lineitem.readonly", "result.readonly", "score")]
        return {
            "application_type": "web",
            "response_types": self.response_types,
            "grant_types": self.grant_types,
            "token_endpoint_auth_method": "private_key_jwt",
            "client_name": self.title,
            "initiate_login_uri": ours.login,
            "redirect_uris": [ours.launch],
            "jwks_uri": ours.keys,
            "scope": " ".join([*scopes, MEMBERS]),
            _TOOL: {
                "domain": urlsplit(ours.url).netloc,
                "target_link_uri": ours.launch,
                "description": "Worksheets with each student's own numbers, graded automatically.",
                "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
                "https://canvas.instructure.com/lti/privacy_level": "public",  # or it sends no ids
                "messages": [
                    {"type": "LtiResourceLinkRequest", "target_link_uri": ours.launch},
                    {
                        "type": "LtiDeepLinkingRequest",
                        "target_link_uri": ours.choose,
                        "label": self.title,
                        "placements": ["ContentArea", "assignment_selection"],
                    },
                ],
            },
        }

    def complete_registration(
        self, openid_configuration: dict[str, Any], openid_registration: dict[str, Any]
    ) -> Platform:
        theirs = openid_configuration
        audience = str(theirs.get("authorization_server") or "")
        return checked(
            Platform(
                issuer=theirs["issuer"],
                client_id=str(openid_registration["client_id"]),
                deployment=str(openid_registration[_TOOL].get("deployment_id") or ""),
                login_url=theirs["authorization_endpoint"],
                token_url=theirs["token_endpoint"],
                keys_url=theirs["jwks_uri"],
                audience=audience if "://" in audience else "",  # Canvas gives a bare host.
                sites=tuple(self.sites),
            )
        )
