"""A form that is sent twice acts once, and gets the same answer both times.

Two sendings are the same when session, page, address, fields and files all are. Answers can hold
sign-in links and marks, so each is stored sealed, with a key made from the sending itself.
"""

import base64
import hashlib
import json
import threading
import zlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from cryptography.fernet import Fernet
from flask import Response, g, request
from werkzeug.exceptions import ServiceUnavailable

from grader.gradebook import sent_forms
from grader.web import uploads
from grader.web.guard import sessions
from grader.web.memory import Notice
from grader.web.pages import page, relative
from grader.web.settings import MB
from grader.web.site import site

MAX_ANSWER_BYTES = 8 * MB
WAIT_SECONDS = 150
DOUBLE_CLICK = timedelta(seconds=30)
_HEADERS = ("Content-Type", "Content-Disposition", "Content-Security-Policy", "Location")

_lock = threading.Lock()
_in_hand: dict[str, threading.Event] = {}


@dataclass(frozen=True)
class _Sending:
    digest: str
    seal: Fernet


def earlier_answer(resumes: bool) -> Response | None:
    """The answer to give in place of acting, if this form was sent before. See `Rule.resumes`."""
    sending = _sending()
    _take_turn(sending.digest)
    student = g.person.id if g.person and g.person.role == "student" else None
    if sent := sent_forms.claim(site().book, sending.digest, student, uploads.arrival_time()):
        if not (resumes and sent.answer is None):
            return _repeat(sending, sent)
        request.environ[uploads.ARRIVED] = sent.at
    g.sending = sending
    return None


def answer_afresh() -> None:
    """For a view whose answer must be up to date each time. It sees to acting once itself."""
    g.afresh = True


def keep_answer(response: Response) -> Response:
    if sending := g.pop("sending", None):
        if response.status_code >= 400 or g.get("afresh"):
            sent_forms.give_up(site().book, sending.digest)
        else:
            sent_forms.keep_answer(site().book, sending.digest, _sealed(sending, response))
    return response


def end_turn(_: BaseException | None) -> None:
    if digest := g.pop("turn", None):
        with _lock:
            _in_hand.pop(digest).set()


def _take_turn(digest: str) -> None:
    """The second click of two waits here for the first one's answer."""
    mine = threading.Event()
    while True:
        with _lock:
            first = _in_hand.setdefault(digest, mine)
        if first is mine:
            g.turn = digest
            return
        if not first.wait(WAIT_SECONDS):
            raise ServiceUnavailable("You sent this already, and it is still being done.", None, 10)


def _sending() -> _Sending:
    files = []
    for name, file in request.files.items(multi=True):
        content = hashlib.file_digest(file.stream, "sha256")  # type: ignore[call-overload]
        files.append((name, file.filename, content.hexdigest()))
        file.seek(0)
    whole = [g.token, request.full_path, list(request.form.items(multi=True)), files]
    both = hashlib.sha512(json.dumps(whole).encode()).digest()
    return _Sending(both[:32].hex(), Fernet(base64.urlsafe_b64encode(both[32:])))


def _sealed(sending: _Sending, response: Response) -> bytes:
    if response.is_streamed and response.content_length is None:
        return b""
    if (response.content_length or 0) > MAX_ANSWER_BYTES:
        return b""
    response.direct_passthrough = False
    token, lifetime = g.get("new_cookie", (None, None))
    head = {
        "status": response.status_code,
        "headers": [each for each in response.headers if each[0] in _HEADERS],
        "notice": g.get("notice"),
        "cookie": token and (token, lifetime and lifetime.total_seconds()),
    }
    plain = json.dumps(head).encode() + b"\n" + response.get_data()
    return sending.seal.encrypt(zlib.compress(plain, 1))


def _repeat(sending: _Sending, sent: sent_forms.SentForm) -> Response:
    already = f"You sent this already, {relative(sent.at)}"
    if sent.answer is None:
        text = (
            f"{already}, and the server stopped before it could answer. Look whether it was done. "
            "If it was not, open its page afresh and send it from there."
        )
        return page("error", status=409, title="That may or may not be done", text=text)
    if not sent.answer:
        return page("error", title="That is done", text=f"{already}. It was not done again.")
    line, _, body = zlib.decompress(sending.seal.decrypt(sent.answer)).partition(b"\n")
    head = json.loads(line)
    if cookie := head["cookie"]:
        sessions.replace_cookie(cookie[0], cookie[1] and timedelta(seconds=cookie[1]))
    if head["notice"]:
        notice = Notice(*head["notice"])
        if datetime.now(UTC) - sent.at > DOUBLE_CLICK:  # What it says may be true no longer.
            text = f"{already}, so it was not done again. The answer then was: {notice.text}"
            notice = Notice(text, "info")
        site().memory.leave_notice(g.token, notice)
    return Response(body, head["status"], [tuple(each) for each in head["headers"]])
