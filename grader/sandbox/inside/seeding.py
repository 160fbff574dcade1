"""Making every source of randomness repeat, so that a regrade gives the same mark."""

import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from random import getstate, seed, setstate
from typing import Any

from numpy.random import get_state, set_state
from numpy.random import seed as seed_numpy


class Seeds:
    """Replaces the system's entropy, which seeds `default_rng()`, `Random()` and `secrets`."""

    def __init__(self) -> None:
        self._stream: random.Random | str = random.Random()
        seed_from = random.Random.seed

        def urandom(size: int, /) -> bytes:
            return self._entropy.randbytes(size)

        def seed_generator(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed_from(generator, self._entropy.getrandbits(128) if a is None else a, version)

        os.urandom = vars(random)["_urandom"] = urandom
        random.Random.seed = seed_generator  # type: ignore[method-assign, assignment]
        random.seed = vars(random)["_inst"].seed
        # Each of the student's own processes needs a stream of its own.
        os.register_at_fork(
            after_in_parent=lambda: self._entropy.random(), after_in_child=self._branch
        )

    @property
    def _entropy(self) -> random.Random:
        """Seeded on first use, since most probes take none."""
        if isinstance(self._stream, str):
            self._stream = random.Random(self._stream)
        return self._stream

    def _branch(self) -> None:
        self._entropy.seed(self._entropy.getrandbits(128))
        seed(self._entropy.getrandbits(128))

    def start(self, number: int) -> None:
        self._stream = f"entropy {number}"
        seed(number)
        seed_numpy(number % 2**32)

    @contextmanager
    def entropy_from(self, label: str) -> Iterator[None]:
        stream, self._stream = self._stream, label
        try:
            yield
        finally:
            self._stream = stream

    @contextmanager
    def aside(self, label: str) -> Iterator[None]:
        """Draw from other streams for a while: a probe must not move the student's own."""
        numpy: Any = get_state(legacy=False)
        python = getstate()
        try:
            with self.entropy_from(label):
                yield
        finally:
            setstate(python)
            if numpy["bit_generator"] == "MT19937":  # read ten times as fast from a list
                numpy["state"]["key"] = numpy["state"]["key"].tolist()
            set_state(numpy)
