"""From a fresh process to a confined one that is running a job."""

import gc
import os
import pickle
import socket
import tempfile
from typing import Any

from grader.sandbox.confinement.confine import Confinement
from grader.sandbox.confinement.paths import readable_view
from grader.sandbox.inside import libraries
from grader.sandbox.inside.meter import peak_memory
from grader.sandbox.inside.rehearsal import rehearse
from grader.sandbox.inside.reporter import Reporter
from grader.sandbox.inside.seeding import Seeds
from grader.sandbox.inside.session import Session
from grader.sandbox.inside.shell import make_shell
from grader.sandbox.inside.task import run_task
from grader.sandbox.launch import Setup
from grader.sandbox.protocol import GO, Orders


class Template:
    """All that jobs have in common."""

    def __init__(self, setup: Setup) -> None:
        self._missing = libraries.load(setup.preload)
        self._shell = make_shell()
        self._seeds = Seeds()
        if not (setup.spawn or setup.trusted):  # tasks take turns in a process
            rehearse(self._shell, self._seeds, setup.root)
        view = readable_view(setup.hidden, libraries.locate(setup.preload))
        view = view.opened(()) if setup.trusted else view
        self._confinement = Confinement(view, setup.root, setup.layers)

    def become_job(self, descriptor: int, folder: str) -> None:
        """Read one job from the socket and run it. Never returns."""
        channel = socket.socket(fileno=descriptor)
        reporter = Reporter(descriptor)
        try:
            orders = _next_orders(channel)
            job = orders.job
            work = self._confinement.furnish(folder, job.files, job.limits)
            os.dup2(1, 2)  # the log of the warm process is not the job's to write
            listener = self._confinement.enter(
                folder, job.limits, job.task.readable if job.task else ()
            )
            self._greet(channel, listener)
            tempfile.tempdir = None
            gc.enable()
            if job.task:
                gc.set_threshold(50_000)  # decoding makes many small objects, and no cycles
                while run_task(orders, self._shell, self._seeds, reporter, work):
                    reporter.send("staying")
                    orders = _next_orders(channel)
            else:
                if os.read(descriptor, len(GO)) != GO:
                    return
                Session(orders, self._shell, self._seeds, reporter, work).run()
            reporter.send("done")
            channel.shutdown(socket.SHUT_RDWR)  # the coordinator need not wait for our exit
        except BaseException as error:
            reporter.send("broke", f"{type(error).__name__}: {error}")
        finally:
            os._exit(0)

    def _greet(self, channel: socket.socket, listener: int | None) -> None:
        greeting = Reporter.encode("ready", peak_memory(), self._confinement.layers, self._missing)
        if listener is None:
            channel.sendall(greeting)
        else:
            socket.send_fds(channel, [greeting], [listener])
            os.close(listener)


def _next_orders(channel: socket.socket) -> Orders:
    with channel.makefile("rb") as stream:
        return pickle.load(stream)


def main(settings: dict[str, Any]) -> None:
    """Where forking is not safe, each job starts here in a new interpreter."""
    setup = Setup(**settings)
    os.set_inheritable(setup.channel, False)
    Template(setup).become_job(setup.channel, setup.root)
