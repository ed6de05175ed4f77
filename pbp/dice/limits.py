"""Limits on the size of a roll.

Ledgers hold rolls made under these limits, so none may be lowered, and MAX_EXTRA_DRAWS may never change.
"""

MAX_TOKEN_LENGTH = 500
MAX_ROLL_DICE = 1_000
MAX_POST_DICE = 2_000
MAX_POST_DRAWS = 20_000
MAX_POST_ROLLS = 100
MAX_SIDES = 1_000_000
MAX_REPEATS = 50
MAX_DEPTH = 10
MAX_EXTRA_DRAWS = 100
MAX_TOTAL = 2**53 - 1

# A token and the named rolls that it uses: room for the longest roll under a long name.
MAX_NAMED_ROLLS = 20
MAX_LENGTH_WITH_NAMES = 600

# Sheet values, counts and rounding are written out in a canonical form, so it can outgrow its token.
MAX_EXPRESSION_LENGTH = 1_000
MAX_EXPRESSION_DEPTH = 20
