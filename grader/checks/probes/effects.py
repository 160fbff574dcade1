"""What a call did besides returning, as data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from grader.checks.probes.decoding import decode
from grader.checks.probes.figures import Plot, plot_from_data, plot_to_data
from grader.checks.probes.values import encode

Channel = Literal["printed", "arguments", "files", "plots"]
CHANNELS: tuple[Channel, ...] = get_args(Channel)


@dataclass(frozen=True)
class Written:
    """A file as a call left it."""

    content: bytes | None
    """None for one that it deleted."""
    size_before: int = 0
    """Its size before the probe's first call: the student's own trials may have written it."""


@dataclass(frozen=True)
class Effects:
    printed: str = ""
    arguments: Mapping[int | str, Any] = field(default_factory=dict)
    """Those that changed, as they were left, by position or keyword."""
    files: Mapping[str, Written] = field(default_factory=dict)
    """By their path from the working folder."""
    plots: tuple[Plot, ...] = ()
    cut: tuple[Channel, ...] = ()
    """Those of the above that were too large to keep whole, or could not be read."""
    changed_object: bool = False
    """Whether a method changed its own object, where the probe asked."""

    def has(self, channel: Channel) -> bool:
        return bool(getattr(self, channel)) or channel in self.cut


NO_EFFECTS = Effects()


def effects_to_json(effects: Effects) -> dict[str, Any]:
    return {
        "printed": effects.printed,
        "arguments": [[key, encode(value)] for key, value in effects.arguments.items()],
        "files": [[name, encode(f.content), f.size_before] for name, f in effects.files.items()],
        "plots": encode(list(map(plot_to_data, effects.plots))),
        "cut": list(effects.cut),
        "changed_object": effects.changed_object,
    }


def effects_from_json(data: Mapping[str, Any]) -> Effects:
    """The data is untrusted. Raises `ValueError`, `TypeError` or `LookupError` if malformed."""
    # Decoded together, so that they share one limit on size.
    arguments = decode({"dict": data["arguments"]})
    files = {
        str(name): Written(content, int(size)) for name, content, size in decode(data["files"])
    }
    if not all(isinstance(each.content, bytes | None) for each in files.values()):
        raise ValueError("not the content of a file")
    return Effects(
        str(data["printed"]),
        arguments,
        files,
        tuple(map(plot_from_data, decode(data["plots"]))),
        tuple(channel for channel in CHANNELS if channel in data["cut"]),
        data["changed_object"] is True,
    )
