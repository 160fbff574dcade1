from dataclasses import replace

import pytest

from grader.course.cells import PLACEHOLDER
from grader.gradebook.findings import Finding
from grader.grading.submissions.work import read_work
from tests.grading.submissions.drafts import FORMS, PIXEL, Draft

WHY = "fence-written-1"
ANSWER = "A square, since w + h ≥ 2√(wh)."
PLOT = {"output_type": "display_data", "data": {"image/png": PIXEL}}

PLACES = {
    "in place of the placeholder": lambda d: d.swap(WHY, PLACEHOLDER, ANSWER),
    "after the placeholder": lambda d: d.swap(WHY, PLACEHOLDER, f"{PLACEHOLDER} {ANSWER}"),
    "on the label's line": lambda d: d.swap(WHY, ":**", f":** {ANSWER}"),
    "over the label": lambda d: d.put(WHY, ANSWER),
    "above the label": lambda d: d.prepend(WHY, ANSWER),
    "in a new cell": lambda d: d.after(WHY, ANSWER, "markdown"),
    "in a raw cell": lambda d: d.after(WHY, ANSWER, "raw"),
    "in a comment": lambda d: d.after(WHY, f"# {ANSWER}"),
    "in a code cell": lambda d: d.after(WHY, ANSWER),
    "below the self-check": lambda d: d.after("fence-check", ANSWER, "markdown"),
    "in the question's text": lambda d: d.append("fence-text-2", ANSWER),
    "at the end of the file": lambda d: d.last(ANSWER, "markdown"),
    "in its cell turned to code": lambda d: d.swap(WHY, PLACEHOLDER, ANSWER).retype(WHY, "code"),
    "without any heading": lambda d: d.swap(WHY, PLACEHOLDER, ANSWER).delete("heading"),
}


def why(draft, form="notebook"):
    return read_work(draft.files(form), draft.worksheet).written["why"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("place", PLACES)
def test_an_answer_is_found_wherever_it_was_put(worksheet, place, form):
    assert why(PLACES[place](Draft(worksheet, solved=False)), form).text == ANSWER


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("left", [PLACEHOLDER, ""])
def test_an_untouched_or_emptied_placeholder_is_blank(worksheet, form, left):
    draft = Draft(worksheet, solved=False).swap(WHY, PLACEHOLDER, left)
    draft.put("fence-answer-1", "cost = 5").after("fence-check", "print(cost)")
    assert not why(draft, form)


@pytest.mark.parametrize("answer", ["?", "≥", "Yes", "正方形", "=1+1", "<b>square</b>"])
def test_the_shortest_answers_count(worksheet, answer):
    assert why(Draft(worksheet, solved=False).swap(WHY, PLACEHOLDER, answer)).text == answer


def test_a_short_note_elsewhere_counts_only_if_it_names_the_question(worksheet):
    assert why(Draft(worksheet, solved=False).last("Q2: square", "markdown")).text == "Q2: square"
    assert not why(Draft(worksheet, solved=False).last("Thanks!", "markdown"))


def test_an_answer_given_to_a_variable_counts(worksheet):
    draft = Draft(worksheet, solved=False).append("fence-answer-1", 'why = "A square"')
    assert 'why = "A square"' in why(draft).text


def test_pasted_images_keep_apart_and_saved_plots_come_too(worksheet):
    pasted = {"attachments": {"image.png": {"image/png": PIXEL}}}
    draft = Draft(worksheet, solved=False).after(WHY, "plot(sides)", outputs=[PLOT])
    for _ in range(2):
        draft.after(WHY, "![](attachment:image.png)", "markdown", **pasted)
    writing = why(draft)
    assert [image.name for image in writing.images] == ["image.png", "1-image.png", ""]
    assert writing.text.split("\n\n") == [
        "![](attachment:image.png)",
        "![](attachment:1-image.png)",
        "```python\nplot(sides)\n```",
    ]


@pytest.mark.parametrize("above", ["", "See below."])
def test_an_image_pasted_over_the_placeholder_is_there_once(worksheet, above):
    draft = Draft(worksheet, solved=False).swap(WHY, PLACEHOLDER, "![](attachment:image.png)")
    draft.prepend(WHY, above).cell(WHY)["attachments"] = {"image.png": {"image/png": PIXEL}}
    writing = why(draft)
    assert [image.name for image in writing.images] == ["image.png"]
    assert writing.text.endswith("![](attachment:image.png)")


def test_an_earlier_revisions_text_is_not_an_answer(worksheet):
    draft = Draft(worksheet, solved=False).swap("fence-text-2", "cheapest", "cheepest")
    draft.swap("setup", worksheet.revision, "0ld")
    assert not why(draft)
    assert Finding("earlier-revision") in read_work(draft.files("percent"), worksheet).flags


def test_a_questions_cells_are_the_students_own(worksheet):
    draft = Draft(worksheet).after("spread-answer-1", "I used max.", "markdown")
    draft.cell("spread-lab-1")["outputs"] = [PLOT, {"output_type": "stream", "text": ["drawn\n"]}]
    work = read_work(draft.files("notebook"), worksheet)
    code, text, lab = work.cells("spread")
    assert (code.source.count("def "), text.source, lab.source) == (2, "I used max.", "")
    assert lab.images[0].data == PIXEL
    assert work.whole_file()[lab.number - 1].output == "drawn"


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("asked", "answer"),
    [
        ("Найдите длину забора.\n\nПочему это так?", "Потому что это квадрат."),
        ("求篱笆的长度。\n\n为什么是这样？", "因为它是正方形。"),
        ("Βρείτε το μήκος.", "Επειδή είναι τετράγωνο."),
    ],
)
def test_text_in_another_script_is_told_from_the_answer(worksheet, form, asked, answer):
    cells = (
        replace(cell, source=asked, solved=asked) if cell.id == "fence-text-1" else cell
        for cell in worksheet.cells
    )
    translated = replace(worksheet, cells=tuple(cells))
    assert not why(Draft(translated, solved=False), form)
    answered = Draft(translated, solved=False).swap(WHY, PLACEHOLDER, answer)
    assert why(answered, form).text == answer
