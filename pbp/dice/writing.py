"""Trees back into text: the canonical form, the reading for people, and the working."""

from collections.abc import Iterable

from pbp.dice.tree import Call, Dice, Group, Labelled, Negative, Node, Number, Product, Reciprocal, Select, Sum

# How tightly a piece of text binds. A piece is bracketed where something tighter is needed.
COUNT, SUM, PRODUCT, ATOM = range(4)


def write_selects(selects: tuple[Select, ...]) -> str:
    return "".join([f"{kind}{number}" for kind, number in selects])


def write_explode(dice: Dice) -> str:
    if not dice.explode:
        return ""
    kind, point = dice.explode
    if point.number == dice.faces[-1] and point.comparison != "<=":
        return kind
    return f"{kind}{point.number}" if point.comparison == "=" and kind != "xo" else f"{kind}{point}"


def write_dice(dice: Dice) -> str:
    text = f"{dice.number}d{'F' if dice.fate else dice.sides}"
    if dice.plain:
        return text
    text += "".join([f"{kind}{point}" for kind, point in dice.rerolls])
    if dice.clamp:
        text += f"{dice.clamp.kind}{dice.clamp.number}"
    count = ""
    if dice.count:
        success, failure = dice.count
        count = f"{success}f{failure}" if failure else str(success)
    if dice.selects:
        return text + write_explode(dice) + write_selects(dice.selects) + count
    # The count goes first, because after `!` it would read as the faces that explode.
    return text + count + write_explode(dice)


class Canonical:
    """Writes what the ledger signs: no spaces, no labels, signs folded, and no bracket that is not needed."""

    plus, minus, times, over, comma = "+", "-", "*", "/", ","

    def write(self, tree: Node) -> str:
        text, binding = self.piece(tree)
        # Without its brackets, a count of one die would read as a target.
        return f"({text})" if binding == COUNT and text.startswith("1d") else text

    def piece(self, node: Node) -> tuple[str, int]:
        match node:
            case Number():
                return str(node.value), ATOM if isinstance(node.value, int) else PRODUCT
            case Dice():
                return self.dice(node)
            case Sum():
                return self.sum(node), SUM
            case Labelled():
                return self.labelled(node)
            case Negative():
                return self.negative(node)
            case Product():
                return self.product(node), PRODUCT
            case Reciprocal():
                return self.tight(node.part, ATOM), ATOM
            case Call():
                return f"{node.function}({self.piece(node.part)[0]})", ATOM
            case Group():
                members = self.comma.join([self.piece(part)[0] for part in node.parts])
                if node.function:
                    return f"{node.function}({members})", ATOM
                return f"{{{members}}}{write_selects(node.selects)}", ATOM

    def tight(self, node: Node, needed: int) -> str:
        text, binding = self.piece(node)
        return text if binding >= needed else f"({text})"

    def dice(self, node: Dice) -> tuple[str, int]:
        return write_dice(node), COUNT if node.count else ATOM

    def labelled(self, node: Labelled) -> tuple[str, int]:
        return self.piece(node.part)

    def negative(self, node: Negative) -> tuple[str, int]:
        text, binding = self.piece(node.part)
        if binding < PRODUCT:
            return f"-({text})", ATOM
        return text[1:] if text.startswith("-") else f"-{text}", binding

    def addend(self, node: Node) -> str:
        return self.tight(node, SUM)

    def sum(self, node: Sum) -> str:
        first, *rest = map(self.addend, node.parts)
        return first + "".join([self.minus + text[1:] if text[0] == "-" else self.plus + text for text in rest])

    def product(self, node: Product) -> str:
        text = self.tight(node.parts[0], PRODUCT)
        for part in node.parts[1:]:
            text += (self.over if isinstance(part, Reciprocal) else self.times) + self.tight(part, PRODUCT)
        return text


class Spaced(Canonical):
    """Writes for people, with brackets that show what is multiplied first."""

    plus, minus, times, over, comma = " + ", " - ", " × ", " / ", ", "

    def addend(self, node: Node) -> str:
        text, binding = self.piece(node)
        if binding == PRODUCT and text.startswith("-"):
            return f"-({text[1:]})"
        return text if binding in (SUM, ATOM) else f"({text})"


class Reading(Spaced):
    def labelled(self, node: Labelled) -> tuple[str, int]:
        return f"{self.tight(node.part, ATOM)} [{node.label}]", ATOM


class Working(Spaced):
    """Writes the arithmetic with the value of each dice term in its place."""

    def __init__(self, values: Iterable[int]) -> None:
        self.values = iter(values)

    def dice(self, node: Dice) -> tuple[str, int]:
        return str(next(self.values)), ATOM
