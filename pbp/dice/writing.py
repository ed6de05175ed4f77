"""Writing a tree as text: the canonical form, the reading for people, and the working of a result."""

from collections.abc import Iterable

from pbp.dice.tree import (
    Constant,
    Dice,
    FunctionCall,
    Group,
    Labelled,
    Negative,
    Node,
    Product,
    Reciprocal,
    Selection,
    Sum,
)

# How tightly a piece of text binds. A piece is bracketed where something tighter is needed.
COUNT, SUM, PRODUCT, ATOM = range(4)


def write_selections(selections: tuple[Selection, ...]) -> str:
    """Keeps and drops in canonical form, such as `dl1dh1`."""
    return "".join([f"{kind}{number}" for kind, number in selections])


def write_explode(dice: Dice) -> str:
    """The term's explosion in canonical form. Its condition is left out when that is the highest face."""
    if not dice.explode:
        return ""
    kind, condition = dice.explode
    if condition.number == dice.faces[-1] and condition.comparison != "<=":
        return kind
    if condition.comparison == "=" and kind != "xo":
        return f"{kind}{condition.number}"
    return f"{kind}{condition}"


def write_dice(dice: Dice) -> str:
    """A dice term with its modifiers, in canonical form."""
    sides = "F" if dice.fate else dice.sides
    text = f"{dice.number}d{sides}"
    if dice.plain:
        return text
    text += "".join([f"{kind}{condition}" for kind, condition in dice.rerolls])
    if dice.clamp:
        text += f"{dice.clamp.kind}{dice.clamp.number}"
    count = ""
    if dice.count:
        success, failure = dice.count
        count = f"{success}f{failure}" if failure else str(success)
    if dice.selections:
        return text + write_explode(dice) + write_selections(dice.selections) + count
    # The count goes first, because after `!` it would read as the faces that explode.
    return text + count + write_explode(dice)


class CanonicalWriter:
    """Writes what the ledger signs: no spaces, no labels, signs folded, and no bracket that is not needed."""

    plus = "+"
    minus = "-"
    times = "*"
    over = "/"
    comma = ","

    def write(self, tree: Node) -> str:
        """The whole tree as text."""
        text, binding = self.piece(tree)
        # Without its brackets, a count of one die would read as a target.
        return f"({text})" if binding == COUNT and text.startswith("1d") else text

    def piece(self, node: Node) -> tuple[str, int]:
        """The node's text, and how tightly that binds."""
        match node:
            case Constant():
                # A fraction is written as a division.
                binding = ATOM if isinstance(node.value, int) else PRODUCT
                return str(node.value), binding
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
                return self.bracketed(node.part, ATOM), ATOM
            case FunctionCall():
                return f"{node.function}({self.piece(node.part)[0]})", ATOM
            case Group():
                members = self.comma.join([self.piece(part)[0] for part in node.parts])
                if node.function:
                    return f"{node.function}({members})", ATOM
                return f"{{{members}}}{write_selections(node.selections)}", ATOM

    def bracketed(self, node: Node, needed: int) -> str:
        """The node's text, in brackets if it binds less tightly than `needed`."""
        text, binding = self.piece(node)
        return text if binding >= needed else f"({text})"

    def dice(self, node: Dice) -> tuple[str, int]:
        """The piece for a dice term."""
        binding = COUNT if node.count else ATOM
        return write_dice(node), binding

    def labelled(self, node: Labelled) -> tuple[str, int]:
        """The piece for a labelled part, without its label."""
        return self.piece(node.part)

    def negative(self, node: Negative) -> tuple[str, int]:
        """The piece for a negated part. Two minus signs cancel out."""
        text, binding = self.piece(node.part)
        if binding < PRODUCT:
            return f"-({text})", ATOM
        if text.startswith("-"):
            return text[1:], binding
        return f"-{text}", binding

    def addend(self, node: Node) -> str:
        """The text of one part of a sum."""
        return self.bracketed(node, SUM)

    def sum(self, node: Sum) -> str:
        """The text of a sum, in which adding a negative part is written as subtracting."""
        text, *rest = map(self.addend, node.parts)
        for addend in rest:
            if addend[0] == "-":
                text += self.minus + addend[1:]
            else:
                text += self.plus + addend
        return text

    def product(self, node: Product) -> str:
        """The text of a product."""
        text = self.bracketed(node.parts[0], PRODUCT)
        for part in node.parts[1:]:
            sign = self.over if isinstance(part, Reciprocal) else self.times
            text += sign + self.bracketed(part, PRODUCT)
        return text


class SpacedWriter(CanonicalWriter):
    """Writes for people, with brackets that show what is multiplied first."""

    plus = " + "
    minus = " - "
    times = " × "
    over = " / "
    comma = ", "

    def addend(self, node: Node) -> str:
        """The text of one part of a sum, in brackets if it is a product or a count."""
        text, binding = self.piece(node)
        if binding == PRODUCT and text.startswith("-"):
            return f"-({text[1:]})"
        return text if binding in (SUM, ATOM) else f"({text})"


class ReadingWriter(SpacedWriter):
    """Writes a roll for people, with its labels."""

    def labelled(self, node: Labelled) -> tuple[str, int]:
        """The piece for a labelled part, with its label in square brackets."""
        return f"{self.bracketed(node.part, ATOM)} [{node.label}]", ATOM


class WorkingWriter(SpacedWriter):
    """Writes the arithmetic of a result, given the value of each dice term in order."""

    def __init__(self, values: Iterable[int]) -> None:
        self.values = iter(values)

    def dice(self, node: Dice) -> tuple[str, int]:
        """The value of the next dice term."""
        return str(next(self.values)), ATOM
