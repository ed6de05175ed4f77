"""Reads a whole token: its repeat, its list of rolls, their labels, and the named rolls that they use."""

import re
from dataclasses import dataclass, field, replace

from pbp.dice import endings, strays, words
from pbp.dice.arithmetic import Arithmetic
from pbp.dice.characters import UNPRINTABLE
from pbp.dice.cursor import A_DIE, COMPARISON, Cursor, edit
from pbp.dice.limits import MAX_DEPTH, MAX_LENGTH_WITH_NAMES, MAX_NAMED_ROLLS, MAX_POST_ROLLS, MAX_REPEATS
from pbp.dice.roll import Target
from pbp.dice.sheet import Entry, Sheet
from pbp.dice.tree import Dice, Labelled, Node, is_whole
from pbp.errors import Refusal

REPEAT = re.compile(r"([0-9]+) *#")
LEADING_TIMES = re.compile(r"([0-9]+) *([x*])(?![a-ce-z]) *")
LEADING_SIGN = re.compile(r"([+-]) *(d(?:[0-9]+|%))")
# A colon inside a [label] does not count.
UP_TO_COLON = re.compile(r"(?:[^:\[]|\[[^\]]*\])*+:")
ROLL_ENDS = ",;#\0"
ROUNDED_DOWN = "Rounded down."


@dataclass
class Draft:
    """A roll that has been read, but not yet checked as a whole."""

    tree: Node
    span: tuple[int, int]
    labels: list[str] = field(default_factory=list)
    target: Target | None = None
    notes: list[str] = field(default_factory=list)


@dataclass
class Expansion:
    """What the readers of one token share while they follow its names."""

    sheet: Sheet
    length: int
    names: int = 0
    open_names: list[str] = field(default_factory=list)


class TokenReader:
    def __init__(self, source: str, expansion: Expansion, depth_left: int = MAX_DEPTH) -> None:
        self.cursor = Cursor(source, expansion.sheet)
        self.expansion = expansion
        self.depth_left = depth_left
        self.borrowed: list[Draft] = []

    def read(self) -> list[Draft]:
        """One draft for each roll. Those of a repeat are the same object."""
        cursor = self.cursor
        if found := UNPRINTABLE.search(cursor.source):
            raise cursor.refuse("There is an invisible control character here.", *found.span(), "")
        repeats = self.repeats()
        drafts = self.rolls()
        while cursor.skip(",") or cursor.skip(";"):
            drafts += self.rolls()
        if cursor.skip("#") and (comment := cursor.typed(cursor.at, len(cursor.source))):
            drafts = [replace(draft, labels=[*draft.labels, comment]) for draft in drafts]
        if len(drafts) * repeats > MAX_POST_ROLLS:
            raise cursor.refuse(f"A post can have up to {MAX_POST_ROLLS} rolls.", 0, len(cursor.source))
        return drafts * repeats

    def repeats(self) -> int:
        found = self.cursor.take(REPEAT)
        if found and not 1 <= int(found[1]) <= MAX_REPEATS:
            raise self.cursor.refuse(f"A roll can be repeated from 1 to {MAX_REPEATS} times.", *found.span(1))
        return int(found[1]) if found else 1

    def rolls(self) -> list[Draft]:
        """One item of the list, which is several rolls when it is the name of several."""
        cursor = self.cursor
        heading = self.heading()
        self.refuse_disputed_start()
        before, start = cursor.at, cursor.ahead()
        entry = cursor.name() if cursor.sheet.entries else None
        if not entry or isinstance(entry.value, int):
            entry = None
        elif cursor.peek() in ROLL_ENDS:
            drafts = self.follow(entry, start, self.depth_left - 1)
            if len(drafts) > 1:
                return [replace(draft, labels=[*heading, entry.name, *draft.labels]) for draft in drafts]
            return [replace(drafts[0], tree=_labelled(drafts[0].tree, drafts[0].labels), labels=[*heading, entry.name])]
        cursor.at = before
        draft = self.roll()
        draft.labels = [*heading, " ".join([entry.name, *draft.labels])] if entry else heading + draft.labels
        return [draft]

    def heading(self) -> list[str]:
        """The free text before a colon, unless that colon belongs to a later roll or to a comment."""
        cursor = self.cursor
        if ":" not in cursor.text:
            return []
        before, start = cursor.at, cursor.ahead()
        while found := cursor.sees(UP_TO_COLON):
            # `2d6 fire: 2d6` is one labelled roll, but `1d20, Damage: 1d6` and `Hit: 1d20 Damage: 1d6` are not.
            end = found.end() if cursor.at > before else max(cursor.text.rfind(mark, *found.span()) for mark in ",;#")
            if A_DIE.search(cursor.text, cursor.at, end) or cursor.sheet.has_roll(cursor.text, cursor.at, end):
                break
            cursor.at = found.end()
        text = cursor.typed(start, cursor.at - 1) if cursor.at > before else ""
        return [text] if text else []

    def refuse_disputed_start(self) -> None:
        cursor = self.cursor
        if found := cursor.sees(REPEAT):
            moved = edit(0, found.end(), found[0] + cursor.source[: found.start()])
            raise cursor.refuse("A repeat such as 3# goes once, at the very start.", *found.span(), moved)
        if (found := cursor.sees(LEADING_TIMES)) and cursor.source[found.start(2)] not in "*＊":
            message = f"Is this {found[1]} separate rolls, or one roll times {found[1]}?"
            raise cursor.refuse(message, *found.span(), f"{found[1]}#", f"{found[1]}*")
        if found := cursor.sees(LEADING_SIGN):
            sign, die = found.groups()
            word, keep, signed = ("adv", "kh1", "1") if sign == "+" else ("dis", "kl1", "0-1")
            worded = die == "d20" and cursor.text[found.end()] == "\0"
            message = f"{sign}{die} rolls twice and keeps one in Dice Maiden. Elsewhere the {sign} is only a sign."
            raise cursor.refuse(message, *found.span(), f"1d20 {word}" if worded else f"2{die}{keep}", signed + die)

    def roll(self) -> Draft:
        cursor = self.cursor
        self.borrowed = []
        arithmetic = Arithmetic(cursor, self.depth_left, self.expand)
        tree = arithmetic.sum()
        sum_end = cursor.at
        draft = Draft(tree, (arithmetic.start, sum_end), notes=[note for each in self.borrowed for note in each.notes])
        if cursor.peek() not in ROLL_ENDS:
            self.ending(draft, arithmetic)
        targets = [each.target for each in (draft, *self.borrowed) if each.target]
        if len(targets) > 1:
            raise cursor.refuse(
                "This has two targets: a named roll in it has one of its own.", arithmetic.start, cursor.at
            )
        draft.target = targets[0] if targets else None
        if not is_whole(tree):
            draft.tree = endings.round_down(cursor, arithmetic, draft.tree, sum_end)
            draft.notes.append(ROUNDED_DOWN)
        return draft

    def ending(self, draft: Draft, arithmetic: Arithmetic) -> None:
        cursor = self.cursor
        sum_end, typed_tree = cursor.at, draft.tree
        # A test that touches the die comes before the advantage: `1d20>=15 adv`.
        early = endings.read_target(cursor, arithmetic, typed_tree) if cursor.sees(COMPARISON) else None
        draft.tree = endings.read_advantage(cursor, typed_tree)
        draft.target = early or endings.read_target(cursor, arithmetic, typed_tree)
        if cursor.peek() == "[" and (free_text := words.read_free_text(cursor)):
            draft.labels.append(free_text)
        label_start = cursor.ahead()
        entry = cursor.sheet.match(cursor.text, label_start)
        if label := words.read_words(cursor, has_d20=arithmetic.has_d20, sum_end=sum_end):
            draft.labels.append(label)
        if entry and entry[1] == cursor.at and isinstance(typed_tree, Dice):
            draft.notes.append(f"{label} is only a label here. To add it, write +{label}.")
        if cursor.peek() not in ROLL_ENDS:
            raise strays.stray(cursor, arithmetic.start, label_start)

    def expand(self, entry: Entry, start: int, depth_left: int) -> Node:
        """A named roll as a part of a larger one."""
        cursor = self.cursor
        draft, *others = self.follow(entry, start, depth_left)
        if others:
            raise cursor.refuse(f"{entry.name} is several rolls, so it must stand alone.", start, cursor.at)
        self.borrowed.append(draft)
        opens_the_roll = cursor.text[:start].rstrip(" ")[-1:] in ("", ",", ";", ":", "#")
        return _labelled(draft.tree, draft.labels if opens_the_roll else [entry.name, *draft.labels])

    def follow(self, entry: Entry, start: int, depth_left: int) -> list[Draft]:
        """Reads a named roll. Whatever is wrong with it is shown at its name."""
        cursor, expansion, text = self.cursor, self.expansion, str(entry.value)
        expansion.length += len(text)
        expansion.names += 1
        if entry.name in expansion.open_names:
            raise cursor.refuse(f"{entry.name} leads back to itself.", start, cursor.at)
        if depth_left < 0:
            raise cursor.refuse(f"Brackets and names can be nested up to {MAX_DEPTH} deep.", start, cursor.at)
        if expansion.length > MAX_LENGTH_WITH_NAMES or expansion.names > MAX_NAMED_ROLLS:
            message = (
                f"A token can use {MAX_NAMED_ROLLS} named rolls, and {MAX_LENGTH_WITH_NAMES} characters with them."
            )
            raise cursor.refuse(message, start, cursor.at)
        expansion.open_names.append(entry.name)
        try:
            drafts = TokenReader(text, expansion, depth_left).read()
        except Refusal as refusal:
            raise cursor.refuse(f"In {entry.name}: {refusal.message}", start, cursor.at) from None
        expansion.open_names.pop()
        return [replace(draft, span=(start, cursor.at)) for draft in drafts]


def _labelled(tree: Node, labels: list[str]) -> Node:
    return Labelled(tree, ", ".join(labels)) if labels else tree
