"""Refuses what only looks like a secret, since it would otherwise be published."""

from pbp.errors import Refusal
from pbp.markup.names import NameResolver
from pbp.markup.parsing.lookalikes import commands, tags
from pbp.markup.parsing.lookalikes.fixes import private_from_here
from pbp.markup.syntax import as_plain_text, scanner

_WRONG_BRACKETS = (
    r"[<({] ?(?:/(?:private|note|language|clue) ?[>)}]|(?:private|note|clue) ?=[^>)}\n\0]{0,60}+[>)}]?"
    r"|private (?:to|for) [^:\n\0]{1,60}:)"
    r"|[<{]private[>}]"
)
_SUSPECT = scanner(
    "\\[［【/!／<({", rf"\\[\\\[/<({{!]|{tags.PATTERN}|{commands.PATTERN}|(?P<brackets>{_WRONG_BRACKETS})"
)


def check_lookalikes(text: str, resolver: NameResolver) -> None:
    """Refuse a text with a tag or command that seems meant to hide something, and would not.

    `text` is one passage, or the post around its passages, with the rolls and passages in it blanked out.
    """
    closers = tags.find_closers(text)
    for match in _SUSPECT.finditer(text):
        if match["tag"]:
            tags.SuspectTag(match, closers, resolver).check()
        elif match["command"]:
            commands.check(match, resolver)
        elif match["brackets"]:
            raise Refusal(
                "Private passages take square brackets: [private=Name]…[/private]. As it is, everyone would read this.",
                span=match.span(),
                fixes=[private_from_here(text, *match.span()), as_plain_text(match.start())],
            )
