"""A chat's reactions, as ours where we have that emoji and know who gave it, and otherwise as an aside."""

import re
from collections.abc import Mapping, Sequence

from pbp.markup.parsing.imported_text import literal
from pbp.posts.reactions import REACTIONS
from pbp.transfer.sources.chat import ChatReaction

# Discord allows 20 different ones on a message.
MAX_KINDS = 20
# Skin tones, and the selector that asks for colour.
_VARIANTS = re.compile("[\U0001f3fb-\U0001f3ff\ufe0f]")
_OURS = {_VARIANTS.sub("", emoji): name for name, (emoji, _) in REACTIONS.items()}


def convert(reactions: Sequence[ChatReaction], members: Mapping[str, str]) -> tuple[list[tuple[str, str]], str]:
    """Pairs of a reaction's name and its member, and markup that counts the rest. `members` is by speaker."""
    given: dict[tuple[str, str], None] = {}
    rest = []
    for each in reactions[:MAX_KINDS]:
        name = _OURS.get(_VARIANTS.sub("", each.emoji))
        pairs = [(name, members[key]) for key in each.speakers if key in members] if name else []
        given.update(dict.fromkeys(pairs))
        if each.emoji and each.total > len(pairs):
            rest.append(f"{literal(each.emoji)} {each.total - len(pairs)}")
    aside = f"[ooc]Reactions: {', '.join(rest)}[/ooc]" if rest else ""
    return list(given), aside
