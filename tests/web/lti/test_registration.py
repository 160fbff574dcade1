"""Registering, and what is kept of it."""

import json
import re
import zipfile

from grader.gradebook.book import Gradebook
from grader.gradebook.lti.platforms import list_platforms
from grader.lms.lti.registration import our_keyset
from tests.web.campus import TINY, words
from tests.web.lti.connected import LMS
from tests.web.lti.platform import CLIENT, DEPLOYMENT, Platform, person


def test_an_invitation_registers_only_the_lms_that_it_names_and_only_once(apart):
    page = apart.campus["head"].post(f"{LMS}/invitations", sites=f" {apart.lms.url}/my/ ")
    invitation = re.search(r"/lti/register\?invitation=\w+", page.text)[0]
    assert "not for a browser" in words(apart.campus.stranger().get(invitation))
    with Platform() as other:
        refusal = apart.register(invitation, f"{other.url}/configuration")
        assert "not one of its registered sites" in words(refusal)
        assert apart.register(invitation[:-1]).status_code == 403
        assert other.calls == apart.lms.calls == []
    apart.lms.before = lambda request: ("", 503) if request.method == "POST" else None
    assert "answered 503" in words(apart.register(invitation))
    apart.lms.before = lambda request: None
    registered = apart.register(invitation)
    assert f"frame-ancestors {apart.lms.url};" in registered.headers["Content-Security-Policy"]
    assert [each.deployment for each in list_platforms(apart.campus.book).values()] == [DEPLOYMENT]
    assert "has been used" in words(apart.register(invitation))


def test_a_refused_form_names_the_cause_and_keeps_what_was_typed(apart):
    head = apart.campus["head"]
    refusal = head.post(f"{LMS}/invitations", form="invite", sites="http://moodle.example.edu")
    assert "must start with https://" in words(refusal)
    assert 'value="http://moodle.example.edu"' in refusal.text
    for odd in ("moodle.example.edu", "https://a.example;script-src", "https://a@b.example", ""):
        assert head.post(f"{LMS}/invitations", sites=odd).status_code == 400
    assert "No LMS has the number" in words(head.post(f"{LMS}/platforms/{10**30}/remove"))


def test_by_hand_at_the_command_line_to_a_new_head_tutor_and_a_matched_student(apart, cli):
    def lti(*args):
        return cli("lti", *args, cwd=apart.campus.course.root).output

    url = apart.lms.url
    apart.register()  # So that the platform knows the tool.
    assert "is removed" in lti("remove", "1")
    assert "No LMS is registered" in lti("status")
    assert apart.lms.tool["initiate_login_uri"] in lti("addresses")
    assert "PUBLIC KEY" in lti("addresses", "--key")
    cli("tutors", "remove", "Hana Head", cwd=apart.campus.course.root)
    urls = ("--login-url", f"{url}/auth", "--token-url", f"{url}/token")
    lti("add", "--issuer", url, "--client-id", CLIENT, *urls, "--keys-url", f"{url}/keys")
    apart.launch("u-hana", column=None)
    assert "Hana Head asks to connect it: grader lti allow 1" in lti("status")
    assert "comes in as Hana Head, head tutor" in lti("allow", "1")
    apart.add_link()
    apart.lms.people["u-ada"] = person("A. Quill")
    apart.rounds()
    number = re.search(r"(\d+) +A\. Quill", lti("status"))[1]
    assert "No student has the id 'adaa'" in lti("match", number, "adaa")
    assert "A. Quill is now ada" in lti("match", number, "ada")
    assert apart.launch("u-ada").request.path == TINY
    assert "tiny: marks are not released" in lti("status", "--all")


def test_a_backup_holds_the_key_and_a_new_term_keeps_it_but_no_student(both, cli, tmp_path):
    root, keys = both.campus.course.root, both.lms.tool_keys()
    assert all("d" not in key for key in keys["keys"])
    both.rounds()
    both.campus.book.close()
    cli("student", "export", "ada", "-o", tmp_path / "ada.zip", cwd=root)
    records = json.loads(zipfile.ZipFile(tmp_path / "ada.zip").read("records.json"))
    assert [row["subject"] for row in records["lti_learners"]] == ["u-ada"]
    assert "connected LMS" in cli("student", "erase", "ada", "--yes", cwd=root).output
    stored = b"".join(file.read_bytes() for file in (root / ".grader").glob("gradebook*"))
    assert b"u-bob" in stored and b"u-ada" not in stored

    cli("backup", tmp_path / "backup.zip", cwd=root)
    cli("rollover", "--name", "spring", "--weeks", "1", cwd=root)
    status = cli("lti", "status", "--all", cwd=root).output
    assert CLIENT in status and "Hana Head" in status
    assert "No course yet" in status and "Bob" not in status
    with Gradebook.open(root / ".grader") as book:
        assert our_keyset(book) == keys
        book.execute("DELETE FROM lti_keys")
    cli("restore", tmp_path / "backup.zip", "--replace", cwd=root)
    with Gradebook.open(root / ".grader") as book:
        assert book.query("SELECT 1 FROM lti_keys") and our_keyset(book) == keys
