"""Pairing items in any order, when "equal" allows a tolerance and so is not transitive."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cache


class TooHard(Exception):
    """The search ran out of its budget."""


def can_pair(
    count: int, unpaired: Iterable[int], partners: Callable[[int], Iterable[int]], budget: int
) -> bool:
    """Whether each of `count` expected items can have a given item of its own.

    Item i starts out paired with given item i, except for those in `unpaired`. `partners(i)`
    lists the given items that suit it, and is asked about at most `budget` items.
    """
    waiting = list(unpaired)
    holder: list[int | None] = list(range(count))
    for item in waiting:
        holder[item] = None

    @cache
    def suited(item: int) -> list[int]:
        if suited.cache_info().currsize >= budget:
            raise TooHard
        return list(partners(item))

    return all(_make_room(item, holder, suited) for item in waiting)


def _make_room(item: int, holder: list[int | None], suited: Callable[[int], list[int]]) -> bool:
    """Find a chain of swaps that frees a partner for `item`: an augmenting path."""
    came_from: dict[int, int | None] = {}
    queue: deque[tuple[int, int | None]] = deque([(item, None)])
    while queue:
        seeker, held = queue.popleft()
        for partner in suited(seeker):
            if partner in came_from:
                continue
            came_from[partner] = held
            if (other := holder[partner]) is not None:
                queue.append((other, partner))
                continue
            while (previous := came_from[partner]) is not None:
                holder[partner], partner = holder[previous], previous
            holder[partner] = item
            return True
    return False
