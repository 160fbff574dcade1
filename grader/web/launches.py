"""The launches that are under way.

Any stranger can begin one, so nothing is stored until the LMS has answered: the state is signed,
and the nonce and the browser's cookie are derived from it. The key lasts as long as the process,
and so does the memory of what was used, so a restart lets nothing be replayed.
"""

import hmac
import re
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from grader.gradebook.lti.platforms import Platform
from grader.lms.lti.launch import Launch, PlatformKeys, Refused, verify

STATE_SECONDS = 300
CHOOSING_SECONDS = 3600

_STATE = re.compile(r"((\d{1,18})-(\d{1,18})-[0-9a-f]{32})-([0-9a-f]{64})", re.ASCII)
_STALE = "It took too long, was not begun here, or the server was restarted meanwhile."
_USED = "It has been used already."


@dataclass(frozen=True)
class Held:
    launch: Launch
    state: str
    ends: float


class Launches:
    def __init__(self, clock: Callable[[], float] = time.time) -> None:
        self._clock = clock
        self._key = secrets.token_bytes(32)
        self._lock = threading.Lock()
        self._used: dict[str, float] = {}
        self._held: dict[str, Held] = {}
        self._keys: dict[Platform, PlatformKeys] = {}

    def begin(self, platform: Platform) -> str:
        """A new state."""
        text = f"{platform.id}-{int(self._clock())}-{secrets.token_hex(16)}"
        return f"{text}-{self._signed('state', text)}"

    def nonce(self, state: str) -> str:
        return self._signed("nonce", state)

    def browser_proof(self, state: str) -> str:
        """Given only to the browser that began the launch."""
        return self._signed("browser", state)

    def platform_number(self, state: str) -> int:
        found = _STATE.fullmatch(state)
        if not (found and hmac.compare_digest(found[4], self._signed("state", found[1]))):
            raise Refused(_STALE)
        if self._clock() > int(found[3]) + STATE_SECONDS:
            raise Refused(_STALE)
        return int(found[2])

    def finish(self, platform: Platform, state: str, id_token: str) -> tuple[str, Launch]:
        """Check the LMS's answer, once. Returns it with the ticket under which it is held."""
        keys = self._keys.setdefault(platform, PlatformKeys(platform))
        launch, ticket = verify(keys, id_token, self.nonce(state)), secrets.token_hex(24)
        with self._lock:
            now = self._clock()
            self._used = {each: ends for each, ends in self._used.items() if ends > now}
            self._held = {each: held for each, held in self._held.items() if held.ends > now}
            if state in self._used:
                raise Refused(_USED)
            self._used[state] = now + 2 * STATE_SECONDS
            lasts = CHOOSING_SECONDS if launch.claims.is_choosing else STATE_SECONDS
            self._held[ticket] = Held(launch, state, now + lasts)
        return ticket, launch

    def held(self, ticket: str, *, choosing: bool) -> Held:
        """A ticket to sign in works once. A teacher's, to choose, outlasts a double click."""
        with self._lock:
            held = self._held.get(ticket)
            if not held or held.ends <= self._clock() or held.launch.claims.is_choosing != choosing:
                raise Refused("It has been used already, or took too long.")
            if not choosing:
                del self._held[ticket]
        return held

    def _signed(self, purpose: str, text: str) -> str:
        return hmac.new(self._key, f"{purpose} {text}".encode(), "sha256").hexdigest()
