"""Reads the advantage and the target that may follow a roll's arithmetic."""

from pbp.dice.grammar import words
from pbp.dice.grammar.arithmetic import ArithmeticReader
from pbp.dice.grammar.cursor import COMPARISON, Cursor, edit
from pbp.dice.limits import MAX_TOTAL
from pbp.dice.roll import Target
from pbp.dice.tree import Condition, Constant, Dice, Node, Sum, unlabelled, with_advantage


def read_advantage(cursor: Cursor, tree: Node) -> Node:
    """Reads `adv` or `dis`, if it comes next, and returns the tree with that applied."""
    found = cursor.take(words.ADVANTAGE)
    if not found:
        return tree
    if cursor.text[cursor.at].isdigit():
        message = "Advantage takes no number. For three dice, write 3d20kh1."
        raise cursor.refuse(message, found.start(), cursor.at + 1, edit(cursor.at, cursor.at + 1, ""))
    if second := cursor.take(words.ADVANTAGE):
        message = "A roll takes advantage or disadvantage once. If they cancel out, leave out both."
        fixes = []
        cancel_out = bool(found[1]) != bool(second[1])
        if cancel_out:
            sum_end = len(cursor.text[: found.start()].rstrip(" "))
            fixes.append(edit(sum_end, cursor.at, ""))
        raise cursor.refuse(message, found.start(), cursor.at, *fixes, found[0])
    doubled = with_advantage(tree, "kh" if found[1] else "kl")
    if not doubled:
        message = f"“{cursor.typed(*found.span())}” needs exactly one plain 1d20. For other dice, write kh1 or kl1."
        raise cursor.refuse(message, *found.span())
    return doubled


def read_target(cursor: Cursor, arithmetic: ArithmeticReader, tree: Node) -> Target | None:
    """Reads the roll's target, if one comes next."""
    before = cursor.at
    start = cursor.ahead()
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


def _worded_target(cursor: Cursor, arithmetic: ArithmeticReader) -> Target | None:
    """Reads a target that starts with `vs`, `DC` or `AC`."""
    versus = cursor.take(words.VERSUS)
    if difficulty := cursor.take(words.DIFFICULTY):
        if not (versus or arithmetic.has_d20):
            return None
        number = cursor.integer(bare_name=True)
        return None if number is None else Target(number, ">=", f"vs {difficulty[1].upper()} {number}")
    if not versus:
        return None
    if condition := cursor.condition(signed=True):
        return _tested(condition)
    # In `vs Dex save`, Dex is the other side's, and not the number on this sheet.
    bare_name = False
    if found := cursor.sheet.match(cursor.text, cursor.ahead()):
        _, name_end = found
        bare_name = not cursor.text[name_end:].lstrip(" ")[0].isalpha()
    number = cursor.integer(bare_name=bare_name, signed=True)
    return None if number is None else Target(number, None, f"vs {number}")


def _tested(condition: Condition) -> Target:
    return Target(condition.number, condition.comparison, f"vs {condition}")


def _bare_test(cursor: Cursor, arithmetic: ArithmeticReader, tree: Node) -> Target | None:
    """Reads a test with no `vs`, such as `1d20+5>=15`, and refuses it unless it can only mean the total."""
    start = cursor.ahead()
    lettered = cursor.take(words.LETTERED_TEST)
    condition: Condition | None
    if lettered:
        condition = Condition("<=" if lettered[1] else ">=", int(lettered[2]))
    else:
        condition = cursor.condition(signed=True)
    if not condition:
        return None
    alone = isinstance(unlabelled(tree), Dice)
    one_die = sum(dice.number for dice in arithmetic.dice) == 1
    # `1d20+5=17` is more likely a result than a test.
    if one_die and (alone or not (lettered or condition.comparison == "=")):
        return _tested(condition)
    fixes = [cursor.spaced(start, cursor.at, f"vs {condition}")]
    match tree:
        case Sum(parts=(Dice(plain=True), Constant(value=int(bonus)))) if not one_die:
            plus = cursor.text.rfind("+", arithmetic.start, start)
            each_die = Condition(condition.comparison, condition.number - bonus)
            if plus >= 0:
                fixes.insert(0, edit(plus, cursor.at, str(each_die)))
    message = "Here some rollers test each die and others test the total. Use vs for the total."
    raise cursor.refuse(message, start, cursor.at, *fixes)
