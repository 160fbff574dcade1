"""Installed libraries that want what the sandbox refuses."""

import sys
from contextlib import contextmanager

LIBRARY = """
import os, socket, threading

class Failed(Exception): pass

def setting(path=SECRET):
    return len(open(path).read())

def wrapped():
    try: setting()
    except OSError as error: raise Failed("no settings") from None

def in_words():
    try: setting()
    except OSError as error: problem = error.strerror
    raise Failed(f"could not start: {problem}")

def connect(): socket.socket()
def call(): os.chroot(".")
def read(path): return open(path).read()
def each(function): return function()
def fails(): raise Failed("bad input")

def threads():
    stop = threading.Event()
    threading.stack_size(2**18)
    try:
        for _ in range(200): threading.Thread(target=stop.wait).start()
    finally: stop.set()

def optional():
    try: import its_extra
    except ImportError: raise ImportError("install the extra") from None

class Model:
    scale = 0
    def fit(self): self.scale = 1 + 0 * setting()
"""


@contextmanager
def installed(folder):
    """Gives the path that they want, as Python source. `eager` wants it as it is imported."""
    (secret := folder / "secret.txt").write_text("x")
    (site := folder / "site-packages").mkdir()
    (site / "toolkit.py").write_text(LIBRARY.replace("SECRET", repr(str(secret))))
    (site / "eager.py").write_text("import toolkit\nONE = toolkit.setting()")
    sys.path.append(str(site))
    try:
        yield repr(str(secret))
    finally:
        sys.path.remove(str(site))
