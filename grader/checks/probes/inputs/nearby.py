"""Random inputs near to known ones."""

from collections.abc import Iterable
from itertools import islice
from random import Random

from grader.checks.probes.inputs.domain import Box, Domain, Shape
from grader.checks.probes.inputs.smaller import Moves
from grader.checks.probes.inputs.trees import Tree, at_path, decimals, is_number, leaves, length

_GROWTH = 8
_MANY = 50
_LARGEST = 10**9


class Nearby:
    """`constants` come from the code being tried, whose branches probably turn on them."""

    def __init__(self, domain: Domain, random: Random, constants: Iterable[object]) -> None:
        self._domain, self._random = domain, random
        known = list(dict.fromkeys(constants))
        self._numbers: list[Tree] = [x for x in known if is_number(x) and abs(x) < _LARGEST]  # type: ignore[arg-type]
        self._texts = [each for each in known if type(each) is str and len(each) < 20]
        self._present: list[Tree] = []
        self._is_bold = False

    def change(self, tree: Tree) -> Tree:
        """`tree` must be valid. What comes back may not be."""
        random, root = self._random, self._domain.root
        if self._domain.is_deep and random.random() < 0.5:
            return random.choice([tree, *islice(Moves(self._domain, tree, random).edits(), 60)])
        if random.random() < 0.1:
            return self._in_step(tree)
        lengths = [length(each) for each in tree[1:] if type(each) in (tuple, str)]
        self._present = [*filter(is_number, leaves(tree)[:_MANY]), *lengths]
        self._is_bold = random.random() < 0.35
        for _ in range(random.choice((1, 1, 2, 3, 5))):
            tree = self._changed(root, tree)
        for count, of in root.boxes[tree[0]].counts:
            if tree[count] > (most := length(tree[of])):
                tree = (*tree[:count], random.randint(min(1, most), most), *tree[count + 1 :])
        return tree

    def _in_step(self, tree: Tree) -> Tree:
        """The same items dropped, repeated or moved in collections that belong together."""
        moves = Moves(self._domain, tree, self._random)
        if not (groups := moves.groups()):
            return tree
        group = self._random.choice(groups[:4])
        total = length(at_path(tree, group[0]))
        pick = self._random.choice((self._random.sample, self._random.choices))
        kept = pick(range(total), k=self._random.randint(1, total))
        kept = sorted(kept) if self._random.random() < 0.7 else kept
        return self._random.choice(list(moves.picked(group, kept)))

    def _changed(self, shape: Shape, node: Tree) -> Tree:
        random = self._random
        if shape.depth and self._domain.is_deep and type(node) is tuple:
            return node if random.random() < 0.8 else random.choice(shape.seen)
        if shape.depth and random.random() < 0.08:
            return random.choice(shape.seen)
        if is_number(node):
            return self._number(shape, node)
        if type(node) is str:
            return self._label(shape) if shape.labels else self._text(shape, node)
        if type(node) is not tuple:
            return random.choice(shape.seen)
        box = shape.boxes[node[0]]
        if box.item:
            return random.choice(box.moulds), *box.ordered(self._items(box, list(node[1:])))
        if not box.fields:
            return random.choice(shape.seen)
        at = random.randrange(1, len(node))
        return *node[:at], self._changed(box.fields[at - 1], node[at]), *node[at + 1 :]

    def _number(self, shape: Shape, number: float) -> float:
        random, low, high = self._random, shape.low, shape.high
        if abs(low) + abs(high) > 1e150:
            return random.choice(shape.numbers)
        reach = high - low + 10
        marks = [low, high, *self._present]
        mark = random.choice(self._numbers if self._numbers and random.random() < 0.4 else marks)
        options = [
            *(number + random.choice((-2, -1, 1, 2)), random.uniform(low, high)),
            *(mark, mark, mark + random.choice((-1, 1)), number // mark * mark if mark else 0),
        ]
        if self._is_bold:
            options += [0, -number, -1, random.uniform(low - reach, high + reach), number * 10]
            new = min(max(random.choice(options), low - 10 * reach), high + 10 * reach)
        elif not low <= (new := random.choice(options)) <= high:
            new = random.uniform(low, high)
        if type(number) is int:
            return round(new)
        return float(round(new, random.randint(0, decimals(random.choice(shape.numbers)))))

    def _label(self, shape: Shape) -> str:
        return self._random.choice(list(islice(shape.labels, _MANY)))

    def _text(self, shape: Shape, text: str) -> str:
        random = self._random
        start = random.randint(0, len(text))
        end = min(len(text), start + random.choice((0, 1, 1, 2, len(text))))
        source = random.choice([text, text, random.choice(shape.texts)])
        at = random.randint(0, len(source))
        piece = source[at : at + random.choice((1, 1, 2, 4))]
        options = [piece, piece, "", text[start:end] * 2, text[start:end].swapcase()]
        if self._texts:
            options.append(random.choice(self._texts))
        if random.random() < 0.15:
            return random.choice((text[::-1], text[:start] + text[:start][::-1], piece))
        new = text[:start] + random.choice(options) + text[end:]
        return new[: 2 * max(map(len, shape.texts)) + _GROWTH]

    def _items(self, box: Box, items: list[Tree]) -> list[Tree]:
        random, shape = self._random, box.item
        assert shape
        if not shape.seen:
            return items

        def new() -> Tree:
            known = random.choice(items if items and random.random() < 0.5 else shape.seen)
            return self._changed(shape, known)

        at, move = random.randrange(len(items) or 1), random.randrange(12) if items else 0
        if move <= 1:
            few = [new() for _ in range(random.randint(1, 8))]
            items = random.choices(few, k=random.randint(0, 6)) if move else few
        elif move == 2:
            del items[at]
        elif move == 3:
            items = items[at : random.randint(at, len(items)) + 1]
        elif move == 4:
            items.insert(random.randint(0, len(items)), new())
        elif move == 5:
            for _ in range(random.choice((1, 1, 2, 3))):
                items.insert(random.choice((at, random.randint(0, len(items)))), items[at])
        elif move == 6:
            random.shuffle(items)
        elif move == 7:
            items = random.choice((items[::-1], sorted(items, key=repr), items + items))
        elif move == 8:
            items += [new() for _ in range(random.randint(1, min(box.longest + _GROWTH, _MANY)))]
        elif move == 9 and self._is_bold and all(map(is_number, items)):
            shift = random.choice(items)
            items = random.choice(([-x for x in items], [x - shift for x in items]))
        else:
            items[at] = self._changed(shape, items[at])
        return items[: 2 * box.longest + _GROWTH]
