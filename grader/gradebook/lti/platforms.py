"""The registered platforms, the invitations to register, and the server's key."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from grader.gradebook.accounts import hashed, new_token
from grader.gradebook.book import Gradebook
from grader.gradebook.times import now_text, to_text


@dataclass(frozen=True)
class Platform:
    """An LMS, as it was registered."""

    issuer: str
    client_id: str
    deployment: str
    login_url: str
    token_url: str
    keys_url: str
    audience: str = ""
    """Whom our requests for a token are addressed to, if not `token_url`."""
    sites: tuple[str, ...] = ()
    """The origins that may be called, and may frame a page."""
    id: int = 0


@dataclass(frozen=True)
class KeyPair:
    private: str
    public: str


def key_pair(book: Gradebook, make: Callable[[], tuple[str, str]]) -> KeyPair:
    sql = "SELECT private, public FROM lti_keys"
    if not book.query(sql):
        made = make()
        with book.transaction():
            book.execute("INSERT OR IGNORE INTO lti_keys VALUES (1, ?, ?)", made)
    return KeyPair(*book.query(sql)[0])


def list_platforms(book: Gradebook) -> dict[int, Platform]:
    return {
        row["id"]: Platform(**{**dict(row), "sites": tuple(row["sites"].split())})
        for row in book.query("SELECT * FROM lti_platforms ORDER BY id")
    }


def save_platform(book: Gradebook, platform: Platform) -> None:
    """The same issuer and client id again correct the earlier entry, and keep its courses."""
    with book.transaction():
        book.execute(
            "INSERT INTO lti_platforms VALUES (NULL, :issuer, :client_id, :deployment, :login_url, "
            ":token_url, :keys_url, :audience, :sites) ON CONFLICT (issuer, client_id) DO UPDATE "
            "SET deployment = :deployment, login_url = :login_url, token_url = :token_url, "
            "keys_url = :keys_url, audience = :audience, sites = :sites",
            asdict(platform) | {"sites": " ".join(platform.sites)},
        )


def delete_platform(book: Gradebook, number: int) -> None:
    with book.transaction():
        book.execute("DELETE FROM lti_platforms WHERE id = ?", (number,))


def add_invitation(book: Gradebook, sites: Sequence[str], ends: datetime) -> str:
    token = new_token()
    with book.transaction():
        book.execute("DELETE FROM lti_invitations WHERE ends_at <= ?", (now_text(),))
        row = (hashed(token), " ".join(sites), to_text(ends))
        book.execute("INSERT INTO lti_invitations VALUES (?, ?, ?)", row)
    return token


def invited_sites(book: Gradebook, token: str) -> tuple[str, ...]:
    """None, unless the invitation is a live one."""
    sql = "SELECT sites FROM lti_invitations WHERE token_digest = ? AND ends_at > ?"
    rows = book.query(sql, (hashed(token), now_text()))
    return tuple(rows[0][0].split()) if rows else ()


def use_invitation(book: Gradebook, token: str) -> bool:
    """False if it had been used."""
    sql = "DELETE FROM lti_invitations WHERE token_digest = ?"
    return bool(book.execute(sql, (hashed(token),)).rowcount)
