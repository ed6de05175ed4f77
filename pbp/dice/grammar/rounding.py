"""Rounds down a roll that can leave a fraction, or refuses it where rollers would round it differently."""

from pbp.dice.bounds import bounds
from pbp.dice.grammar.arithmetic import ArithmeticReader
from pbp.dice.grammar.cursor import Cursor
from pbp.dice.tree import Constant, FunctionCall, Node, Product, Reciprocal, is_whole, unlabelled
from pbp.errors import Refusal


def round_down(cursor: Cursor, arithmetic: ArithmeticReader, tree: Node, end: int) -> Node:
    """Wraps the tree in `floor`, in the one case on which all rollers agree, and refuses any other."""
    if _ends_in_one_fraction(unlabelled(tree)) and bounds(tree, certain=True).low >= 0:
        return FunctionCall(tree, "floor")
    raise _unrounded(cursor, arithmetic, end)


def _ends_in_one_fraction(node: Node) -> bool:
    """Whether this is a product in which only the last step can leave a fraction."""
    if not isinstance(node, Product):
        return False
    *earlier, last = node.parts
    if len(earlier) == 1 and not isinstance(last, Reciprocal) and is_whole(last):
        # `1.5*2d6` is as good as `2d6*1.5`.
        last, *earlier = node.parts
    if not all(map(is_whole, earlier)):
        return False
    step = unlabelled(last.part if isinstance(last, Reciprocal) else last)
    return isinstance(step, Constant) or is_whole(step)


def _unrounded(cursor: Cursor, arithmetic: ArithmeticReader, end: int) -> Refusal:
    whole = arithmetic.start, end
    first = arithmetic.first_fraction or whole
    fixes = []
    for span in (first, whole):
        fixes.append(cursor.wrap(*span, "floor(", ")"))
        fixes.append(cursor.wrap(*span, "ceil(", ")"))
    message = "This can leave a fraction, and rollers round it differently. Say how, with floor, ceil or round."
    return cursor.refuse(message, *first, *fixes)
