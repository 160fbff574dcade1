"""Variants of one question that belong to no student."""

from grader.course.assignment import Assignment
from grader.course.variants.drawing import draw_paper, original_paper
from grader.course.variants.paper import Paper


def sample_paper(assignment: Assignment, number: int) -> Paper:
    """0 is the original. The others are the same in every course, so nothing secret shows."""
    return draw_paper(assignment, b"", f"sample-{number}") if number else original_paper(assignment)
