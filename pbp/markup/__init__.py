"""The post language: what people type, who may read each part of it, and how it is shown.

`parse` finds the secrets and the rolls, once. Everything else in a post is formatting, which is read only
after `Document.seen_by` has taken out what the reader may not see.

- `parsing/` turns typed text into a `Document`, whose pieces are in `parts` and whose stored JSON is in `storage`.
- `formatting/` turns a filtered `Document` into HTML, an excerpt or plain words.
- The other modules are what those two share.
"""

from pbp.markup.document import Document
from pbp.markup.formatting.excerpts import excerpt, plain, quote
from pbp.markup.formatting.renderer import render
from pbp.markup.hints import Hint
from pbp.markup.limits import MAX_LENGTH, MAX_ROLLS
from pbp.markup.names import Name
from pbp.markup.parsing.hidden_passages import check_kept, keep_unseen, only_unseen
from pbp.markup.parsing.parser import parse
from pbp.markup.parts import Address, Audience, Passage, Ref, Token, Trace
from pbp.markup.pictures import Picture
from pbp.markup.syntax import TAGS

__all__ = [
    "MAX_LENGTH",
    "MAX_ROLLS",
    "TAGS",
    "Address",
    "Audience",
    "Document",
    "Hint",
    "Name",
    "Passage",
    "Picture",
    "Ref",
    "Token",
    "Trace",
    "check_kept",
    "excerpt",
    "keep_unseen",
    "only_unseen",
    "parse",
    "plain",
    "quote",
    "render",
]
