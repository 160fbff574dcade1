"""Finding the boxes of a box plot among loose lines, however a library places or widens them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np


def boxes_among(artists: Sequence[Any]) -> Iterator[tuple[list[float], Sequence[Any]]]:
    """Each box's five numbers, and the artists that draw it.

    matplotlib adds them in one order: the box, two whiskers, any caps, the median, any outliers.
    """
    points: list[Any] = [
        each.get_xydata() if hasattr(each, "get_xydata") else None for each in artists
    ]
    for at in range(1, len(artists) - 2):
        is_outline = len(points[at - 1]) >= 5 if points[at - 1] is not None else True
        for across in (0, 1) if is_outline else ():
            low, high = points[at : at + 2]
            if not (_is_level(low, across) and _is_level(high, across)):
                continue
            place, along = low[0, across], 1 - across
            end = at + 2
            while end < min(at + 5, len(points)) and _crosses(points[end], place, across):
                end += 1
            if high[0, across] != place or end - at not in (3, 5):
                continue
            five = [*low[::-1, along], points[end - 1][0, along], *high[:, along]]
            if five == sorted(five):
                while end < len(points) and _are_outliers(artists[end], points[end], place, across):
                    end += 1
                yield five, artists[at - 1 : end]
                break


def _is_level(points: Any, axis: int) -> bool:
    return points is not None and len(points) == 2 and points[0, axis] == points[1, axis]


def _crosses(points: Any, place: float, across: int) -> bool:
    return _is_level(points, 1 - across) and min(points[:, across]) < place < max(points[:, across])


def _are_outliers(artist: Any, points: Any, place: float, across: int) -> bool:
    is_dots = points is not None and artist.get_linestyle() == "None"
    return is_dots and bool(np.all(points[:, across] == place))
