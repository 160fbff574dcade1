"""Making each new interpreter in the sandbox find our libraries and load the stand-ins."""

import os
from pathlib import Path

from grader.sandbox.confinement import stand_ins
from grader.sandbox.confinement.paths import library_folders

# The sandbox has another home, so Python would miss what `pip install --user` installed.
ADD_FOLDERS = """\
import site, sys
for folder in folders:
    if folder not in sys.path:
        site.addsitedir(folder)
places = [place for place, entry in enumerate(sys.path) if entry in folders]
for place, folder in zip(places, folders):
    sys.path[place] = folder
"""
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
    source = f"folders = {library_folders()!a}\n{ADD_FOLDERS}{_SITECUSTOMIZE}"
    package.with_name("sitecustomize.py").write_text(source, encoding="ascii")
    return os.fspath(package.parent)
