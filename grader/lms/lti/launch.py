"""A launch: asking the platform who has come, checking its answer, and answering a deep link."""

import hmac
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

import jwt
from pydantic import ValidationError
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.exception import LtiException
from pylti1p3.lineitem import LineItem
from pylti1p3.message_validators import get_validators

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.gradebook.lti.platforms import KeyPair, Platform
from grader.lms.lti.claims import Claims
from grader.lms.lti.registration import Addresses, as_registration
from grader.lms.lti.services import RESOURCE_PREFIX
from grader.lms.lti.transport import Trouble, calling, check_site, session_for

CLOCK_SLACK_SECONDS = 60
KEYS_SECONDS = 3600
KEYS_PAUSE_SECONDS = 10

_FAULTS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: "It has expired, or this server's clock is wrong.",
    jwt.ImmatureSignatureError: "It is dated in the future: the LMS's clock or ours is wrong.",
    jwt.InvalidSignatureError: "Its signature is not the LMS's.",
    jwt.InvalidAlgorithmError: "Its signature is not the LMS's.",
    jwt.InvalidAudienceError: "It is meant for another tool.",
    jwt.InvalidIssuerError: "It comes from another LMS than the one that began it.",
}


class Refused(GraderError):
    """Someone from the LMS is not let in. The message is for them."""


@dataclass(frozen=True)
class Launch:
    """One whose message has passed every check."""

    platform: Platform
    claims: Claims


def login_url(
    platform: Platform, ours: Addresses, asked: Mapping[str, str], state: str, nonce: str
) -> str:
    """Where the browser goes to have the platform say who it is."""
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": ours.launch,
        "state": state,
        "nonce": nonce,
        **{name: asked[name] for name in ("login_hint", "lti_message_hint") if name in asked},
    }
    return f"{platform.login_url}{'&' if '?' in platform.login_url else '?'}{urlencode(query)}"


@dataclass
class PlatformKeys:
    """One platform's public keys. An unknown one has them fetched again, since platforms rotate
    theirs, but seldom, since any stranger can name one."""

    platform: Platform
    _keys: dict[str | None, Any] = field(default_factory=dict)
    _fetched: float = float("-inf")
    _trouble: str = ""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def get(self, name: str | None) -> Any:
        with self._lock:
            age = time.monotonic() - self._fetched
            if age >= (KEYS_SECONDS if name in self._keys else KEYS_PAUSE_SECONDS):
                self._fetch()
            if name not in self._keys:
                raise Refused(self._trouble or _FAULTS[jwt.InvalidSignatureError])
            return self._keys[name]

    def _fetch(self) -> None:
        try:
            with calling("fetch the LMS's keys"), session_for(self.platform.sites) as session:
                response = session.get(self.platform.keys_url)
                response.raise_for_status()
                found = jwt.PyJWKSet.from_dict(response.json()).keys
            self._keys = {key.key_id: key.key for key in found if key.key_type == "RSA"}
            self._trouble = ""
        except (Trouble, jwt.PyJWTError) as error:
            self._trouble = str(error)
        self._fetched = time.monotonic()


def verify(keys: PlatformKeys, id_token: str, nonce: str) -> Launch:
    """pylti1p3's own check wants a cookie, lets a token have no expiry, and allows no difference
    between clocks. So its JWT library checks the token, and its validators the message."""
    platform = keys.platform
    try:
        body = jwt.decode(
            id_token,
            keys.get(jwt.get_unverified_header(id_token).get("kid")),
            algorithms=["RS256"],
            audience=platform.client_id,
            issuer=platform.issuer,
            leeway=CLOCK_SLACK_SECONDS,
            options={"require": ["exp", "iat"]},
        )
        claims = Claims.model_validate(body)
        for validator in get_validators():
            if validator.can_validate(body):
                validator.validate(body)
    except (jwt.PyJWTError, LtiException) as error:
        raise Refused(_FAULTS.get(type(error), f"It is not a sound launch: {error}.")) from error
    except ValidationError as error:
        claim = str(error.errors()[0]["loc"][0]).rpartition("/")[2]
        raise Refused(f"It is not a sound launch: `{claim}` is missing or unusable.") from error
    alone = body["aud"] in (platform.client_id, [platform.client_id])
    if body.get("azp", platform.client_id if alone else None) != platform.client_id:
        raise Refused(_FAULTS[jwt.InvalidAudienceError])
    if not hmac.compare_digest(claims.nonce.encode("utf-8", "replace"), nonce.encode()):
        raise Refused("It is the answer to another launch.")
    if platform.deployment not in ("", claims.deployment):
        raise Refused(f"Its deployment, {claims.deployment}, is not the one that was registered.")
    if claims.choosing:
        check_site(claims.choosing.deep_link_return_url, platform.sites)
    return Launch(platform, claims)


class _InItsOwnWindow(DeepLinkResource):
    def to_dict(self) -> dict[str, object]:
        return super().to_dict() | {"window": {"targetName": "_blank"}}


def chosen_links(
    launch: Launch, keys: KeyPair, ours: Addresses, assignments: Sequence[Assignment]
) -> str:
    """The signed answer to a deep link: a link and a gradebook column for each assignment."""
    assert launch.claims.choosing is not None
    links = []
    for each in assignments:
        link = _InItsOwnWindow().set_title(each.title).set_url(ours.launch)
        link.set_custom_params({"assignment": each.name})
        if each.points:
            column = LineItem().set_score_maximum(each.points).set_label(each.title)
            link.set_lineitem(column.set_resource_id(RESOURCE_PREFIX + each.name))
        links.append(link)
    settings: Any = launch.claims.choosing.model_dump()
    answer = DeepLink(as_registration(launch.platform, keys), launch.claims.deployment, settings)
    message = answer.get_message_jwt(links)
    return answer.encode_jwt({name: value for name, value in message.items() if value is not None})
