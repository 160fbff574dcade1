"""The workers of PyTorch's `DataLoader`, where a job has no /dev/shm of its own.

PyTorch opens that folder from C++, where nothing can stand in. So a worker sends copies instead.
"""

import os
import sys
from multiprocessing.reduction import ForkingPickler

from .job import lacks_shared_memory


def _send_copies() -> None:
    if (torch := sys.modules.get("torch")) and lacks_shared_memory():
        torch.UntypedStorage._new_shared = classmethod(lambda kind, size, **_: kind(size))
        reducers = vars(ForkingPickler)["_extra_reducers"]
        for kind in [kind for kind in reducers if kind.__module__.partition(".")[0] == "torch"]:
            del reducers[kind]


def install() -> None:
    os.register_at_fork(after_in_child=_send_copies)
