"""Running the app under waitress, with its workers."""

import copy
import fcntl
import logging
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any

from jinja2 import TemplateError
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from waitress.task import WSGITask
from werkzeug.http import parse_cookie

from grader.course.folder import Course
from grader.errors import GraderError
from grader.gradebook.accounts import person_in_session, remember_url
from grader.gradebook.book import Gradebook
from grader.tutor.availability import is_shown
from grader.tutor.server_address import checked_url
from grader.web.app import create_app
from grader.web.guard.sessions import cookie_name
from grader.web.settings import LOOPBACK, MAX_DOWNLOAD_MB, MB, Settings
from grader.web.site import Site
from grader.web.uploads import ARRIVED
from grader.web.work.lms_rounds import LmsRounds
from grader.web.work.queue_workers import QueueWorkers
from grader.web.work.renderers import WAITING_ROOM, Renderers

THREADS = WAITING_ROOM + 16
CONNECTIONS = 2000


class _TimedParser(HTTPRequestParser):  # type: ignore[misc]
    """Notes when a request's last byte came, before any wait for a free thread."""

    adj: Any

    def received(self, data: bytes) -> int:
        self.arrived = datetime.now(UTC)
        return super().received(data)

    def parse_header(self, header_plus: bytes) -> None:
        """A body is stored before the app sees it, so only a head tutor's may be a large one."""
        super().parse_header(header_plus)
        if self.content_length >= self.adj.max_request_body_size and self.adj.is_head(self.headers):
            self.adj = copy.copy(self.adj)
            self.adj.max_request_body_size = 2 * MAX_DOWNLOAD_MB * MB


class _TimedTask(WSGITask):  # type: ignore[misc]
    def get_environment(self) -> dict[str, Any]:
        environ = super().get_environment()
        environ[ARRIVED] = self.request.arrived
        return environ


class _TimedChannel(HTTPChannel):  # type: ignore[misc]
    parser_class, task_class = _TimedParser, _TimedTask


def serve(
    course: Course,
    book: Gradebook,
    *,
    host: str,
    port: int,
    url: str | None,
    upload_mb: int,
    graders: int,
    unsafe: bool,
    ready: Callable[[Settings, int, str], None],
) -> None:
    """Serve until Ctrl-C or SIGTERM. Once the port is open, `ready` is told the settings, the port
    and, if the course has no head tutor, the link that makes the first."""
    if host not in LOOPBACK and not url:
        raise GraderError(f"With --host {host}, give the address that people will type as --url.")
    url = checked_url(url) if url else None
    with ExitStack() as stack:
        stack.callback(os.close, _only_server(course))
        listener = stack.enter_context(listen(host, port))
        port = listener.getsockname()[1]
        local = f"http://{f'[{host}]' if ':' in host else host}:{port}"
        settings = Settings(url or local, upload_mb, unsafe)
        remember_url(book, settings.url)
        renderers = Renderers(course.root, min(2, graders))
        stack.callback(renderers.close)
        site = Site(course, book, settings, renderers)
        _load_ahead(site)
        server = make_server(site, listener)
        workers = QueueWorkers(course.root, book, graders, unsafe)
        workers.start()
        stack.callback(workers.stop)
        rounds = LmsRounds(site)
        rounds.start()
        stack.callback(rounds.stop)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        # An upload gives up the GIL often, and waits this long for it behind a tutor's big page.
        sys.setswitchinterval(0.001)
        ready(settings, port, site.first_link.make(book, settings.url))
        server.run()


def _load_ahead(site: Site) -> None:
    """A restart may come in the middle of a rush. What fails here is told on its own page."""
    for name in site.course.assignment_names():
        with suppress(GraderError):
            if is_shown(site.book, name):
                site.assignments.current(name)
    for name in ("base", "parts", "student/receipt"):
        with suppress(TemplateError):
            site.course.templates.get_template(f"web/{name}.html.j2")


def make_server(site: Site, listener: socket.socket) -> Any:
    settings = site.settings
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    proxy = {"trusted_proxy": "127.0.0.1", "trusted_proxy_headers": "x-forwarded-for"}
    server = create_server(
        create_app(site),
        sockets=[listener],
        threads=THREADS,
        connection_limit=_connection_limit(),
        asyncore_use_poll=True,
        channel_timeout=30,
        cleanup_interval=10,
        recv_bytes=256 * 1024,
        # Up to twice the limit, a large upload gets a page that explains, not a closed connection.
        max_request_body_size=2 * settings.upload_bytes + MB,
        max_request_header_size=64 * 1024,
        url_scheme="https" if settings.secure else "http",
        url_prefix=settings.prefix,
        ident="grader",
        **(proxy if settings.secure else {}),
    )
    server.channel_class = _TimedChannel
    server.adj.is_head = partial(_is_head, site)
    return server


def _is_head(site: Site, headers: dict[str, str]) -> bool:
    token = parse_cookie(headers.get("COOKIE", "")).get(cookie_name(site.settings), "")
    person = person_in_session(site.book, token)
    return bool(person and person.role == "head")


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else "no such address"
        raise GraderError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host."
        ) from error


def _only_server(course: Course) -> int:
    # A folder that is always there serves as the lock, so that none is left behind.
    handle = os.open(course.root, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(handle)
        raise GraderError("This course is already being served. Stop that server first.") from None
    return handle


def _connection_limit() -> int:
    """A connection takes up to three files: its socket, and a buffer each way."""
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 3 * CONNECTIONS + 200
    if soft != resource.RLIM_INFINITY and soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        return max(50, (soft - 200) // 3)
    return CONNECTIONS
