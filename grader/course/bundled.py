"""Where the package keeps the assignments, questions and templates that it ships."""

from pathlib import Path
from typing import Literal

PACKAGE = Path(__file__).resolve().parent.parent


def bundled_dir(name: Literal["assignments", "solutions", "templates"]) -> Path:
    in_wheel = PACKAGE / "_bundled" / name
    return in_wheel if in_wheel.is_dir() else PACKAGE.parent / name
