"""The inputs that are valid for a task, as far as its author's calls show."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from functools import partial

from grader.checks.probes.inputs import relations, traits
from grader.checks.probes.inputs.traits import Edge, Trait, column, is_in_order, order_key, shared
from grader.checks.probes.inputs.trees import Moulds, Path, Tree, is_number, length
from grader.checks.probes.spec import Call

_RECORDS = ("call", "pair", "row", "fixed")
_SHORT = 4
"""Lists that are all of one length up to this are taken for points, pairs and the like."""


class Shape:
    """One place in the calls, such as the second argument or the first field of its items."""

    def __init__(self, domain: "Domain", seen: list[Tree], depth: int, in_record: bool) -> None:
        self.seen, self.depth, self.types = seen, depth, set(map(type, seen))
        self.numbers = [each for each in seen if is_number(each)]
        self.texts = [each for each in seen if type(each) is str]
        self.low, self.high = min(self.numbers, default=0), max(self.numbers, default=0)
        self.labels: dict[str, None] = {}
        """Where its texts are names or options, and cannot be edited, those that there are."""
        self._constants = {each for each in seen if each is None or type(each) is bool}
        self._of_numbers: list[Trait] = []
        self._of_texts: list[Trait] = []
        if self.numbers:
            self._of_numbers = shared(traits.of_numbers(self.numbers, in_record), self.numbers)
        if self.texts and self._has_labels(domain.words, in_record):
            self.labels = dict.fromkeys(self.texts)
        elif self.texts:
            self._of_texts = shared(traits.of_texts(self.texts), self.texts)
        families = defaultdict(list)
        for each in seen:
            if type(each) is tuple:
                families[domain.family(each)].append(each)
        boxes = [Box(domain, samples, depth) for samples in families.values()]
        self.boxes = {mould: box for box in boxes for mould in box.moulds}
        domain.shapes.append(self)

    def _has_labels(self, words: Collection[str], in_record: bool) -> bool:
        is_option = any(text in words for text in self.texts)
        repeats = 2 * len(set(self.texts)) <= len(self.texts)
        return is_option or (self.depth > 1 and (in_record or repeats))

    def admits(self, tree: Tree, crossed: set[Edge]) -> bool:
        """Whether `tree` could stand here. Adds the edges that it crosses."""
        kind = type(tree)
        if kind not in self.types:
            return False
        if kind is tuple:
            box = self.boxes.get(tree[0]) if tree and type(tree[0]) is int else None
            return box is not None and box.admits(tree, crossed)
        if kind is str:
            return tree in self.labels if self.labels else _keeps(self._of_texts, tree, crossed)
        return (
            _keeps(self._of_numbers, tree, crossed) if is_number(tree) else tree in self._constants
        )


class Box:
    """The containers of one kind at one place: records with `fields`, or else collections."""

    def __init__(self, domain: "Domain", samples: list[Tree], depth: int) -> None:
        self.moulds = list(dict.fromkeys(each[0] for each in samples))
        self.longest = max(map(length, samples))
        self.fields: list[Shape] = []
        self.item: Shape | None = None
        self.counts: list[tuple[int, int]] = []
        self.orders: list[tuple[int, bool]] = []
        """Each a field by which the items are sorted, or 0, and whether they descend."""
        kind = domain.moulds.kind(samples[0])
        if _is_record(kind, samples, depth):
            places = list(zip(*samples, strict=True))[1:]
            self.fields = [Shape(domain, list(each), depth + 1, True) for each in places]
            self._traits = [] if kind == "pair" else shared(relations.of_records(samples), samples)
            self.counts = relations.counts_in(samples)
            return
        items = [each[1:] for each in samples]
        self.item = Shape(domain, [x for each in items for x in each], depth + 1, False)
        fields = max((len(box.fields) for box in self.item.boxes.values()), default=0)
        self._traits = shared(traits.of_collections(items, fields), items)
        if depth > 1 and len(set(samples)) > 1:  # rows keep a width that they all have
            self._traits += shared([Trait(lambda xs: len(xs) == self.longest)], items)
        if kind == "dict":
            self._traits += shared([Trait(relations.names_only_its_keys)], items)
        if kind in ("set", "frozenset", "dict"):
            self._traits.append(Trait(partial(_is_unique, int(kind == "dict"))))
        else:
            self.orders = [
                (field, descending)
                for field in range(fields + 1)
                for descending in (False, True)
                if all(is_in_order(column(each, field), descending) for each in items)
            ]

    def admits(self, tree: Tree, crossed: set[Edge]) -> bool:
        items = tree[1:]
        if self.item is None:
            if len(items) != len(self.fields):
                return False
            fit = (shape.admits(x, crossed) for shape, x in zip(self.fields, items, strict=True))
            return all(fit) and _keeps(self._traits, tree, crossed)
        return (
            all(self.item.admits(each, crossed) for each in items)
            and all(is_in_order(column(items, at), down) for at, down in self.orders)
            and _keeps(self._traits, items, crossed)
        )

    def ordered(self, items: list[Tree]) -> list[Tree]:
        """Sorted, if the author's always are."""
        for field, descending in self.orders[:1]:
            try:
                return sorted(
                    items, key=lambda x: order_key(column([x], field)[0]), reverse=descending
                )
            except TypeError:
                break
        return items


class Domain:
    """`words` are texts in the calls that the solution knows by name, such as options."""

    def __init__(self, calls: Sequence[Call], words: Collection[str] = ()) -> None:
        self.moulds = Moulds()
        self.trees = [self.moulds.tree(each) for each in calls]
        tables = (each.like for each in self.moulds.all if each.kind == "table")
        self.words = {*words, *(name for each in tables if each.ndim > 1 for name in each.columns)}
        self.shapes: list[Shape] = []
        self.root = Shape(self, list(dict.fromkeys(self.trees)), 0, False)
        self.is_deep = any(_nests(box) for shape in self.shapes for box in shape.boxes.values())
        """Whether it nests as a search tree does, whose rules no trait describes."""
        self._share_labels()

    def family(self, tree: Tree) -> Hashable:
        return "sequence" if self.moulds.kind(tree) in ("list", "tuple") else tree[0]

    def edges(self, tree: Tree) -> frozenset[Edge] | None:
        """Those that it crosses, or None if it is no input at all. The tree may be untrusted."""
        crossed: set[Edge] = set()
        return frozenset(crossed) if self.root.admits(tree, crossed) else None

    def call(self, tree: Tree) -> Call | None:
        try:
            return self.moulds.value(tree)
        except (ValueError, TypeError, OverflowError):
            return None

    def spots(self, tree: Tree) -> Iterator[tuple[Path, Shape, Tree]]:
        """Every part of a valid tree, outermost first."""
        waiting: list[tuple[Path, Shape, Tree]] = [((), self.root, tree)]
        for path, shape, node in waiting:
            yield path, shape, node
            if type(node) is tuple:
                box = shape.boxes[node[0]]
                for at, child in enumerate(node[1:], 1):
                    waiting.append(((*path, at), box.item or box.fields[at - 1], child))

    def _share_labels(self) -> None:
        """A text that is also found among labels elsewhere is one of them."""
        known = [list(shape.labels) for shape in self.shapes]
        for shape in self.shapes:
            for labels in known:
                if not set(shape.texts).isdisjoint(labels):
                    shape.labels = dict.fromkeys([*shape.labels, *shape.texts, *labels])


def _is_record(kind: str, samples: list[Tree], depth: int) -> bool:
    if kind in _RECORDS:
        return True
    if kind in ("set", "frozenset", "table") or len(set(map(len, samples))) > 1:
        return False
    is_several = len(set(samples)) > 1
    if kind == "dict":
        has_same_keys = len({tuple(column(each[1:], 1)) for each in samples}) == 1
        return has_same_keys and (is_several or _is_mixed(column(samples[0][1:], 2)))
    is_short = 0 < length(samples[0]) <= (_SHORT if kind == "tuple" or depth > 1 else _SHORT - 1)
    return (is_short and (is_several or kind == "tuple")) or all(
        _is_mixed(each[1:]) for each in samples
    )


def _nests(box: Box) -> bool:
    """Whether a record holds its like, directly or as a dictionary's value."""

    def inside(outer: Box) -> list[Box]:
        return [each for field in outer.fields for each in field.boxes.values()]

    inner = [each for child in inside(box) for each in (child, *inside(child))]
    return len(box.fields) > 2 and any(
        each.moulds == box.moulds and len(each.fields) == len(box.fields) for each in inner
    )


def _is_mixed(items: Sequence[Tree]) -> bool:
    kinds = {float if is_number(each) else type(each) for each in items if each is not None}
    scalars = kinds - {tuple}
    return len(scalars) > 1 and len(items) <= 2 * _SHORT


def _is_unique(field: int, items: Sequence[Tree]) -> bool:
    return len(set(column(items, field))) == len(items)


def _keeps(kept: list[Trait], value: object, crossed: set[Edge]) -> bool:
    for holds, edge in kept:
        if not holds(value):
            if edge is None:
                return False
            crossed.add(edge)
    return True
