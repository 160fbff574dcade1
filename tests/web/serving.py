"""`grader serve` as a process of its own, and a student who reaches it over HTTP."""

import re
import subprocess
import sys
import time

import psutil
import requests


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return found


class Server:
    def __init__(self, root, log, *options, port=0):
        self.log = log
        command = [sys.executable, "-m", "grader", "serve", "--port", str(port), *options]
        with log.open("wb") as output:
            self.process = subprocess.Popen(command, cwd=root, stdout=output, stderr=output)
        wait_for(lambda: "Ctrl-C" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        self.port = int(re.search(r"(?:127\.0\.0\.1:|port )(\d+)", self.output)[1])
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    @property
    def output(self):
        return self.log.read_text("utf-8")

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Client:
    def __init__(self, url, token):
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False
        form = {"csrf": self._form_token(self.get("/sign-in")), "link": token}
        self.csrf = self._form_token(self.session.post(f"{url}/sign-in", form, timeout=120))

    def get(self, path):
        return self.session.get(self.url + path, timeout=120)

    def upload(self, assignment, content):
        """The receipt, after the redirect to it."""
        return self.session.post(
            f"{self.url}/assignments/{assignment}/uploads",
            {"csrf": self.csrf},
            files={"work": (f"{assignment}.ipynb", content)},
            timeout=120,
        )

    @staticmethod
    def _form_token(response):
        response.raise_for_status()
        return re.search(r'name="csrf" value="(\w+)"', response.text)[1]


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
