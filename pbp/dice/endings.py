"""Reads what may follow the arithmetic of a roll, and settles its rounding."""

from pbp.dice import words
from pbp.dice.arithmetic import Arithmetic
from pbp.dice.bounds import bounds
from pbp.dice.cursor import COMPARISON, Cursor, edit
from pbp.dice.limits import MAX_TOTAL
from pbp.dice.roll import Target
from pbp.dice.tree import (
    Call,
    Dice,
    Node,
    Number,
    Point,
    Product,
    Reciprocal,
    Sum,
    is_whole,
    unlabelled,
    with_advantage,
)
from pbp.errors import Refusal


def read_advantage(cursor: Cursor, tree: Node) -> Node:
    found = cursor.take(words.ADVANTAGE)
    if not found:
        return tree
    if cursor.text[cursor.at].isdigit():
        message = "Advantage takes no number. For three dice, write 3d20kh1."
        raise cursor.refuse(message, found.start(), cursor.at + 1, edit(cursor.at, cursor.at + 1, ""))
    if second := cursor.take(words.ADVANTAGE):
        message = "A roll takes advantage or disadvantage once. If they cancel out, leave out both."
        both = (
            [edit(len(cursor.text[: found.start()].rstrip(" ")), cursor.at, "")]
            if bool(found[1]) != bool(second[1])
            else []
        )
        raise cursor.refuse(message, found.start(), cursor.at, *both, found[0])
    doubled = with_advantage(tree, "kh" if found[1] else "kl")
    if not doubled:
        message = f"“{cursor.typed(*found.span())}” needs exactly one plain 1d20. For other dice, write kh1 or kl1."
        raise cursor.refuse(message, *found.span())
    return doubled


def read_target(cursor: Cursor, arithmetic: Arithmetic, tree: Node) -> Target | None:
    before, start = cursor.at, cursor.ahead()
    if cursor.sees(COMPARISON) or cursor.sees(words.LETTERED_TEST):
        target = _bare_test(cursor, arithmetic, tree)
    else:
        target = _worded_target(cursor, arithmetic)
    if not target:
        cursor.at = before
    elif abs(target.number) > MAX_TOTAL:
        raise cursor.refuse(f"A target can be up to {MAX_TOTAL:,}.", start, cursor.at)
    elif cursor.peek() in "+-*/" or cursor.text[cursor.at] in ".d":
        raise cursor.refuse("A target is one whole number. Put arithmetic with the dice.", start, cursor.ahead() + 1)
    return target


def _worded_target(cursor: Cursor, arithmetic: Arithmetic) -> Target | None:
    versus = cursor.take(words.VERSUS)
    if difficulty := cursor.take(words.DIFFICULTY):
        number = cursor.integer(bare_name=True) if versus or arithmetic.has_d20 else None
        return None if number is None else Target(number, ">=", f"vs {difficulty[1].upper()} {number}")
    if not versus:
        return None
    if point := cursor.point(signed=True):
        return _tested(point)
    # In `vs Dex save`, Dex is the other side's, and not the number on this sheet.
    entry = cursor.sheet.match(cursor.text, cursor.ahead())
    number = cursor.integer(bare_name=bool(entry and not cursor.text[entry[1] :].lstrip(" ")[0].isalpha()), signed=True)
    return None if number is None else Target(number, None, f"vs {number}")


def _tested(point: Point) -> Target:
    return Target(point.number, point.comparison, f"vs {point}")


def _bare_test(cursor: Cursor, arithmetic: Arithmetic, tree: Node) -> Target | None:
    start = cursor.ahead()
    lettered = cursor.take(words.LETTERED_TEST)
    point = Point("<=" if lettered[1] else ">=", int(lettered[2])) if lettered else cursor.point(signed=True)
    if not point:
        return None
    alone = isinstance(unlabelled(tree), Dice)
    one_die = sum(dice.number for dice in arithmetic.dice) == 1
    # `1d20+5=17` is more likely a result than a test.
    if one_die and (alone or not (lettered or point.comparison == "=")):
        return _tested(point)
    fixes = [cursor.spaced(start, cursor.at, f"vs {point}")]
    match tree:
        case Sum(parts=(Dice(plain=True), Number(value=int(bonus)))) if not one_die:
            plus = cursor.text.rfind("+", arithmetic.start, start)
            each_die = Point(point.comparison, point.number - bonus)
            fixes[:0] = [edit(plus, cursor.at, str(each_die))] if plus >= 0 else []
    message = "Here some rollers test each die and others test the total. Use vs for the total."
    raise cursor.refuse(message, start, cursor.at, *fixes)


def round_down(cursor: Cursor, arithmetic: Arithmetic, tree: Node, end: int) -> Node:
    """Rounds a value that may not be whole, in the one case on which all rollers agree."""
    if _ends_in_one_fraction(unlabelled(tree)) and bounds(tree, certain=True).low >= 0:
        return Call(tree, "floor")
    raise _unrounded(cursor, arithmetic, end)


def _ends_in_one_fraction(node: Node) -> bool:
    if not isinstance(node, Product):
        return False
    *earlier, last = node.parts
    if len(earlier) == 1 and not isinstance(last, Reciprocal) and is_whole(last):
        earlier, last = [last], earlier[0]
    if not all(map(is_whole, earlier)):
        return False
    step = unlabelled(last.part if isinstance(last, Reciprocal) else last)
    return isinstance(step, Number) or is_whole(step)


def _unrounded(cursor: Cursor, arithmetic: Arithmetic, end: int) -> Refusal:
    whole = arithmetic.start, end
    first = arithmetic.first_fraction or whole
    fixes = [cursor.wrap(*span, f"{function}(", ")") for span in (first, whole) for function in ("floor", "ceil")]
    message = "This can leave a fraction, and rollers round it differently. Say how, with floor, ceil or round."
    return cursor.refuse(message, *first, *fixes)
