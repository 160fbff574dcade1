"""One student's numbers, as an author's functions see them."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any


class Variant:
    """Parameters and the solution's values by name: `v.ratio` or `v["ratio"]`.

    A parameter hides a solution variable of the same name. Treat the values as read-only.
    """

    def __init__(
        self,
        params: Mapping[str, Any],
        solved: Callable[[str], Any] | None = None,
        folder: Path | None = None,
    ) -> None:
        self._params, self._solved, self._folder = params, solved, folder

    def __getitem__(self, name: str) -> Any:
        if name in self._params:
            return self._params[name]
        if self._solved is None:
            raise KeyError(name)
        return self._solved(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        try:
            return self[name]
        except KeyError:
            known = ", ".join(self._params) or "none"
            raise AttributeError(
                f"{name!r} is neither a parameter nor set by the solution (parameters: {known})"
            ) from None

    def _public_parameters(self) -> Mapping[str, Any]:
        """All that hidden code may take along to a student's sandbox."""
        return self._params

    def file_path(self, name: str) -> Path:
        """A file in the question's folder, such as held-out data that students never receive."""
        if self._folder is None:
            raise FileNotFoundError(f"{name}: a shared draw has no folder")
        return self._folder / name


def parameters_of(variant: Variant) -> Mapping[str, Any]:
    """Not a method, whose name would hide a parameter."""
    return variant._params
