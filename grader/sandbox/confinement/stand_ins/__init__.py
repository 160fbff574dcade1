"""Stand-ins for the few things that libraries need and that no guard can safely allow.

They grant nothing: each works with what the sandbox already permits. This folder is copied to
where every Python in the sandbox loads it, so it imports only itself and the standard library.
"""

import sys

from . import cores, listeners, locks, own_facts, tensors

_installed = False


def install() -> None:
    """Before any library is loaded, since libraries keep what they find when they are imported."""
    global _installed
    if not _installed:
        _installed = True
        cores.install()
        if sys.platform == "linux":
            locks.install()
            listeners.install()
            own_facts.install()
            tensors.install()
