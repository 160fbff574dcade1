"""Answering with a page, a download or a redirect."""

import io
from collections.abc import Callable, Collection
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from flask import Response, g, redirect, request, send_file, url_for
from markupsafe import Markup
from werkzeug.exceptions import RequestEntityTooLarge

from grader.course.assignment import Assignment
from grader.errors import GraderError
from grader.formats import wording
from grader.gradebook.decisions import Stale
from grader.gradebook.marks.model import points
from grader.web import finding_pages
from grader.web.guard.sessions import form_token, from_our_origin
from grader.web.kept_files import chosen
from grader.web.memory import Notice, Tone
from grader.web.page_words import for_page
from grader.web.site import site
from grader.web.uploads import plain_name


def page(template: str, /, status: int = 200, **context: Any) -> Response:
    """Render `templates/web/<template>.html.j2`, which a course may override."""
    polled = "X-Poll" in request.headers
    notice = Notice("") if polled else site().memory.take_notice(g.get("token"))
    shared = {
        "course_name": site().course.root.name,
        "settings": site().settings,
        "person": g.get("person"),
        "assignment": g.get("assignment"),
        "available": g.get("availability"),
        "endpoint": request.endpoint or "",
        "notice": notice.text,
        "notice_tone": notice.tone,
        "here": request.script_root + quote(request.path),
        "problem": g.get("problem", ""),
        "form_token": form_token,
        "url": url,
        "typed": typed,
        "typed_all": typed_all,
        "unsaved": unsaved,
        "kept_ticket": kept_ticket,
        "kept_names": kept_names,
        "sent": request.form.get("form", "") if g.get("problem") else "",
        "points": points,
        "when": when,
        "relative": relative,
        "size": size,
        "plural": wording.count,
        "with_code": with_code,
        "finding_text": finding_pages.finding_text,
        "flag_labels": finding_pages.flag_labels,
        "mends_of": finding_pages.mends_of,
        "statuses": finding_pages.STATUSES,
    }
    html = site().course.render(f"web/{template}.html.j2", **(shared | context))
    return Response(html.encode("utf-8", "replace"), status, mimetype="text/html")


def url(endpoint: str, **values: Any) -> str:
    """As `url_for`, within the assignment on show unless another is named."""
    endpoint = endpoint.replace("door.", "sign_in.")  # A course's own templates may still say so.
    if "assignment" in g and not endpoint.startswith(_OUTSIDE):
        values.setdefault("assignment", g.assignment.name)
    return url_for(endpoint, **values)


_OUTSIDE = (
    "sign_in.",
    "people.",
    "course.",
    "tasks.",
    "welcome.",
    "lms.show",
    "student.assignments",
    "overview.assignments",
)


def done(notice: str, endpoint: str, *, tone: Tone = "good", **values: Any) -> Response:
    """Go to a page that says what was done, and that is safe to reload."""
    if notice:
        g.notice = Notice(notice, tone)
        site().memory.leave_notice(g.token, g.notice)
    return redirect(url(endpoint, **values), 303, Response)  # type: ignore[return-value]


def again(error: GraderError, view: Callable[..., Response], *args: Any) -> Response:
    """Show a form's page again, with why it was refused and with what was typed."""
    g.problem = str(error)
    response = view(*args)
    response.status_code = 409 if isinstance(error, Stale) else 400
    return response


def typed(form: str, name: str, default: str = "") -> str:
    """What was sent in a field, if `form` is the one that was just refused."""
    return request.form.get(name, "") if _refused(form) else default


def typed_all(form: str, name: str, default: Collection[str] = ()) -> Collection[str]:
    """As `typed`, for ticks that share a name."""
    return request.form.getlist(name) if _refused(form) else default


def _refused(form: str) -> bool:
    return bool(g.get("problem")) and request.form.get("form") == form


def unsaved() -> list[str]:
    """The sentences in a form that failed where its own page cannot be shown again."""
    try:
        fields = request.form.items(multi=True) if from_our_origin() else ()
        return [text for name, text in fields if " " in text.strip() and name != "link"]
    except RequestEntityTooLarge:
        return []


def kept_ticket() -> str:
    """Keep this form's files for its next sending. The guard then puts them back."""
    if "ticket" not in g:
        files = chosen(request.files)
        g.ticket = site().kept_files.keep(g.token, files) if files and g.get("person") else ""
    return g.ticket


def kept_names(form: str, name: str) -> list[str]:
    files = chosen(request.files).getlist(name) if _refused(form) else []
    return [plain_name(file.filename or "") for file in files]


def download(name: str, content: bytes) -> Response:
    """Always saved, never shown: the content may be a student's."""
    plain = "".join(filter(str.isprintable, name.rpartition("/")[2])) or "file"
    return send_file(
        io.BytesIO(content),
        "application/octet-stream",
        as_attachment=True,
        download_name=plain,
        conditional=False,
    )


def when(moment: datetime, assignment: Assignment | None = None, exact: bool = False) -> Markup:
    """A time in the assignment's zone."""
    policy = (assignment or g.assignment).config.policy
    local = policy.place(moment).astimezone(policy.zone)
    clock = f"{local:%H:%M:%S}" if exact else f"{local:%H:%M}"
    zone = f" {local:%Z}" if moment.tzinfo or policy.stated_zone else ""
    text = f"{local:%a} {local.day} {local:%b %Y}, {clock}{zone}"
    return Markup('<time datetime="{}">{}</time>').format(local.isoformat("T", "seconds"), text)


def relative(moment: datetime) -> str:
    """Rounded down, so that nobody is told they have longer than they do."""
    seconds = (moment - datetime.now(UTC)).total_seconds()
    span = abs(seconds)
    unit, length = (
        ("day", 86_400) if span >= 172_800 else ("hour", 3600) if span >= 7200 else ("minute", 60)
    )
    amount = wording.count(int(span // length), unit) if span >= 60 else "under a minute"
    return f"in {amount}" if seconds > 0 else f"{amount} ago"


def size(count: int) -> str:
    if count < 1024:
        return wording.count(count, "byte")
    return f"{count / 1024:.0f} kB" if count < 1024**2 else f"{count / 1024**2:.1f} MB"


def with_code(text: str) -> Markup:
    """One of our messages, in a page's words. `Backticks` mark code."""
    text = for_page(text)
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        return Markup.escape(text)
    code = Markup("<code>{}</code>")
    return Markup().join(code.format(each) if at % 2 else each for at, each in enumerate(pieces))
