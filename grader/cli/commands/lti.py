"""Connecting the server to an LMS by LTI 1.3."""

from typing import TYPE_CHECKING

import click

from grader.cli import options
from grader.cli.support import note, open_assignment, open_course, print_table, say

if TYPE_CHECKING:
    from grader.tutor.lti.status import Delivery, LmsStatus

_url = click.option("--url", help="The server's address. [default: where it last ran]")
_number = click.argument("number", type=int)


@click.group()
def lti() -> None:
    """Connect the server to an LMS, which then signs people in and gets the marks."""


@lti.command()
@click.argument("sites", nargs=-1, required=True, metavar="LMS_ADDRESS...")
@_url
def invite(sites: tuple[str, ...], url: str | None) -> None:
    """Print the address with which an LMS registers this server. Name every site it uses."""
    from grader.tutor.links import course_url
    from grader.tutor.lti.connecting import INVITATION

    with open_course() as course:
        address = course.invite_lms(course_url(course.book, url), sites)
    note(f"Give this to the LMS's administrator. It works once, for {INVITATION.days} days.")
    say(address)


@lti.command()
@_url
@click.option("--key", is_flag=True, help="Print the public key instead, for pasting.")
def addresses(url: str | None, key: bool) -> None:
    """Print what an LMS needs to register this server by hand."""
    from grader.lms.lti.registration import Addresses, our_keys
    from grader.tutor.links import course_url

    with open_course() as course:
        if key:
            say(our_keys(course.book).public.strip())
        else:
            ours = Addresses(course_url(course.book, url))
            print_table(("For", "Address"), ours.labelled().items())


@lti.command()
@click.option("--issuer", required=True, help="The LMS's issuer, or platform id.")
@click.option("--client-id", required=True, help="The id that it gave this server.")
@click.option("--deployment", default="", help="Its deployment id. [default: any, once allowed]")
@click.option("--login-url", required=True, help="Its authentication request address.")
@click.option("--token-url", required=True, help="Its access token address.")
@click.option("--keys-url", required=True, help="Its public keyset address.")
@click.option("--audience", default="", help="For tokens, if not the token address.")
@click.option("--site", "sites", multiple=True, help="Another address that the LMS has.")
def add(sites: tuple[str, ...], **given: str) -> None:
    """Register an LMS by hand, or correct one with the same issuer and client id."""
    from grader.gradebook.lti.platforms import Platform

    with open_course() as course:
        course.add_lms(Platform(**given, sites=sites, id=0))
    say("The LMS is registered. Now add an assignment from your course there.")


@lti.command()
@_number
def remove(number: int) -> None:
    """Forget an LMS and its courses. Students, work and marks stay."""
    with open_course() as course:
        say(f"{course.remove_lms(number).issuer} is removed.")


@lti.command()
@_number
@click.option("--tutor", metavar="NAME", help="The tutor here who the teacher that asked is.")
@click.option("--undo", is_flag=True, help="Disconnect it. Students, work and marks stay.")
def allow(number: int, tutor: str | None, undo: bool) -> None:
    """Connect a course of the LMS: its students join the class, and its teachers the tutors."""
    with open_course() as course:
        if undo:
            say(f"{course.drop_lms_course(number).title} is not connected.")
            return
        found, asker = course.allow_lms_course(number, tutor)
    say(f"{found.title} is connected. The server reads its class, and sends it released marks.")
    if asker:
        say(f"{found.asker_name} comes in as {asker.name}, {'head ' * asker.head}tutor.")
    else:
        say(f"{found.asker_name} comes in as a tutor. If that is you, repeat this with --tutor.")


@lti.command()
@_number
@click.argument("who", default="", metavar="[WHO]")
@click.option("--new", is_flag=True, help="Add them to the class, with WHO as their id.")
@click.option("--teacher", is_flag=True, help="NUMBER is a teacher's, and WHO a tutor's name.")
@click.option("--nobody", is_flag=True, help="In place of WHO: it is no student's account.")
def match(number: int, who: str, new: bool, teacher: bool, nobody: bool) -> None:
    """Say which student an account of the LMS is."""
    if bool(who) == nobody or (nobody and (new or teacher)):
        raise click.UsageError("Give a student's id, a tutor's name with --teacher, or --nobody.")
    if new and teacher:
        raise click.UsageError("Add a new tutor with `grader tutors add`, and then match them.")
    with open_course() as course:
        if nobody:
            say(f"{course.set_learner_aside(number).account.label} is left off the class list.")
            return
        if teacher:
            say(f"{course.match_teacher(number, who).name} now comes in as {who}.")
            return
        before = course.match_learner(number, who, new=new)
    say(f"{before.account.label} is now {who}.")
    if before.student not in (None, who):
        note(f"Whatever they have handed in as {before.student} stays with {before.student}.")


@lti.command()
@options.assignment
@click.option("--undo", is_flag=True, help="Empty those cells again.")
def zeros(name: str, undo: bool) -> None:
    """Send 0 for missing work, where the LMS would otherwise get an empty cell."""
    with open_assignment(name) as assignment:
        assignment.set_lms_zeros(not undo)
    say(f"Missing work goes to the LMS as {'an empty cell' if undo else 0}.")


@lti.command()
def retry() -> None:
    """Have the server read the class now, and send what waits or differs."""
    with open_course() as course:
        course.retry_lms()
    say("The server will do so within seconds, or when it next starts.")


@lti.command()
@click.option("--all", "everyone", is_flag=True, help="List every account and every mark too.")
def status(everyone: bool) -> None:
    """Show the LMS's courses, who waits for you, and which marks have arrived."""
    with open_course() as course:
        lms, deliveries = course.lms_status(), course.lms_deliveries(course.folder.assignment)
    if not lms.platforms:
        say("No LMS is registered. Begin with `grader lti invite https://moodle.example.edu`.")
        return
    _show_courses(lms)
    _show_people(lms, everyone)
    for delivery in deliveries:
        _show_delivery(delivery, everyone)


def _show_courses(lms: "LmsStatus") -> None:
    for platform in lms.platforms:
        say(f"LMS {platform.id}: {platform.issuer}, client id {platform.client_id}")
        if not (theirs := [each for each in lms.courses if each.platform == platform.id]):
            say("  No course yet. As a teacher there, add an assignment from this tool.")
        for each in theirs:
            asking = f"{each.asker_name} asks to connect it: grader lti allow {each.id}"
            say(f"  Course {each.id}: {each.title}. {'Connected.' if each.allowed else asking}")
            for problem in each.problems:
                say(f"    {problem}")


def _show_people(lms: "LmsStatus", everyone: bool) -> None:
    if lms.unclear:
        print_table(
            ("Number", "Name", "LMS's id", "Email", "Why", "May be"),
            [
                (each.learner.id, account.label, account.institution_id, account.email, each.why)
                + (", ".join(each.match.candidates),)
                for each in lms.unclear
                for account in [each.learner.account]
            ],
            "\nThese cannot come in until you run `grader lti match NUMBER ID`:",
        )
    if everyone:
        teachers = [(each.id, each.name, each.tutor or "removed") for each in lms.teachers]
        print_table(("Number", "Name", "Tutor"), teachers, "\nTeachers")
        learners = [
            (each.id, each.account.label, "nobody" if each.aside else each.student)
            for each in lms.learners
        ]
        print_table(("Number", "Name", "Student"), learners, "\nLearners")


def _show_delivery(delivery: "Delivery", everyone: bool) -> None:
    from grader.tutor.lti.status import STAGES

    say(f"\n{delivery.name}: {delivery.problem or delivery.summary}")
    for warning in delivery.warnings:
        say(f"  {warning}")
    if cells := delivery.cells if everyone else delivery.needing_a_look:
        rows = [(c.student.id, c.mark_text, STAGES[c.stage], c.detail) for c in cells]
        print_table(("Student", "Mark", "State", "Note"), rows)
