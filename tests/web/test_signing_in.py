import csv
import logging

import pytest
from werkzeug.exceptions import TooManyRequests

from grader.gradebook.students import Student, save_students
from grader.web.guard.rates import Limiter, Rate
from grader.web.settings import Settings
from tests.web.campus import TINY, Campus, words


def exported(file):
    with file.open(encoding="utf-8-sig") as sheet:
        return {row["id"]: row["link"] for row in csv.DictReader(sheet)}


def test_an_exported_link_signs_in_and_is_stored_and_logged_nowhere(campus, cli, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    sheet = tmp_path / "links.csv"
    result = cli("links", "export", "-o", sheet, cwd=campus.course.root)
    link = exported(sheet)["ada"]
    address, _, token = link.partition("#")
    visitor = campus.stranger()

    assert address == "http://127.0.0.1:8000/sign-in"
    assert "Ada Quill" in words(visitor.sign_in(link))
    assert sheet.stat().st_mode & 0o077 == 0
    cookie = next(iter(visitor.client._cookies.values())).value
    stored = b"".join(f.read_bytes() for f in campus.course.state.rglob("*") if f.is_file())
    for secret in (token, cookie):
        assert secret.encode() not in stored
        assert secret not in result.output + caplog.text


def test_a_second_export_holds_only_late_joiners_and_overwrites_nothing(campus, cli, tmp_path):
    root, first, second = campus.course.root, tmp_path / "a.csv", tmp_path / "b.csv"
    cli("links", "export", "-o", first, cwd=root)
    assert "--renew" in cli("links", "export", "-o", second, cwd=root).stderr
    save_students(campus.book, [Student("dee", "=Dee()")])

    assert cli("links", "export", "-o", first, cwd=root).exit_code == 1
    assert (
        cli("links", "export", "-o", second, "--url", "https://X.edu/a/", cwd=root).exit_code == 0
    )
    assert exported(second)["dee"].startswith("https://x.edu/a/sign-in#")
    assert list(exported(second)) == ["dee"]
    assert ",=Dee" not in second.read_text("utf-8")
    assert campus.stranger().sign_in(exported(first)["ada"]).status_code == 200


def test_links_stay_as_they_were_when_the_sheet_cannot_be_written(campus, cli):
    ada, root = campus["ada"], campus.course.root
    result = cli("links", "export", "--renew", "-o", ".gitignore/links.csv", cwd=root)
    assert result.exit_code == 1
    assert ada.get(TINY).status_code == 200


@pytest.mark.parametrize("how", ["revoked", "renewed", "left", "on the page"])
def test_ending_a_link_ends_its_sessions(campus, cli, how):
    token, visitor, bob = campus.link("ada"), campus.stranger(), campus["bob"]
    assert visitor.sign_in(token).status_code == 200
    if how == "revoked":
        cli("links", "revoke", "ada", cwd=campus.course.root)
    elif how == "renewed":
        campus.link("ada")
    elif how == "left":
        save_students(campus.book, [Student("ada", active=False)])
    else:
        campus["head"].confirm(campus["head"].post("/staff/people/students/ada/revoke"))

    assert visitor.get(TINY).status_code == 401
    assert "That link does not work" in words(visitor.sign_in(token))
    assert bob.get(TINY).status_code == 200


def test_a_session_ends_at_sign_out_and_with_age(campus):
    ada, bob = campus["ada"], campus["bob"]
    kept = dict(ada.client._cookies)
    assert "You are signed out" in words(ada.post("/sign-out"))
    ada.client._cookies.update(kept)
    assert ada.get(TINY).status_code == 401

    campus.book.execute("UPDATE web_sessions SET ends_at = '2001-01-01'")
    refusal = bob.upload(b"area = 1")
    assert refusal.status_code == 401
    assert "nothing was saved or handed in" in words(refusal)


def test_tutors_are_added_renewed_and_removed(campus, cli):
    root, visitor = campus.course.root, campus.stranger()
    first = cli("tutors", "add", "Uma  Ödegaard", cwd=root).stdout.strip()
    assert visitor.sign_in(first).request.path == "/staff"
    assert visitor.get("/staff/people").status_code == 403
    assert "already a tutor" in cli("tutors", "add", "uma Ödegaard", cwd=root).stderr
    assert cli("tutors", "add", "a\x1b[2J", cwd=root).exit_code == 1

    second = cli("tutors", "link", "Uma Ödegaard", cwd=root).stdout.strip()
    assert visitor.sign_in(first).status_code == 401
    assert visitor.sign_in(second).status_code == 200
    assert "Uma Ödegaard" in cli("tutors", "list", cwd=root).stdout
    cli("tutors", "remove", "Uma Ödegaard", cwd=root)
    assert visitor.get("/staff").status_code == 401


def test_the_head_tutor_makes_links_on_the_people_page(campus):
    head = campus["head"]
    link = head.post("/staff/people/tutors/add", name="Vic").text.split('readonly value="')[1]
    assert campus.stranger().sign_in(link.partition('"')[0]).status_code == 200
    assert head.post("/staff/people/tutors/remove", name="hana head").status_code == 400
    rows = list(csv.DictReader(head.post("/staff/people/links").data.decode().splitlines()))
    assert "Bob Marsh" in words(campus.stranger().sign_in(rows[1]["link"]))


def test_the_cookie_is_safe_and_only_our_names_are_answered(tmp_path):
    with Campus(tmp_path / "course", settings=Settings("https://grader.example.edu")) as campus:
        visitor = campus.stranger()
        before = visitor.get("/sign-in").headers["Set-Cookie"]
        response = visitor.post("/sign-in", follow=False, link=campus.link("ada"))
        cookie = response.headers["Set-Cookie"]

        assert cookie.startswith("__Host-")
        assert {"Secure", "HttpOnly", "SameSite=Lax", "Path=/"} <= set(cookie.split("; "))
        assert cookie.partition(";")[0] != before.partition(";")[0]
        assert "Strict-Transport-Security" in response.headers
        assert visitor.client.get("/sign-in", base_url="http://other.example").status_code == 421


def test_wrong_links_are_limited_without_locking_anyone_out(campus):
    visitor = campus.stranger()
    assert [visitor.sign_in("0" * 48).status_code for _ in range(21)] == [401] * 20 + [429]
    assert visitor.sign_in(campus.link("ada")).status_code == 200


def test_a_rate_is_a_sliding_window_for_each_person():
    now, rate = [0.0], Rate("tries", 2, 60, "a minute")
    limiter = Limiter(lambda: now[0])
    for now[0] in (0, 50):
        limiter.spend("ada", rate)
    limiter.spend("bob", rate)
    with pytest.raises(TooManyRequests, match="in 10 seconds"):
        limiter.spend("ada", rate)
    now[0] = 60
    limiter.spend("ada", rate)
    with pytest.raises(TooManyRequests, match="in 50 seconds"):
        limiter.spend("ada", rate)


def test_a_course_can_override_a_page_and_the_stylesheet(campus):
    folder = campus.course.root / "templates/web"
    (folder / "static").mkdir(parents=True)
    (folder / "sign_in.html.j2").write_text("Welcome to {{ course_name }}", "utf-8")
    (folder / "static/app.css").write_text("body { color: teal }", "utf-8")
    assert campus.stranger().get("/sign-in").text == "Welcome to course"
    assert "teal" in campus.stranger().get("/static/app.css").text
