"""A loopback Canvas, written from its published REST API, with files on a second origin."""

import itertools
import threading
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlencode

from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.lms import school

TOKEN = "1234~a-token-made-for-this-test"
PAGE = 2
COURSE = "/api/v1/courses/12"
ASSIGNMENT = f"{COURSE}/assignments/71"


def utc(local):
    return f"{local - timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}"


class FakeCanvas:
    def __init__(self):
        self.ids = itertools.count(9000)
        self.pupils = {}
        self.records = {}
        self.files = {}
        self.assignment = {"id": 71, "name": "Week 1", "points_possible": 25, "published": True}
        self.late_percent = None
        self.shared_grades = []
        self.throttles = []
        """The statuses with which the next requests are turned away."""
        self.fail_after_writes = None
        self.writes = self.downloads = 0
        self.tokens_seen_by_storage = []
        for pupil in school.CLASS:
            self.enrol(pupil)

    def enrol(self, pupil):
        user = 600 + pupil.number
        self.pupils[user] = pupil
        self.records[user] = {
            "user_id": user,
            "assignment_id": 71,
            "submitted_at": None,
            "excused": None,
            "entered_score": None,
            "score": None,
            "cached_due_date": utc(school.DUE),
            "submission_history": [],
            "submission_comments": [],
            "user": {"name": pupil.name},
        }

    def record(self, pupil):
        return self.records[600 + pupil.number]

    def submit(self, work):
        record, file_id = self.record(work.pupil), next(self.ids)
        self.files[file_id] = (work.file, work.content)
        url = f"{self.site}/files/{file_id}/download"
        version = {
            "submitted_at": utc(work.at),
            "late": utc(work.at) > record["cached_due_date"],
            "attachments": [{"display_name": work.file, "size": len(work.content), "url": url}],
        }
        record["submission_history"].append(version)
        record.update(version)
        return file_id

    def scores(self):
        return {self.pupils[u].id: r["score"] for u, r in self.records.items() if r["score"]}

    def received(self, pupil):
        comments = self.record(pupil)["submission_comments"]
        return [dict(self.files[file] for file in comment["files"]) for comment in comments]

    def api(self):
        app = Flask("canvas")
        app.before_request(self._admit)
        sections = [{"id": 3, "name": "Lab A"}]
        app.get(f"{COURSE}/sections", endpoint="sections")(lambda: _paged(sections))
        app.get(ASSIGNMENT, endpoint="assignment")(lambda: self.assignment)
        app.get(f"{COURSE}/search_users")(self._users)
        app.get(f"{COURSE}/late_policy")(self._late_policy)
        app.get(f"{ASSIGNMENT}/submissions")(self._submissions)
        app.put(f"{ASSIGNMENT}/submissions/<int:user>")(self._update)
        app.post(f"{ASSIGNMENT}/submissions/<int:user>/comments/files")(self._upload_slot)
        app.get("/api/v1/files/<int:id>/create_success", endpoint="done")(lambda id: {"id": id})
        app.get("/files/<int:id>/download", endpoint="file")(
            lambda id: redirect(f"{self.storage_site}/{id}")
        )
        return app

    def _admit(self):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            body = {"errors": [{"message": "Invalid access token."}]}
            return body, 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'}
        if self.throttles:
            return "403 Forbidden (Rate Limit Exceeded)", self.throttles.pop(0)
        return None

    def _users(self):
        assert request.args["enrollment_type[]"] == "student"
        return _paged(
            {
                "id": user,
                "name": p.name,
                "sortable_name": f"{p.last}, {p.first}",
                "sis_user_id": p.id,
                "login_id": p.username,
                "email": p.email,
                "enrollments": [{"course_section_id": 3}],
            }
            for user, p in self.pupils.items()
        )

    def _late_policy(self):
        if self.late_percent is None:
            abort(404)
        enabled = {"late_submission_deduction_enabled": True}
        return {"late_policy": {**enabled, "late_submission_deduction": self.late_percent}}

    def _submissions(self):
        optional = {"submission_history", "submission_comments", "user"}
        left_out = optional - set(request.args.getlist("include[]"))
        return _paged(
            {key: value for key, value in record.items() if key not in left_out}
            for record in self.records.values()
        )

    def _update(self, user):
        record, form = self.records[user], request.form
        if "submission[posted_grade]" in form:
            score = float(form["submission[posted_grade]"])
            if form.get("prefer_points_over_scheme") != "true":
                score = 25.0  # as if the number were the name of a scheme's top grade
            for one in self.shared_grades if user in self.shared_grades else [user]:
                lost = (self.late_percent or 0) / 100 * 25 * bool(self.records[one].get("late"))
                self.records[one].update(entered_score=score, score=score - lost, excused=False)
        if form.get("submission[excuse]") == "true":
            record.update(entered_score=None, score=None, excused=True)
        if text := form.get("comment[text_comment]"):
            files = form.getlist("comment[file_ids][]", int)
            record["submission_comments"].append(
                {"id": next(self.ids), "comment": text, "files": files}
            )
        self.writes += 1
        if self.writes == self.fail_after_writes:
            abort(502)  # applied, but the reply was lost
        return record

    def _upload_slot(self, user):
        params = {"key": str(next(self.ids)), "filename": request.form["name"]}
        return {"upload_url": f"{self.storage_site}/upload", "upload_params": params}

    def storage(self):
        app = Flask("storage")

        @app.before_request
        def watch():
            self.tokens_seen_by_storage += request.headers.getlist("Authorization")

        @app.get("/<int:file_id>")
        def download(file_id):
            self.downloads += 1
            return self.files[file_id][1] if file_id in self.files else abort(404)

        @app.post("/upload")
        def upload():
            file_id = int(request.form["key"])
            self.files[file_id] = (request.form["filename"], request.files["file"].read())
            finish = f"{self.site}/api/v1/files/{file_id}/create_success"
            return "", (201, 303)[file_id % 2], {"Location": finish}

        return app


def _paged(items):
    items, page = list(items), request.args.get("page", 1, int)
    response = jsonify(items[(page - 1) * PAGE : page * PAGE])
    if page * PAGE < len(items):
        query = urlencode({**request.args.to_dict(flat=False), "page": page + 1}, doseq=True)
        response.headers["link"] = f'<{request.base_url}?{query}>; rel="next"'
    return response


class _Quiet(WSGIRequestHandler):
    def log(self, *args):
        pass


@contextmanager
def serving(app):
    server = make_server("127.0.0.1", 0, app, request_handler=_Quiet)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        thread.join()
        server.server_close()
