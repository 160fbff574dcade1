"""The `sandbox-exec` profile for macOS. `grader doctor` shows whether it holds on a given Mac."""

import json
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from grader.sandbox.confinement.paths import DEVICES, PACKAGE, View, import_folders

SANDBOX_EXEC = "/usr/bin/sandbox-exec"

_SYSTEM = """
    /System/Library /System/Volumes/Preboot/Cryptexes /System/Cryptexes /Library/Apple /usr/share
    /private/var/db/dyld /private/var/db/timezone /opt/homebrew/Cellar /opt/homebrew/lib
    /usr/local/Cellar /opt/local/lib
"""
# The job's process starts inside the sandbox, so it must be able to import the runner.
_RUNNER = ("__init__.py", "errors.py", "checks", "formats", "sandbox", "__pycache__")


def profile(view: View, scratch: str, *, program: bool = False, network: bool = False) -> str:
    """Later rules win. A `program` may start processes; `network` opens the loopback interface."""
    framework = [f"{sys.base_prefix}/{name}" for name in ("Python", "Python3", "Resources")]
    inner = [root for root in view.roots if any(p in view.holes for p in root.parents)]
    listed: list[str | Path] = ["/", PACKAGE, PACKAGE.parent, *import_folders()]
    rules = [
        "(version 1)",
        "(deny default)",
        "(allow process-exec sysctl-read file-read-metadata)",
        '(deny sysctl-read (sysctl-name-prefix "kern.proc"))',
        "(allow signal process-info* (target same-sandbox))",
        _rule("allow file-read* file-map-executable", [*_SYSTEM.split(), *framework, *view.roots]),
        _rule("deny file-read*", view.holes),
        _rule("allow file-read* file-map-executable", [*inner, *(PACKAGE / n for n in _RUNNER)]),
        _rule("allow file-read*", listed, "literal"),
        _rule("allow file-read* file-write-data", DEVICES, "literal"),
        _rule("allow file-read* file-write*", [scratch]),
    ]
    if program:
        rules.append("(allow process-fork ipc-posix-sem)")
    if network:
        rules += [
            '(allow network-bind network-inbound (local ip "localhost:*"))',
            '(allow network-outbound (remote ip "localhost:*"))',
        ]
    return "\n".join(filter(None, rules))


def wrap(argv: list[str], view: View, scratch: str, **options: bool) -> list[str]:
    """`argv` under the sandbox, or unchanged where there is no `sandbox-exec`."""
    if not os.path.exists(SANDBOX_EXEC):
        return argv
    return [SANDBOX_EXEC, "-p", profile(view, scratch, **options), *argv]


def _rule(action: str, paths: Iterable[str | Path], match: str = "subpath") -> str:
    quoted = [json.dumps(os.path.realpath(path), ensure_ascii=False) for path in paths]
    # A rule with no path would apply to every file.
    return f"({action} {' '.join(f'({match} {path})' for path in quoted)})" if quoted else ""
