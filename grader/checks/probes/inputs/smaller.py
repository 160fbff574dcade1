"""Inputs that are smaller than a given one, and as valid."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from random import Random

from grader.checks.probes.inputs.domain import Domain, Shape
from grader.checks.probes.inputs.trees import (
    Path,
    Tree,
    at_path,
    is_number,
    leaves,
    length,
    replaced,
    size,
    weight,
)

MOST_AT_ONCE = 120
_WEIGHT_AT_ONCE = 6_000
_LEAST_AT_ONCE = 12
_RUNGS = 12

Spot = tuple[Path, Shape, Tree]


def smaller(domain: Domain, tree: Tree, tried: Collection[Tree]) -> list[Tree]:
    """Some that were not tried, the smallest first. None crosses an edge that `tree` does not."""
    allowed, limit = domain.edges(tree) or frozenset(), size(tree)
    moves, found, room = Moves(domain, tree, Random(len(tried))), {}, _WEIGHT_AT_ONCE
    looked: set[Tree] = set()
    for each in islice(moves.all(), 12 * MOST_AT_ONCE):
        if each in tried or each in looked:
            continue
        looked.add(each)
        if (measure := size(each)) < limit:
            edges = domain.edges(each)
            if edges is not None and edges <= allowed:
                found[each] = len(edges), measure
            room -= measure[0] if each in found else measure[0] // 4
        if len(found) >= MOST_AT_ONCE or (room < 0 and len(found) >= _LEAST_AT_ONCE):
            break
        if room < -20 * max(_WEIGHT_AT_ONCE, limit[0]):
            break
    return sorted(found, key=found.__getitem__)


class Moves:
    """Edits of one valid tree. What they give may not be valid."""

    def __init__(self, domain: Domain, tree: Tree, random: Random) -> None:
        self._domain, self._tree, self._random = domain, tree, random
        self._spots = list(domain.spots(tree))

    def all(self) -> Iterator[Tree]:
        cuts = _in_turn(self._cuts(group) for group in self.groups())
        return _in_turn([cuts, self._leaps(), self.edits()])

    def edits(self) -> Iterator[Tree]:
        spots = self._random.sample(self._spots, min(len(self._spots), MOST_AT_ONCE))
        each = _in_turn(self._edits(*spot) for spot in spots)
        return chain(self.renumbered(), self._without(), each)

    def groups(self) -> list[list[Path]]:
        """Collections and texts to cut in step: those of one length, and then each alone."""
        together: dict[Hashable, list[Path]] = defaultdict(list)
        for path, shape, node in self._spots:
            is_text = type(node) is str and not shape.labels
            if (is_text or (type(node) is tuple and shape.boxes[node[0]].item)) and length(node):
                for among in (None, shape.depth, shape, path):
                    together[length(node), among].append(path)
        return [list(each) for each in dict.fromkeys(map(tuple, together.values()))][:MOST_AT_ONCE]

    def picked(self, group: list[Path], kept: Sequence[int]) -> Iterator[Tree]:
        """With only the items at `kept`, and again with totals and counts made to fit."""
        chosen = set(group)
        above = {path[:depth] for path in group for depth in range(len(path))}

        def cut(node: Tree, path: Path) -> Tree:
            if path in chosen and type(node) is str:
                return "".join(node[at] for at in kept)
            if path not in chosen and path not in above:
                return node
            places = kept if path in chosen else range(length(node))
            return node[0], *(cut(node[at + 1], (*path, at + 1)) for at in places)

        tree = cut(self._tree, ())
        yield tree
        if mended := _mended(at_path(self._tree, group[0]), at_path(tree, group[0])):
            yield replaced(tree, group[0], mended)
        for count, of in self._domain.root.boxes[tree[0]].counts:
            if lost := length(self._tree[of]) - length(tree[of]):
                fitting = tree[count] - lost, length(tree[of]), length(tree[of]) - 1
                yield from (replaced(tree, (count,), each) for each in fitting if each >= 0)

    def _cuts(self, group: list[Path]) -> Iterator[Tree]:
        total = span = length(at_path(self._tree, group[0]))
        while span:
            for start in range(0, total, span):
                yield from self.picked(group, [*range(start), *range(start + span, total)])
                yield from self.picked(group, range(start, min(start + span, total)))
            span = (span + 1) // 2 if span > 1 else 0

    def _leaps(self) -> Iterator[Tree]:
        """Several moves at once, since every round of trials costs a start of the sandbox."""
        for _ in range(MOST_AT_ONCE // 3):
            moves = self
            for _ in range(3):
                if (tree := moves._few_items()) is not None:
                    moves = Moves(self._domain, tree, self._random)
            yield moves._tree
            yield from islice(moves.renumbered(), 2)

    def _few_items(self) -> Tree | None:
        if not (groups := self.groups()):
            return None
        group = groups[int(len(groups) * self._random.random() ** 3)]
        total = length(at_path(self._tree, group[0]))
        count = min(total, self._random.choice((1, 2, 2, 3, 3, 4, 6)))
        trees = list(self.picked(group, sorted(self._random.sample(range(total), count))))
        valid = [each for each in trees if self._domain.edges(each) is not None]
        return self._random.choice(valid) if valid else None

    def renumbered(self) -> Iterator[Tree]:
        """Simpler numbers in the same order, with the same ties, so that most relations hold."""
        counts = {(count,) for count, _ in self._domain.root.boxes[self._tree[0]].counts}
        spots = [spot for spot in self._spots if is_number(spot[2]) and spot[0] not in counts]
        places: dict[Shape, list[Spot]] = defaultdict(list)
        for spot in spots:
            places[spot[1]].append(spot)
        apart = places.values() if len(places) > 1 and not self._domain.is_deep else ()
        for group in filter(None, (spots, *apart)):
            values = sorted({spot[2] for spot in group})
            low, high = max(s[1].low for s in group), min(s[1].high for s in group)
            first = int(-(-max(low, min(0, high - len(values) + 1)) // 1))
            for start in dict.fromkeys((first, first + 1, -sum(each < 0 for each in values))):
                ranks = {value: start + at for at, value in enumerate(values)}
                yield self._mapped(group, ranks.__getitem__)
            if any(type(spot[2]) is float for spot in group):
                for kept in range(3):
                    yield self._mapped(group, partial(round, ndigits=kept))

    def _mapped(self, spots: list[Spot], change: Callable[[float], float]) -> Tree:
        new = {path: type(node)(change(node)) for path, _, node in spots}

        def mapped(node: Tree, path: Path) -> Tree:
            if type(node) is not tuple:
                return new.get(path, node)
            return node[0], *(mapped(each, (*path, at)) for at, each in enumerate(node[1:], 1))

        return mapped(self._tree, ())

    def _without(self) -> Iterator[Tree]:
        """Without the items that name one value, as when a node leaves a graph."""

        def without(shape: Shape, node: Tree, value: Tree) -> Tree:
            if type(node) is not tuple:
                return node
            box = shape.boxes[node[0]]
            if box.item is None:
                fields = zip(box.fields, node[1:], strict=True)
                return node[0], *(without(*each, value) for each in fields)
            left = (without(box.item, each, value) for each in node[1:])
            return node[0], *(each for each in left if value not in leaves(each))

        if weight(self._tree) < 200:
            for value in dict.fromkeys(leaves(self._tree)):
                yield without(self._domain.root, self._tree, value)

    def _edits(self, path: Path, shape: Shape, node: Tree) -> Iterator[Tree]:
        for new in self._simpler(shape, node):
            yield replaced(self._tree, path, new)
            if is_number(node) and is_number(new):
                twins = [spot for spot in self._spots if is_number(spot[2]) and spot[2] == node]
                if len(twins) > 1 and twins[0][0] == path:
                    yield self._mapped(twins, lambda _, new=new: new)  # type: ignore[misc]

    def _simpler(self, shape: Shape, node: Tree) -> Iterator[Tree]:
        if type(node) is tuple and shape.depth:
            yield from (each for each in node[1:] if type(each) is tuple)
        if type(node) is tuple and None in shape.seen:
            yield None
        if is_number(node) and not self._domain.is_deep:
            yield from _nearer_to_zero(node, min(max(0, shape.low), shape.high))
        if type(node) is str and not shape.labels and len(words := node.split(" ")) > 1:
            yield from (" ".join(words[:at] + words[at + 1 :]) for at in range(len(words)))


def _mended(was: Tree, left: Tree) -> Tree | None:
    """What is `left` of some shares with their total, or of a permutation as a permutation."""
    if type(was) is not tuple or not length(left):
        return None
    before, after = was[1:], left[1:]
    if all(type(each) is float for each in before):
        return *left[:-1], round(sum(before) - sum(after[:-1]), 12)
    if all(type(each) is int for each in before) and max(before) - min(before) == len(before) - 1:
        ranks = {value: at for at, value in enumerate(sorted(after), min(before))}
        return left[0], *map(ranks.__getitem__, after)
    return None


def _nearer_to_zero(number: float, least: float) -> Iterator[float]:
    kind, gap = type(number), number - least
    yield from map(kind, (least, -number, least + 1, least - 1, least + 2))
    if kind is int:
        steps = [int(gap) >> power for power in range(1, _RUNGS)] + [1 if gap > 0 else -1]
        steps += [int(gap) * rung // _RUNGS for rung in range(1, _RUNGS)]
        yield from (each for step in steps for each in (number - step, int(least) + step))
    else:
        between = [number - gap * rung / _RUNGS for rung in range(_RUNGS + 1)]
        yield from (round(each, places) for places in (0, 1, 2, 4) for each in between)


def _in_turn(sources: Iterable[Iterator[Tree]]) -> Iterator[Tree]:
    waiting = deque(sources)
    while waiting:
        source = waiting.popleft()
        for each in islice(source, 1):
            yield each
            waiting.append(source)
