"""Which student an account is, and what is read from a platform's messages."""

import pytest

from grader.gradebook.lti.people import Account, Learner
from grader.gradebook.students import Student
from grader.lms.lookup import StudentLookup
from grader.lms.lti.claims import Member, role_among
from grader.lms.lti.matching import match_learners

CLASS = [
    Student("0012345", "Zoë Müller", "zoe@example.edu"),
    Student("2045511", "Wei Chen", "wei1@example.edu"),
    Student("2045512", "Wei Chen", "wei2@example.edu"),
    Student("sean@example.edu", "Seán O'Brien", "sean@example.edu"),
]


def matched(*accounts, students=CLASS, joined=()):
    lookup = StudentLookup()
    for each in students:
        lookup.add_student(each.id, each.name, each.email)
    learners = [Learner(n, 1, Account(str(n), *each), None) for n, each in enumerate(accounts)]
    learners += [Learner(100 + n, 1, Account("x"), each) for n, each in enumerate(joined)]
    return [m.student or m.doubt for m in match_learners(learners, students, lookup).values()]


@pytest.mark.parametrize(
    ("account", "expected"),
    [
        (("0012345",), "0012345"),
        (("2045512", "Wei Chen"), "2045512"),
        (("0012345", "Zoë Married", "ZOE@example.edu"), "0012345"),
        (("", "Wei Chen", "wei2@example.edu"), "2045512"),
        (("777", "Seán O'Brien", "sean@example.edu"), "sean@example.edu"),
        (("3000001", "New Comer", "new@example.edu"), "3000001"),
        (("", "Zoë Müller"), "alike"),
        (("12345", "Z. M."), "alike"),
        (("999", "Zoe Muller", "other@example.edu"), "alike"),
        (("2045511", "Wei Chen", "wei2@example.edu"), "several"),
        (("0012345", "Eve Else", "eve@example.edu"), "contradicted"),
        (("555", "Eve Else", "zoe@example.edu"), "contradicted"),
        # The class list may have another kind of id, so a fitting email and name are enough.
        (("555", "Wei Chen", "wei1@example.edu"), "2045511"),
        (("", "New Comer", "new@example.edu"), "no-id"),
        (("../x", "New Comer"), "bad-id"),
    ],
)
def test_a_match_is_clear_or_waits(account, expected):
    assert matched(account) == [expected]


def test_two_accounts_are_never_one_student():
    assert matched(("0012345",), ("0012345",)) == ["shared", "shared"]
    assert matched(("s1", "A"), ("S1", "B")) == ["shared", "shared"]
    assert matched(("0012345",), joined=["0012345"]) == ["taken"]


def test_with_no_class_yet_a_username_stands_in_for_a_missing_id():
    assert matched(("", "A", "a@example.edu", "abe"), ("",), students=[]) == ["abe", "no-id"]


def test_numbers_nulls_and_unfilled_variables_are_read_as_meant():
    row = {"user_id": 7, "name": None, "given_name": " Zoë\n", "family_name": "M\x00", "roles": []}
    member = Member.model_validate(row | {"lis_person_sourcedid": "$Person.sourcedId"})
    assert member.account == Account("7", "", "Zoë M")


@pytest.mark.parametrize(
    ("roles", "expected"),
    [
        (["Learner"], "learner"),
        (["membership#Learner", "institution/person#Instructor"], "learner"),
        (["membership#Learner", "system/person#Administrator"], "learner"),
        (["membership/Instructor#TeachingAssistant"], "teacher"),
        (["membership/Learner#Instructor"], "learner"),
        (["membership#ContentDeveloper"], None),
    ],
)
def test_only_the_role_in_the_course_counts(roles, expected):
    whole = [f"http://purl.imsglobal.org/vocab/lis/v2/{r}" if "#" in r else r for r in roles]
    assert role_among(whole) == expected
