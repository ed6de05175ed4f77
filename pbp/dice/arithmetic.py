"""Reads the arithmetic of one roll: sums, products, brackets, functions, groups and names."""

import re
from collections.abc import Callable
from fractions import Fraction

from pbp.dice import strays, words
from pbp.dice.cursor import Cursor, edit
from pbp.dice.limits import MAX_DEPTH, MAX_TOTAL
from pbp.dice.modifiers import multiplies, read_modifiers
from pbp.dice.sheet import Entry
from pbp.dice.terms import check_selects, read_dice, starts_dice
from pbp.dice.tree import (
    Call,
    Dice,
    Group,
    Labelled,
    Node,
    Number,
    Product,
    Reciprocal,
    Select,
    Sum,
    dice_in,
    is_whole,
    negate,
    unlabelled,
)
from pbp.errors import Refusal

NUMBER = re.compile(r"[0-9]*\.[0-9]+|[0-9]+")
FUNCTION = re.compile(r"(floor|ceil|round|abs|min|max) *\(")
COUNT_SIGN = re.compile(r"[<>=≥≤]+ *")
DIVISOR = re.compile(r" *[0-9]+(?:d[0-9]+)?")
ADDED_TO_COUNT = re.compile(r"([0-9]+) *([+-] *[0-9]+)(?![0-9d])")
# A group has no faces, so what follows it is read as if it followed the largest die.
ANY_DIE = Dice(1, MAX_TOTAL)


class Arithmetic:
    def __init__(self, cursor: Cursor, depth_left: int, expand: Callable[[Entry, int, int], Node]) -> None:
        """`expand(entry, start, depth_left)` gives the tree of a named roll."""
        self.cursor = cursor
        self.depth_left = depth_left
        self.expand = expand
        self.start = cursor.ahead()
        self.depth = 0
        self.dice: list[Dice] = []
        self.first_fraction: tuple[int, int] | None = None
        self.bare_count: tuple[int, int] | None = None

    @property
    def has_d20(self) -> bool:
        return any(dice.sides == 20 for dice in self.dice)

    def sum(self) -> Node:
        cursor = self.cursor
        outer_count, self.bare_count = self.bare_count, None
        parts = [self.product()]
        labelled: tuple[int, int, int] | None = None
        while True:
            if cursor.peek() not in "+-\0" and self.words_label_a_term(continuing=bool(labelled)):
                words_start = cursor.ahead()
                label = words.read_words(cursor, has_d20=self.has_d20, sum_end=cursor.at)
                parts[-1] = Labelled(parts[-1], label or "")
                if cursor.peek() in "+-":
                    labelled = words_start, cursor.at, len(self.dice)
            sign = cursor.peek()
            if sign not in "+-":
                break
            cursor.skip(sign)
            part = self.product()
            parts.append(negate(part) if sign == "-" else part)

        if labelled and labelled[2] == len(self.dice):
            raise self.number_after_words(*labelled[:2])
        if self.bare_count and (len(parts) > 1 or not isinstance(unlabelled(parts[0]), Dice)):
            raise self.touched_count(*self.bare_count)
        self.bare_count = outer_count
        return parts[0] if len(parts) == 1 else Sum(tuple(parts))

    def words_label_a_term(self, *, continuing: bool) -> bool:
        """Words do so when the sum goes on after them, and so do the last words of such a sum."""
        cursor = self.cursor
        found = cursor.sees(words.WORDS)
        if not found:
            return False
        ending = cursor.sees(words.ADVANTAGE) or cursor.sees(words.VERSUS) or cursor.sees(words.DIFFICULTY)
        if cursor.text[found.end() :].lstrip(" ")[0] in "+-":
            return not ending or bool(cursor.sees(words.ADVANTAGE))
        return continuing and not ending

    def number_after_words(self, start: int, end: int) -> Refusal:
        message = "Is the number after these words added to the roll, or part of its label?"
        fixes = self.cursor.wrap(start, end, "[", "]"), words.as_comment(self.cursor, start)
        return self.cursor.refuse(message, start, self.cursor.at, *fixes)

    def touched_count(self, start: int, end: int) -> Refusal:
        cursor = self.cursor
        fixes = [cursor.wrap(start, end, "(", ")")]
        test = COUNT_SIGN.search(cursor.text, start, end)
        if test and (added := ADDED_TO_COUNT.match(cursor.text, test.end())):
            fixes.append(edit(*added.span(), str(int(added[1]) + int(added[2].replace(" ", "")))))
        elif test:
            fixes.append(cursor.spaced(test.start(), test.start(), "vs "))
        message = "Rollers disagree on arithmetic beside a count. Bracket the count, or test the total with vs."
        return cursor.refuse(message, start, cursor.at, *fixes)

    def product(self) -> Node:
        cursor = self.cursor
        start = cursor.ahead()
        parts = [self.signed()]
        while (sign := cursor.peek()) not in "+-\0":
            last = parts[-1]
            after_plain_dice = isinstance(last, Dice) and last.plain and cursor.text[cursor.at - 1] != ")"
            if sign not in "*/" and not (after_plain_dice and multiplies(cursor, self.dice[-1])):
                strays.refuse_late_modifier(cursor, self.start)
                break
            cursor.skip(sign)
            if cursor.text[cursor.at] == sign:
                raise self.doubled_sign(sign, start)
            part = self.signed()
            parts.append(Reciprocal(part) if sign == "/" else part)
            if not self.first_fraction and not is_whole(Product((last, parts[-1]))):
                self.first_fraction = start, cursor.at
        return parts[0] if len(parts) == 1 else Product(tuple(parts))

    def doubled_sign(self, sign: str, start: int) -> Refusal:
        cursor = self.cursor
        first, end = cursor.at - 1, cursor.at + 1
        if sign == "*":
            return cursor.refuse("There are no powers. One * multiplies.", first, end, "*")
        fixes = [cursor.spaced(first, end, "#" if cursor.text[end] == " " else "# ")]
        if divisor := DIVISOR.match(cursor.text, end):
            fixes.insert(0, edit(start, divisor.end(), f"floor({cursor.source[start:first]}/{divisor[0]})"))
        return cursor.refuse("// divides in Avrae, and starts a comment in other rollers.", first, end, *fixes)

    def signed(self) -> Node:
        cursor = self.cursor
        sign = cursor.peek()
        if sign in "+-":
            cursor.skip(sign)
        node = self.atom()
        if cursor.peek() == "[" and (label := words.read_free_text(cursor)):
            node = Labelled(node, label)
        return negate(node) if sign == "-" else node

    def atom(self) -> Node:
        cursor = self.cursor
        start = cursor.ahead()
        if cursor.sheet.entries and not cursor.sees(FUNCTION) and (named := self.named(start)):
            return named
        if found := cursor.take(NUMBER):
            if "." in found[0]:
                value = Fraction(found[0])
                return Number(int(value) if value.denominator == 1 else value)
            return self.dice_term(int(found[0]), start) if starts_dice(cursor) else Number(int(found[0]))
        if starts_dice(cursor):
            return self.dice_term(1, start)
        if found := cursor.take(FUNCTION):
            return self.function(found[1], start)
        if cursor.skip("(") or cursor.skip("{"):
            return self.brackets(start)
        raise strays.missing_value(cursor)

    def named(self, start: int) -> Node | None:
        cursor = self.cursor
        before = cursor.at
        number = cursor.sheet_number(bare=True)
        if number is not None and starts_dice(cursor):
            return self.dice_term(number, start)
        cursor.at = before
        entry = cursor.name()
        if not entry:
            return None
        if isinstance(entry.value, int):
            size = Number(abs(entry.value))
            return Labelled(negate(size) if entry.value < 0 else size, entry.name)
        tree = self.expand(entry, start, self.depth_left - self.depth - 1)
        self.dice += dice_in(tree)
        return tree

    def dice_term(self, number: int, start: int) -> Dice:
        dice = read_dice(self.cursor, number, start, bracketed=self.depth > 0)
        if dice.count:
            self.bare_count = self.bare_count or (start, self.cursor.at)
        self.dice.append(dice)
        return dice

    def members(self, start: int, closing: str) -> tuple[Node, ...]:
        cursor = self.cursor
        opening = cursor.at - 1
        self.depth += 1
        if self.depth > self.depth_left:
            raise cursor.refuse(f"Brackets and names can be nested up to {MAX_DEPTH} deep.", start, cursor.at)
        members = [self.sum()]
        while cursor.skip(","):
            members.append(self.sum())
        if cursor.peek() == "\0":
            message = f"This {cursor.text[opening]} is never closed."
            raise cursor.refuse(message, opening, opening + 1, edit(cursor.at, cursor.at, closing))
        if not cursor.skip(closing):
            raise cursor.refuse(f"A {closing} should come here.", cursor.ahead(), cursor.ahead() + 1)
        self.depth -= 1
        return tuple(members)

    def function(self, name: str, start: int) -> Node:
        members = self.members(start, ")")
        if name in ("min", "max"):
            if len(members) < 2:
                message = f"{name} chooses among two or more values. To choose among dice, write kh1 or kl1."
                raise self.cursor.refuse(message, start, self.cursor.at)
            return Group(members, (Select("kh" if name == "max" else "kl", 1),), name)
        if len(members) > 1:
            raise self.cursor.refuse(f"{name} takes one value.", start, self.cursor.at)
        return Call(members[0], name)

    def brackets(self, start: int) -> Node:
        cursor = self.cursor
        curly = cursor.text[start] == "{"
        members = self.members(start, "}" if curly else ")")
        end = cursor.at
        if len(members) == 1 and not curly:
            return members[0]
        if len(members) == 1:
            inside = cursor.source[start + 1 : end - 1]
            message = "A group needs two or more members: rollers disagree on what a group of one keeps."
            fix = f"{{{inside.replace('+', ',')}}}" if "+" in inside else inside
            raise cursor.refuse(message, start, end, fix)
        modifiers = read_modifiers(cursor, ANY_DIE)
        selects = check_selects(cursor, modifiers, len(members), start)
        if not selects:
            message = "Say which members of this group to keep or drop. To add them up, use +."
            raise cursor.refuse(message, start, end, edit(end, end, "kh1"), edit(end, end, "kl1"))
        # Whatever follows the selection is not the group's.
        cursor.at = end
        for meaning, _, modifier_end in modifiers:
            if not isinstance(meaning, Select):
                break
            cursor.at = modifier_end
        return Group(members, selects)
