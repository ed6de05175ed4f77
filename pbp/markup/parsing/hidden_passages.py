"""Keeps the passages that a GM hid in somebody's text, when that person edits or deletes it without knowing."""

from collections.abc import Iterator
from dataclasses import replace

from pbp.errors import Refusal
from pbp.markup import limits
from pbp.markup.document import Document
from pbp.markup.parts import Audience, Body, Passage
from pbp.markup.syntax import SLOT

# A passage goes back after the characters that it followed, if so many of them still stand just once in the text.
_ANCHOR_LENGTHS = (40, 12)


def keep_hidden_passages(edited: Document, earlier: Document, editor: str) -> Document:
    """The edited text, with the earlier one's passages that its editor cannot read.

    The editor reads the same whether or not there were any.
    """
    # Taking a last passage out trims the text, so every text is trimmed.
    body = replace(edited.body, text=edited.body.text.rstrip())
    for before, passage in _hidden_from(earlier.body, editor, None):
        body = _after_its_words(body, before, passage, editor) or _at_the_end(body, passage)
    return replace(edited, body=body)


def check_size_with_hidden(kept: Document) -> None:
    """Refuse an edited text that is past the limits once its hidden passages are back in it."""
    try:
        limits.check_size(kept.source)
        limits.check_passages(len(kept.passages))
    except Refusal:
        # Its own message would count what is hidden.
        raise Refusal("That is too long to save. Cut some of it.", field="text") from None


def only_hidden_passages(document: Document, member: str) -> Document:
    """A text made of the passages that a member cannot read."""
    passages = tuple(passage for _, passage in _hidden_from(document.body, member, None))
    return Document(Body("\n\n".join(SLOT for _ in passages), passages))


def _hidden_from(body: Body, member: str, around: Audience | None) -> Iterator[tuple[str, Passage]]:
    """Each passage that the member cannot read, with the text before it."""
    for before, part in zip(body.text.split(SLOT), body.parts, strict=False):
        if not isinstance(part, Passage):
            continue
        readers = part.readers_within(around)
        if readers is None or member in readers:
            # These leave the passage that held them, so they have no words to go after.
            yield from (("", inner) for _, inner in _hidden_from(part.body, member, readers))
        else:
            yield before, replace(part, address=replace(part.address, audience=readers))


def _after_its_words(body: Body, before: str, passage: Passage, editor: str) -> Body | None:
    """The body with the passage put back after the words `before`, or None if that cannot be done unnoticed."""
    words = before.rstrip()
    gap = before[len(words) :]
    for length in _ANCHOR_LENGTHS:
        anchor = words[-length:]
        if not anchor or body.text.count(anchor) != 1:
            continue
        head, _, tail = body.text.partition(anchor)
        count = head.count(SLOT)
        placed = Body(f"{head}{anchor}{gap}{SLOT}{tail}", (*body.parts[:count], passage, *body.parts[count:]))
        if _as_read_by(placed, editor) == _as_read_by(body, editor):
            return placed
    return None


def _at_the_end(body: Body, passage: Passage) -> Body:
    return Body(f"{body.text}\n\n{SLOT}", (*body.parts, passage))


def _as_read_by(body: Body, member: str) -> str:
    return Document(body).seen_by(lambda audience: member in audience).source
