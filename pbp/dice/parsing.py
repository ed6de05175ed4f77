"""From text to checked rolls. Whatever passes here can be thrown, signed and replayed."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, TypeAlias

from pbp.dice.bounds import bounds
from pbp.dice.limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_LENGTH, MAX_POST_DICE, MAX_ROLL_DICE, MAX_TOKEN_LENGTH
from pbp.dice.roll import Roll
from pbp.dice.sheet import Sheet
from pbp.dice.tokens import Draft, Expansion, TokenReader
from pbp.dice.tree import Dice, Labelled, Negative, Node, Number, Sum, dice_in, with_advantage
from pbp.dice.writing import Canonical
from pbp.errors import Fix, Refusal

Names: TypeAlias = tuple[tuple[str, int | str], ...]

EMPTY_POOL = Roll("0", dice=0, counts=True, tree=Number(0))
REGROUPED = re.compile(r"[(*/{]")
MAX_FIX_STEPS = 3


def parse(token: str, names: Mapping[str, int | str] | None = None) -> tuple[Roll, ...]:
    """The rolls in a token, with the numbers and named rolls of a character's sheet filled in."""
    if len(token) > MAX_TOKEN_LENGTH:
        message = f"A roll can be up to {MAX_TOKEN_LENGTH} characters long, and this one is {len(token):,}."
        raise Refusal(message, span=(0, len(token)))
    sheet = tuple(names.items()) if names else ()
    try:
        return _parse(token, sheet)
    except Refusal as refusal:
        rewrites = (_followed(fix.apply(token), sheet, choice) for choice, fix in enumerate(refusal.fixes))
        fixes = [Fix(text.strip(), 0, len(token), text) for text in dict.fromkeys(rewrites) if text]
        raise Refusal(refusal.message, span=refusal.span or (0, len(token)), fixes=fixes) from None


@lru_cache(maxsize=2048)
def parse_canonical(expression: str) -> Roll:
    """The roll that a ledger entry names. Any other spelling of it is refused."""
    if expression == EMPTY_POOL.expression:
        return EMPTY_POOL
    if len(expression) > MAX_EXPRESSION_LENGTH:
        raise Refusal(f"Written out in full, a roll can be up to {MAX_EXPRESSION_LENGTH:,} characters long.")
    draft, *others = TokenReader(expression, Expansion(_sheet(()), len(expression)), MAX_EXPRESSION_DEPTH).read()
    if others or Canonical().write(draft.tree) != expression:
        raise Refusal("This is not the canonical form of a roll.", span=(0, len(expression)))
    return Roll(expression, *_checked(draft.tree), draft.tree)


def advantage(expression: str, keep: Literal["kh", "kl"]) -> str | None:
    """The canonical form with its one plain 1d20 rolled twice, or None unless it has exactly one."""
    tree = with_advantage(parse_canonical(expression).tree, keep)
    return Canonical().write(tree) if tree else None


def forget() -> None:
    _parse.cache_clear()
    parse_canonical.cache_clear()


@lru_cache(maxsize=64)
def _sheet(names: Names) -> Sheet:
    return Sheet(names)


@lru_cache(maxsize=1024)
def _parse(token: str, names: Names) -> tuple[Roll, ...]:
    drafts = TokenReader(token, Expansion(_sheet(names), len(token))).read()
    # The rolls of a repeat share their tree, and are checked once.
    distinct = {id(draft.tree): draft for draft in drafts}
    finished = {key: _finished(draft, token) for key, draft in distinct.items()}
    rolls = tuple([finished[id(draft.tree)] for draft in drafts])
    if sum([roll.dice for roll in rolls]) > MAX_POST_DICE:
        raise Refusal(f"A post can have up to {MAX_POST_DICE:,} dice.")
    return rolls


def _finished(draft: Draft, token: str) -> Roll:
    expression = Canonical().write(draft.tree)
    try:
        dice, counts = _checked(draft.tree)
        # A ledger must never hold what a verifier refuses. Only a short sum of dice and numbers is sure to read back.
        if expression != token and (len(expression) > MAX_EXPRESSION_LENGTH or REGROUPED.search(expression)):
            parse_canonical(expression)
    except Refusal as refusal:
        raise Refusal(refusal.message, span=draft.span) from None
    label = ", ".join(draft.labels) or None
    return Roll(expression, dice, counts, draft.tree, label, draft.target, tuple(dict.fromkeys(draft.notes)))


def _checked(tree: Node) -> tuple[int, bool]:
    """How many dice a roll has, and whether its total is a number of successes."""
    terms = dice_in(tree)
    dice = sum([term.number for term in terms])
    if not dice:
        raise Refusal("There are no dice here, and a plain number must not pass for a roll.")
    if dice > MAX_ROLL_DICE:
        raise Refusal(f"A roll can have up to {MAX_ROLL_DICE:,} dice.")
    bounds(tree, certain=True)
    return dice, bool(terms[0].count) and _adds_up_successes(tree)


def _adds_up_successes(node: Node) -> bool:
    if isinstance(node, Dice):
        return node.count is not None
    if isinstance(node, Sum):
        return all(map(_adds_up_successes, node.parts))
    return _adds_up_successes(node.part) if isinstance(node, Labelled | Negative) else not dice_in(node)


def _followed(token: str, names: Names, choice: int) -> str | None:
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
