from grader.course.folder import Course
from grader.grading.runners import course_runner, runner_kept
from grader.sandbox.job import Cell, Job


def test_a_kept_runner_outlives_each_step_and_ends_with_its_keeper(course_dir):
    course, job = Course(course_dir), Job((Cell("1", "x = 1"),))
    with runner_kept(course, [], unsafe=False):
        first = course_runner(course)
        first.close()
        with course_runner(course) as second, course_runner(course, unsafe=True) as other:
            assert second is first
            assert other is not first
            assert not second.run(job).fault
    assert first.run(job).fault
    with course_runner(course) as later:
        assert not later.run(job).fault
