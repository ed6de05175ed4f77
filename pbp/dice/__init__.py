"""Dice notation: reading a token, throwing it with faces that the caller supplies, and its odds."""

from pbp.dice.chances import Budget, Odds, odds
from pbp.dice.evaluation import evaluate
from pbp.dice.limits import (
    MAX_DEPTH,
    MAX_EXPRESSION_LENGTH,
    MAX_EXTRA_DRAWS,
    MAX_POST_DICE,
    MAX_POST_DRAWS,
    MAX_POST_ROLLS,
    MAX_REPEATS,
    MAX_ROLL_DICE,
    MAX_SIDES,
    MAX_TOKEN_LENGTH,
    MAX_TOTAL,
)
from pbp.dice.parsing import advantage, parse, parse_canonical
from pbp.dice.result import Die, Result, Term
from pbp.dice.roll import Roll, Target

__all__ = [
    "MAX_DEPTH",
    "MAX_EXPRESSION_LENGTH",
    "MAX_EXTRA_DRAWS",
    "MAX_POST_DICE",
    "MAX_POST_DRAWS",
    "MAX_POST_ROLLS",
    "MAX_REPEATS",
    "MAX_ROLL_DICE",
    "MAX_SIDES",
    "MAX_TOKEN_LENGTH",
    "MAX_TOTAL",
    "Budget",
    "Die",
    "Odds",
    "Result",
    "Roll",
    "Target",
    "Term",
    "advantage",
    "evaluate",
    "odds",
    "parse",
    "parse_canonical",
]
