"""Every LMS that is known. To add one, write its class in systems/ and name it here."""

from pkgutil import resolve_name

from grader.lms.model import Lms

# The stricter a form is, the earlier it comes: the first to fit wins.
_CLASSES = (
    "moodle.files:Moodle",
    "blackboard:Blackboard",
    "brightspace:Brightspace",
    "gradescope.files:Gradescope",
    "canvas.files:Canvas",
    "plain:Plain",
)
SYSTEMS: dict[str, Lms] = {
    lms.name: lms for lms in (resolve_name(f"grader.lms.systems.{name}")() for name in _CLASSES)
}

TABLES = ("csv", "xlsx")
EXPORT_FORMATS = (*TABLES, *sorted(name for name, lms in SYSTEMS.items() if lms.imports_marks))
TAKE_FEEDBACK = sorted(name for name, lms in SYSTEMS.items() if lms.feedback_advice)
TAKE_HANDOUTS = [name for name in TAKE_FEEDBACK if SYSTEMS[name].takes_handouts]
TAKE_COMMENTS = [lms.title for lms in SYSTEMS.values() if lms.imports_comments]
TITLES = sorted(lms.title for name, lms in SYSTEMS.items() if name != "plain")
