"""Making each new interpreter in the sandbox load the stand-ins."""

import os
from pathlib import Path

from grader.runner.sandbox import stand_ins

_SITECUSTOMIZE = """\
import os, sys
import grader_stand_ins
grader_stand_ins.install()
sys.path.remove(os.path.dirname(__file__))
ours = sys.modules.pop("sitecustomize")
try:
    import sitecustomize  # the installation's own, which this file hides
except ImportError:
    sys.modules["sitecustomize"] = ours
"""


def write(root: str) -> str:
    """Returns the folder to name in PYTHONPATH."""
    package = Path(root, "startup", "grader_stand_ins")
    package.mkdir(parents=True, exist_ok=True)
    for file in Path(stand_ins.__file__).parent.glob("*.py"):
        (package / file.name).write_bytes(file.read_bytes())
    package.with_name("sitecustomize.py").write_text(_SITECUSTOMIZE, encoding="utf-8")
    return os.fspath(package.parent)
