"""A small course on the web app, with browsers' stand-ins. Jobs run when a test says so."""

import html
import io
import json
import re
from datetime import UTC, datetime, timedelta

from jinja2 import BytecodeCache

from grader.course.folder import Course
from grader.course.worksheet import make_worksheet
from grader.documents.handouts.build import hand_out, worksheet_files
from grader.gradebook import accounts, tasks
from grader.gradebook.book import Gradebook
from grader.gradebook.marks.derive import student_mark
from grader.gradebook.marks.rubrics import rubric_of
from grader.gradebook.students import Student, save_students
from grader.tutor.facade import OpenAssignment, OpenCourse
from grader.web.app import create_app
from grader.web.settings import Settings
from grader.web.site import Site
from grader.web.work.renderers import Renderers
from grader.web.work.worker import Worker
from tests.conftest import make_course

TINY = "/assignments/tiny"
STAFF = "/staff/assignments/tiny"
TUTORS = {"head": "Hana Head", "tutor": "Tom Tutor"}
STUDENTS = [
    Student("ada", "Ada Quill", "ada@example.edu", "Mon"),
    Student("bob", "Bob Marsh", "bob@example.edu", "Mon"),
    Student("cyd", "Cyd Rowan", "cyd@example.edu", "Tue"),
]


class _Compiled(BytecodeCache):
    """Each test has its own course, and need not compile the same templates again."""

    kept = {}

    def load_bytecode(self, bucket):
        bucket.code = self.kept.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.kept[bucket.key, bucket.checksum] = bucket.code


class Visitor:
    """Keeps a cookie, and sends each form with the token of the last page that had one."""

    def __init__(self, app, url):
        self.client, self.url, self.csrf = app.test_client(), url, ""

    def get(self, path, **options):
        response = self.client.get(path, base_url=self.url, **options)
        if found := re.search(rb'name="csrf" value="(\w+)"', response.data):
            self.csrf = found[1].decode()
        return response

    def post(self, path, follow=True, headers=None, **fields):
        data = {"csrf": self.csrf, **fields}
        response = self.client.post(path, base_url=self.url, data=data, headers=headers)
        while follow and response.status_code == 303:
            response = self.get(response.location.partition("#")[0])
        return response

    def send(self, page, path, **fields):
        """Send the form that `page` has for `path`, with its hidden fields as they were then."""
        form = re.search(rf'action="{re.escape(path)}".*?</form>', page.text, re.DOTALL)[0]
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form)
        return self.post(path, **(dict(hidden) | fields))

    def confirm(self, page, **options):
        """Agree to what a confirmation page asks."""
        form = re.search(
            r'<form[^>]* action="([^"]*)" data-unsent>(.*?)</form>', page.text, re.DOTALL
        )
        fields = {}
        for name, value in re.findall(r'type="hidden" name="([^"]+)" value="([^"]*)"', form[2]):
            fields.setdefault(name, []).append(html.unescape(value))
        return self.post(form[1], **options, **fields)

    def sign_in(self, token):
        self.get("/sign-in")
        return self.post("/sign-in", link=token)

    def upload(self, content, name="tiny.ipynb", to=f"{TINY}/uploads", **options):
        return self.post(to, work=(io.BytesIO(content), name), **options)


class Campus:
    def __init__(self, folder, runner=None, settings=None):
        self.course = Course(make_course(folder))
        self.course.templates.bytecode_cache = _Compiled()
        self.book = Gradebook.open(self.course.state)
        self.configure()
        save_students(self.book, STUDENTS)
        accounts.add_tutor(self.book, "Hana Head", head=True)
        accounts.add_tutor(self.book, "Tom Tutor")
        self.opened().set_published(True)
        renderers = Renderers(self.course.root, 0)
        self.site = Site(self.course, self.book, settings or Settings(), renderers)
        self.app = create_app(self.site)
        self.worker = Worker(self.course, self.book, lambda libraries: _Lent(runner))
        self._visitors = {}

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.book.close()

    @property
    def assignment(self):
        return self.course.assignment("tiny")

    def opened(self, who="Hana Head"):
        return OpenAssignment(self.course, self.book, self.assignment, who)

    def configure(self, due_in=None, practice=True, policy=""):
        file = self.course.root / "assignments/tiny/assignment.toml"
        text = re.split(r"practice =|\[policy\]", file.read_text("utf-8"))[0]
        text += f"practice = {json.dumps(practice)}\n[policy]\n{policy}\n"
        if due_in is not None:
            text += f"due = {(datetime.now(UTC) + timedelta(hours=due_in)).isoformat()}\n"
        file.write_text(text, "utf-8")

    def link(self, who):
        if who in TUTORS:
            return accounts.issue_tutor_link(self.book, TUTORS[who])
        return accounts.issue_student_link(self.book, who)

    def stranger(self):
        return Visitor(self.app, self.site.settings.url)

    def __getitem__(self, who):
        if who not in self._visitors:
            self._visitors[who] = self.stranger()
            assert self._visitors[who].sign_in(self.link(who)).status_code == 200
        return self._visitors[who]

    def forget(self, who):
        del self._visitors[who]

    def paper(self, student):
        return hand_out(self.course, self.book, self.assignment, student)

    def solved(self, student, **changes):
        return solved_notebook(self.course, self.paper(student), **changes)

    def hand_in(self, *students, **changes):
        for student in students:
            assert self[student].upload(self.solved(student, **changes)).status_code == 200
        self.work()

    def work(self):
        self.worker.retry_after_edits(pause=0)
        while self.worker.step():
            pass

    def do_tasks(self, page=None):
        """Run the head tutor's tasks, and load again the page that was waiting for one."""
        while task := tasks.claim(self.book):
            OpenCourse(self.course, self.book).run_task(task, jobs=1)
        return page and self["head"].get(page.request.path)

    def mark(self, student):
        return student_mark(self.course, self.book, self.assignment, student)

    def answer_page(self, student):
        return f"{STAFF}/marking/parts/why/{self.mark(student).attempt.id}"

    @property
    def items(self):
        return [item.key for item in rubric_of(self.book, self.assignment, "why")]

    def give(self, student, items, by="tutor", **fields):
        path = self.answer_page(student)
        return self[by].send(self[by].get(path), path, item=items, **fields)

    def release(self, what="marks"):
        assert self["head"].post(f"{STAFF}/release/{what}", force="on").status_code == 200


class _Lent:
    """The tests' one runner, which a worker may not close."""

    def __init__(self, runner):
        self.capacity, self.run = 1, runner and runner.run

    def close(self):
        pass


def solved_notebook(course, paper, why="A square has the least edge.", swap=None):
    """The handout with right answers, but for the pair of texts in `swap`."""
    notebook = json.loads(
        worksheet_files(make_worksheet(course, paper), solved=True)["solution.ipynb"]
    )
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["metadata"]["grader"]["role"] == "written":
            source = f"{source.splitlines()[0]}\n\n{why}"
        cell["source"] = source.replace(*swap) if swap else source
    return json.dumps(notebook).encode()


def words(response):
    """A page's main text."""
    main = response.text.partition("<main")[2].partition(">")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())
