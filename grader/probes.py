"""Keeps `from grader.probes.spec import ...` working for authors' own answer types."""

import sys

from grader.checks.probes import spec

sys.modules[f"{__name__}.spec"] = spec
