"""The thread that keeps the LMS up to date."""

import logging
import threading

from grader.tutor.lti.exchange import Exchange
from grader.web.site import Site

PAUSE_SECONDS = 3.0
PAUSE_AFTER_FAULT_SECONDS = 60.0

log = logging.getLogger("grader.web")


class LmsRounds:
    def __init__(self, site: Site) -> None:
        self._stopping = threading.Event()
        self._exchange = Exchange(
            site.open_course("grader"), site.assignments.current, stopping=self._stopping.is_set
        )
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """A call that hangs is not waited for: the mark is sent again at the next start."""
        self._stopping.set()
        self._thread.join(5)

    def _run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                pause = 0 if self._exchange.step() else PAUSE_SECONDS
            except Exception:  # The queue is stored, so the next round loses nothing.
                log.exception("A round with the LMS failed. It will be tried again.")
                pause = PAUSE_AFTER_FAULT_SECONDS
