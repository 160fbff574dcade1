"""What the runner is asked to do, and what it reports. Both are plain data."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from grader.checks.probes.observation import Failure, Observation


@dataclass(frozen=True)
class Limits:
    """The `[limits]` table of `assignment.toml`."""

    statement_seconds: float = 10.0
    part_seconds: float = 10.0
    total_seconds: float = 300.0
    memory_mb: int = 1024
    processes: int = 32
    output_kb: int = 1024
    disk_mb: int = 100


@dataclass(frozen=True)
class Cell:
    """Notebook source, magics included, run one top-level statement at a time."""

    label: str
    source: str


@dataclass(frozen=True)
class Check:
    """Run a probe here, and again at the end of the file if its answer may have changed."""

    key: str
    probe: Mapping[str, Any]
    """The output of `probe_to_json`."""
    seconds: float | None = None
    """This part's own time limit, in place of `Limits.part_seconds`."""


@dataclass(frozen=True)
class Task:
    """A function of ours to call in place of a job's steps. The calls are pickles."""

    call: bytes
    warm_up: bytes
    """What the warm process calls before it starts the task's process."""
    readable: tuple[str, ...]
    """What it may read besides Python and its libraries."""
    shares: bool = False
    """Whether like tasks may follow in its process, though it has run solutions there."""

    @property
    def welcome(self) -> bytes:
        return pickle.dumps((self.readable, self.warm_up))


@dataclass(frozen=True)
class Job:
    steps: tuple[Cell | Check, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Written to the scratch folder, which is the working directory."""
    limits: Limits = Limits()
    seed: int = 0
    task: Task | None = None


@dataclass(frozen=True)
class Skipped:
    """A top-level statement that did not finish."""

    cause: Literal["error", "syntax", "timeout", "out-of-memory", "crash"]
    failure: Failure
    names: tuple[str, ...] = ()
    """The names that it would have bound."""


@dataclass(frozen=True)
class Report:
    in_place: Mapping[str, Observation] = field(default_factory=dict)
    """By check key. A name left undefined by a skipped statement carries that statement's state
    and failure. A key is absent only when `fault` says why."""
    at_end: Mapping[str, Observation] = field(default_factory=dict)
    """Only for the checks that were run again at the end of the file."""
    skipped: tuple[Skipped, ...] = ()
    fault: str | None = None
    """Why the run itself failed or was cut short. Never counted against the student."""
    seconds: float = 0.0
    result: bytes = b""
    """What a task returned, as a pickle that is not to be trusted."""


class Runner(Protocol):
    """Runs jobs; `run` may be called from up to `capacity` threads at once."""

    @property
    def capacity(self) -> int: ...

    def run(self, job: Job) -> Report: ...

    def close(self) -> None: ...
