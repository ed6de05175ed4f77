"""One small campaign, and short ways to post in it."""

import re

import pytest

from pbp import markup
from pbp.errors import Refusal
from pbp.markup import Name

CAST = (
    Name("Wren Ashdown", "wren", "c-wren"),
    Name("wren", "wren"),
    Name("Tam", "tam", "c-tam"),
    Name("Oriel", "oriel", "c-oriel"),
    Name("Zoë D’Arcy", "zoe", "c-zoe"),
    Name("Ярослав", "yar", "c-yar"),
    Name("Salt and Pepper", "salt", "c-salt"),
    Name("Brack Stone", "brack", "c-stone"),
    Name("Brack Fell", "fell", "c-fell"),
    Name("The Troll", None, "c-troll"),
)


def parse(text, earlier=None, cast=CAST):
    return markup.parse(text, author="me", cast=lambda: cast, earlier=earlier)


def refusal(text):
    with pytest.raises(Refusal) as caught:
        parse(text)
    return caught.value


def seen(document, member="outsider"):
    return document.seen_by(lambda audience: member in audience)


def chip(roll):
    return f"<data>{roll.number if isinstance(roll, markup.Ref) else '?'}</data>"


def html(post):
    """The HTML, without the line ends between tags and the `rel` of links."""
    rendered = markup.render(parse(post) if isinstance(post, str) else post, chip, "Wren")
    return re.sub(r"(?<=>)\n", "", rendered).replace(' rel="nofollow noopener noreferrer ugc"', "")
