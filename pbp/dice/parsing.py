"""Parsing text into checked rolls. Whatever passes here can be rolled, signed and replayed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, TypeAlias

from pbp.dice.bounds import bounds
from pbp.dice.grammar.names import SheetNames
from pbp.dice.grammar.tokens import Expansion, TokenReader, UncheckedRoll
from pbp.dice.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH, MAX_POST_DICE, MAX_ROLL_DICE, MAX_TOKEN_LENGTH
from pbp.dice.roll import ParsedRoll
from pbp.dice.tree import Constant, Dice, Labelled, Negative, Node, Sum, dice_in, with_advantage
from pbp.dice.writing import CanonicalWriter
from pbp.errors import Fix, Refusal

Names: TypeAlias = tuple[tuple[str, int | str], ...]

EMPTY_POOL = ParsedRoll("0", dice=0, counts=True, tree=Constant(0))
# Brackets, products and groups, whose canonical form may be nested or grouped otherwise than what was typed.
REGROUPED = re.compile(r"[(*/{]")
MAX_FIX_STEPS = 3


def parse(token: str, names: Mapping[str, int | str] | None = None) -> tuple[ParsedRoll, ...]:
    """The rolls in a token, with the numbers and named rolls of a character's sheet filled in.

    A Refusal has the span at fault, and fixes that are known to parse.
    """
    if len(token) > MAX_TOKEN_LENGTH:
        message = f"A roll can be up to {MAX_TOKEN_LENGTH} characters long, and this one is {len(token):,}."
        raise Refusal(message, span=(0, len(token)))
    sheet = tuple(names.items()) if names else ()
    try:
        return _parse(token, sheet)
    except Refusal as refusal:
        rewrites = [_repaired(fix.apply(token), sheet, choice) for choice, fix in enumerate(refusal.fixes)]
        fixes = [Fix(text.strip(), 0, len(token), text) for text in dict.fromkeys(rewrites) if text]
        raise Refusal(refusal.message, span=refusal.span or (0, len(token)), fixes=fixes) from None


@lru_cache(maxsize=2048)
def parse_canonical(expression: str) -> ParsedRoll:
    """The roll that a ledger entry names. Any other spelling of it is refused."""
    if expression == EMPTY_POOL.expression:
        return EMPTY_POOL
    if len(expression) > MAX_EXPRESSION_LENGTH:
        raise Refusal(f"Written out in full, a roll can be up to {MAX_EXPRESSION_LENGTH:,} characters long.")
    expansion = Expansion(_sheet(()), len(expression))
    unchecked, *others = TokenReader(expression, expansion, MAX_EXPRESSION_DEPTH).read()
    if others or CanonicalWriter().write(unchecked.tree) != expression:
        raise Refusal("This is not the canonical form of a roll.", span=(0, len(expression)))
    dice, counts = _checked(unchecked.tree)
    return ParsedRoll(expression, dice, counts, unchecked.tree)


def advantage(expression: str, keep: Literal["kh", "kl"]) -> str | None:
    """The canonical form with its one plain 1d20 rolled twice, or None unless it has exactly one."""
    tree = with_advantage(parse_canonical(expression).tree, keep)
    return CanonicalWriter().write(tree) if tree else None


def forget() -> None:
    """Empties the caches of parsed rolls, so that a benchmark can time a first call."""
    _parse.cache_clear()
    parse_canonical.cache_clear()


@lru_cache(maxsize=64)
def _sheet(names: Names) -> SheetNames:
    return SheetNames(names)


@lru_cache(maxsize=1024)
def _parse(token: str, names: Names) -> tuple[ParsedRoll, ...]:
    unchecked = TokenReader(token, Expansion(_sheet(names), len(token))).read()
    # The rolls of a repeat share their tree, and are checked once.
    distinct = {id(each.tree): each for each in unchecked}
    finished = {key: _finished(each, token) for key, each in distinct.items()}
    rolls = tuple([finished[id(each.tree)] for each in unchecked])
    if sum([roll.dice for roll in rolls]) > MAX_POST_DICE:
        raise Refusal(f"A post can have up to {MAX_POST_DICE:,} dice.")
    return rolls


def _finished(unchecked: UncheckedRoll, token: str) -> ParsedRoll:
    """Checks a roll as a whole, and gives it its canonical form."""
    expression = CanonicalWriter().write(unchecked.tree)
    try:
        dice, counts = _checked(unchecked.tree)
        # A ledger must never hold what a verifier refuses. Only a short sum of dice and numbers is sure to read back.
        if expression != token and (len(expression) > MAX_EXPRESSION_LENGTH or REGROUPED.search(expression)):
            parse_canonical(expression)
    except Refusal as refusal:
        raise Refusal(refusal.message, span=unchecked.span) from None
    label = ", ".join(unchecked.labels) or None
    notes = tuple(dict.fromkeys(unchecked.notes))
    return ParsedRoll(expression, dice, counts, unchecked.tree, label, unchecked.target, notes)


def _checked(tree: Node) -> tuple[int, bool]:
    """Refuses a roll that is past a limit. Returns how many dice it has, and whether it counts successes."""
    terms = dice_in(tree)
    dice = sum([term.number for term in terms])
    if not dice:
        raise Refusal("There are no dice here, and a plain number must not pass for a roll.")
    if dice > MAX_ROLL_DICE:
        raise Refusal(f"A roll can have up to {MAX_ROLL_DICE:,} dice.")
    bounds(tree, certain=True)
    counts = bool(terms[0].count) and _adds_up_successes(tree)
    return dice, counts


def _adds_up_successes(node: Node) -> bool:
    if isinstance(node, Dice):
        return node.count is not None
    if isinstance(node, Sum):
        return all(map(_adds_up_successes, node.parts))
    if isinstance(node, Labelled | Negative):
        return _adds_up_successes(node.part)
    return not dice_in(node)


def _repaired(token: str, names: Names, choice: int) -> str | None:
    """A rewritten token if it parses. Where it has a further fault, the matching rewrite of that is taken too."""
    for _ in range(MAX_FIX_STEPS):
        if len(token) > MAX_TOKEN_LENGTH:
            break
        try:
            _parse(token, names)
        except Refusal as refusal:
            # Nothing that the player typed is deleted for a reason that they were not shown.
            fixes = [fix for fix in refusal.fixes if fix.text]
            if not fixes:
                break
            token = fixes[min(choice, len(fixes) - 1)].apply(token)
        else:
            return token
    return None
