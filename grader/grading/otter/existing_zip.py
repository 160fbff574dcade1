"""Reading an autograder zip that `otter assign` or `otter generate` made."""

import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grader.errors import GraderError
from grader.formats.archives import open_download
from grader.grading.otter.older_tests import updated

CONFIG = "otter_config.json"

_HONOURED = {
    "assignment_name", "grade_from_log", "lang", "plugins", "points_possible", "score_threshold",
    "seed", "seed_variable", "serialized_variables",
}  # fmt: skip
_REASONS = {
    "no PDF is made": {
        "filtering", "pagebreaks", "pdf", "pdf_via_html", "submit_blank_pdf_on_export_failure",
        "use_submission_pdf", "warn_missing_pdf",
    },
    "nothing is sent to Gradescope": {"assignment_id", "course_id", "token"},
    "it changes only what is displayed": {
        "force_public_test_summary", "log_level", "logo", "print_score", "print_summary",
        "show_all_public", "show_hidden", "show_stdout",
    },
    "there is no container": {"autograder_dir", "miniconda_path"},
    "an error in a cell never stops grading": {"debug"},
}  # fmt: skip
_INSTALLERS = ("environment.yml", "requirements.txt", "setup.sh")


@dataclass(frozen=True)
class Autograder:
    files: dict[str, bytes]
    """With a configuration that holds only what is honoured, and so no Gradescope token."""
    points_possible: float | None
    notes: list[str]
    """What the zip asks for and does not get."""


def read_autograder(path: Path) -> Autograder:
    if not (path.is_file() and path.suffix.lower() == ".zip" and zipfile.is_zipfile(path)):
        raise GraderError(f"{path} is not a zip. Give the autograder zip that `otter assign` made.")
    with open_download(path) as entries:
        files = updated({entry.name: entry.read() for entry in entries})
    config = _config(path, files.get(CONFIG, b"{}"))
    if config.get("lang", "python") != "python":
        raise GraderError(f"{path} is for {config['lang']}. Only Python assignments can be graded.")
    if not any(name.startswith("tests/") and name.endswith(".py") for name in files):
        raise GraderError(f"{path} has no tests/*.py. Give the zip that `otter assign` made.")
    # Submissions that are zips are always opened, so `zips` needs no telling.
    refused = sorted(
        key for key, value in config.items() if value and key not in {*_HONOURED, "zips"}
    )
    notes = [f"Not honoured: {key}, as {_reason(key)}." for key in refused]
    if installers := [name for name in _INSTALLERS if name in files]:
        notes.append(
            f"Not run: {', '.join(installers)}. Install the assignment's libraries beside grader."
        )
    if config.get("plugins"):
        notes.append("Plugins run with no network and no submission metadata.")
    kept = {key: value for key, value in config.items() if key in _HONOURED}
    files[CONFIG] = json.dumps(kept).encode()
    return Autograder(files, config.get("points_possible"), notes)


def _config(path: Path, content: bytes) -> dict[str, Any]:
    try:
        config = json.loads(content)
    except ValueError as error:
        raise GraderError(f"{CONFIG} in {path} is not JSON: {error}. Generate it again.") from error
    if not isinstance(config, dict):
        raise GraderError(f"{CONFIG} in {path} must be a JSON object. Generate it again.")
    return config


def _reason(key: str) -> str:
    return next((why for why, keys in _REASONS.items() if key in keys), "it is unknown")
