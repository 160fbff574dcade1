"""The LMS's people become the class."""

from grader.gradebook.students import list_students
from tests.web.campus import TINY, words
from tests.web.lti.connected import LMS
from tests.web.lti.platform import CLAIM, ROLE, Platform, person

HALF_AN_HOUR = 1801


def ids(both):
    return [student.id for student in list_students(both.campus.book)]


def test_every_page_is_read_and_students_join_leave_and_return(both):
    both.lms.people |= {f"u-{n}": person(f"New {n}", f"00{n}") for n in range(1, 4)}
    both.rounds()
    assert ids(both) == ["001", "002", "003", "ada", "bob", "cyd"]
    visitor = both.campus.stranger()
    both.launch("u-bob", visitor=visitor)
    both.lms.people["u-bob"]["status"] = "Inactive"
    del both.lms.people["u-2"]
    both.rounds(after=HALF_AN_HOUR)
    assert ids(both) == ["001", "003", "ada", "cyd"]
    assert visitor.get(TINY).status_code == 401
    assert both.launch("u-bob").request.path == TINY
    assert "bob" in ids(both)


def test_a_list_that_breaks_off_is_empty_or_leads_elsewhere_removes_nobody(both):
    both.rounds()
    with Platform() as other:
        onward = {"Link": f'<{other.url}/data101/members>; rel="next"'}
        for answer, said in [
            (lambda request: ("", 500) if "From" in request.args else None, "answered 500"),
            (lambda request: {"members": []}, "lists no students"),
            (lambda request: "<html>Sign in</html>", "not what LTI describes"),
            (lambda request: ({"members": []}, onward), "not one of its registered sites"),
            (lambda request: ("", 307, {"Location": other.url}), "not one of its registered"),
        ]:
            both.lms.before = lambda r, answer=answer: answer(r) if "members" in r.path else None
            both.rounds(after=HALF_AN_HOUR)
            assert ids(both) == ["ada", "bob", "cyd"]
            assert said in words(both.campus["head"].get(LMS))
        assert other.calls == []


def test_an_unclear_match_waits_for_the_head_tutor(both):
    both.lms.people["u-ada"] = person("Ada Quill", "ada", "bob@example.edu")
    refusal = both.launch("u-ada")
    assert (refusal.status_code, "head tutor has been asked" in words(refusal)) == (403, True)
    assert ids(both) == ["ada", "bob", "cyd"]
    head = both.campus["head"]
    assert "point to different students. May be ada" in words(head.get(LMS))
    refusal = head.post(f"{LMS}/learners", learner=1, student="bob", new="on")
    assert "already stands for bob" in words(refusal)
    head.post(f"{LMS}/learners", learner=1, student="ada")
    visitor = both.campus.stranger()
    assert "Ada Quill" in both.launch("u-ada", visitor=visitor).text

    asking = head.post(f"{LMS}/learners", learner=1, student="cyd")
    assert visitor.get(TINY).status_code == 200
    head.confirm(asking)
    assert visitor.get(TINY).status_code == 401
    assert "Cyd Rowan" in both.launch("u-ada").text


def test_an_account_stays_its_student_whatever_it_says_later(both):
    both.launch("u-ada")
    both.lms.people["u-ada"] = person("Bob Marsh", "bob", "bob@example.edu")
    assert "Ada Quill" in both.launch("u-ada").text


def test_an_account_that_is_no_student_is_set_aside_which_clears_its_double(both):
    both.lms.people["u-test"] = person("Test Student", "ada")
    both.lms.people["u-other"] = person("Ada Quill", "ada")
    both.rounds()
    waiting = {e.learner.account.subject: e.learner.id for e in both.course.lms_status().unclear}
    assert waiting.keys() == {"u-ada", "u-test", "u-other"}
    for subject in ("u-test", "u-other"):
        both.campus["head"].post(f"{LMS}/learners", learner=waiting[subject], aside="1")
    both.rounds()
    assert both.course.lms_status().unclear == []
    assert both.launch("u-ada").request.path == TINY
    assert "off the class list" in words(both.launch("u-other"))


def test_a_teacher_whom_the_list_calls_a_learner_leaves_the_class_by_launching(both):
    both.lms.people["u-nora"] = person("Nora York", "T2")
    both.rounds()
    assert "T2" in ids(both)
    both.launch("u-nora", changes={CLAIM + "roles": [ROLE + "Instructor"]})
    both.rounds()
    assert ids(both) == ["ada", "bob", "cyd"]
    both.launch("u-nora")
    both.rounds(after=HALF_AN_HOUR)
    assert "T2" in ids(both)
