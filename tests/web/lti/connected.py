"""A course on the web app, with a platform beside it. Rounds run when a test says so."""

import html
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode

from grader.tutor.lti.exchange import Exchange
from tests.web.lti.platform import Platform

LMS = "/staff/lms"
FOREIGN = {"Origin": "https://lms.example"}


def field(page, name):
    return html.unescape(re.search(rf'name="{name}" value="([^"]*)"', page.text)[1])


class Connected:
    def __init__(self, campus):
        self.campus, self.lms = campus, Platform()
        self.course = campus.site.open_course("Hana Head")
        self.lms.tool_keys = lambda: campus.stranger().get("/lti/keys").json
        self.ahead = timedelta()
        self.restart()

    def restart(self):
        """A new exchange knows only what is stored."""
        load = self.campus.site.assignments.current
        self.exchange = Exchange(self.course, load, lambda: datetime.now(UTC) + self.ahead)

    def rounds(self, after=0):
        self.ahead += timedelta(seconds=after)
        while self.exchange.step():
            pass

    def invitation(self):
        address = self.course.invite_lms(self.campus.site.settings.url, [self.lms.url])
        return address.removeprefix(self.campus.site.settings.url)

    def register(self, invitation=None, configuration=None):
        query = {
            "openid_configuration": configuration or f"{self.lms.url}/configuration",
            "registration_token": "let-me-register",
        }
        return self.campus.stranger().get(f"{invitation or self.invitation()}&{urlencode(query)}")

    def connect(self):
        """Register, allow the course, and add the assignment to it."""
        assert self.register().status_code == 200
        assert self.launch("u-hana", column=None).status_code == 403
        self.course.allow_lms_course(1, "Hana Head")
        self.add_link()
        return self

    def add_link(self, **fields):
        ticket = field(self.launch("u-hana", column=None), "ticket")
        fields = {"ticket": ticket, "assignment": "tiny", **fields}
        self.lms.take_links(field(self.campus.stranger().post("/lti/choose", **fields), "JWT"))

    def begin(self, visitor, user, column=0, **where):
        form = self.lms.login_form(user, choosing=column is None)
        asked = visitor.post("/lti/login", follow=False, headers=FOREIGN, **form)
        return self.lms.authorise(asked.location, column, **where)

    def answer(self, visitor, state, token, **options):
        return visitor.post("/lti/launch", headers=FOREIGN, state=state, id_token=token, **options)

    def launch(self, user, column=0, visitor=None, changes=None, **where):
        visitor = visitor or self.campus.stranger()
        state, claims = self.begin(visitor, user, column, **where)
        return self.answer(visitor, state, self.lms.sign(claims | (changes or {})))

    def stages(self):
        return {cell.student.id: cell.stage for cell in self.campus.opened().lms_delivery().cells}
