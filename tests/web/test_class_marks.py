from grader.gradebook.groups import set_group
from grader.gradebook.students import Student, save_students
from grader.tutor.facade import OpenCourse


def test_the_kept_marks_follow_every_kind_of_change(campus):
    course, book = campus.course, campus.book
    why = {"reason": "a reason"}

    changes = [
        lambda: campus["ada"].upload(campus.solved("ada")),
        campus.work,
        lambda: campus.give("ada", campus.items[:1]),
        lambda: campus.opened().set_rubric_item("why", campus.items[0], points=2),
        lambda: campus.opened().override("ada", "area", 0, **why),
        lambda: campus.configure(due_in=-1, policy="penalty = 10"),
        lambda: OpenCourse(course, book, "Hana").accommodate("ada", "2d", **why),
        lambda: campus.opened().set_time("ada", "2100-01-01 09:00", **why),
        lambda: set_group(book, "tiny", ["ada", "bob"], "group-1"),
        lambda: campus.opened().waive("bob", **why),
        lambda: save_students(book, [Student("bob", active=False)]),
        lambda: save_students(book, [Student("bob", "Bob Renamed"), Student("dee")]),
        lambda: set_group(book, "tiny", ["ada", "bob"], None),
    ]
    before = campus.site.marks.of(campus.assignment)
    for change in changes:
        change()
        kept = campus.site.marks.of(campus.assignment)
        assert kept == campus.opened().class_marks() != before
        before = kept


def test_only_the_marks_that_may_have_moved_are_derived_again(campus):
    ada, bob, _ = campus.site.marks.of(campus.assignment)
    campus["ada"].upload(b"area = 1")
    after = campus.site.marks.of(campus.assignment)
    assert after[0] != ada and after[1] is bob
