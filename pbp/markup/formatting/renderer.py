"""Renders a post as HTML: laid out, sanitised, and only then given its chips, which show its rolls."""

from collections.abc import Callable
from functools import lru_cache
from html import escape

import nh3

from pbp.markup.document import Document
from pbp.markup.formatting.colours import PALETTE
from pbp.markup.formatting.layout import Box, Outline, lay_out
from pbp.markup.parts import Body, Passage, Ref, Token, Trace
from pbp.markup.syntax import BOX, CHIP, MARKER, SLOT, SPEAKER

_BOXES = {"private", "private-label", "note", "passed", "revealed", "ooc", "quote-source"}
_ALIGNED = {"align-left", "align-center", "align-right"}
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "h3", "h4", "h5", "h6", "blockquote", "pre", "ul", "ol", "li", "div", "details", "summary"),
        *("table", "thead", "tbody", "tr", "th", "td"),
        *("a", "em", "strong", "s", "u", "q", "code", "span", "label", "input", "img"),
    },
    attributes={"*": set(), "a": {"href", "title"}, "ol": {"start"}, "img": {"src", "alt", "width", "height"}},
    allowed_classes={
        "div": _BOXES | {"emote"},
        "span": _BOXES | {"spoiler", "spoiler-text", "imported", "unverified", *(f"color-{name}" for name in PALETTE)},
        "details": {"spoiler"},
        "th": _ALIGNED,
        "td": _ALIGNED,
    },
    set_tag_attribute_values={"input": {"type": "checkbox"}, "img": {"loading": "lazy"}},
    url_schemes={"http", "https", "mailto"},
    link_rel="nofollow noopener noreferrer ugc",
)


def render(document: Document, chip: Callable[[Token | Ref], str], speaker: str = "") -> str:
    """HTML for everything in `document`, so filter it first. `chip` gives the trusted HTML for a roll."""
    runs: list[list[Token | Ref]] = []
    first, *rest = _sanitised(_outline(document.body, runs))
    first = first.replace(SPEAKER, f'<span class="emote-speaker">{escape(speaker)}</span>')
    return first + "".join([" ".join(map(chip, run)) + after for run, after in zip(runs, rest, strict=True)])


@lru_cache(maxsize=256)
def _sanitised(outline: Outline) -> tuple[str, ...]:
    """The safe HTML of an outline, split where its rolls go."""
    return tuple(_CLEANER.clean(lay_out(outline)).split(CHIP))


def _outline(body: Body, runs: list[list[Token | Ref]]) -> Outline:
    """The outline of a body. Each run of rolls in it is appended to `runs`.

    Rolls that stand side by side share one marker, so a token has the same outline as the rolls that it makes.
    """
    text = body.text if body.text.isascii() else MARKER.sub("\ufffd", body.text)
    pieces = text.split(SLOT)
    out: list[str] = []
    boxes: list[Box] = []
    after_roll = False
    for part, before in zip(body.parts, pieces, strict=False):
        if isinstance(part, Passage):
            out += before, BOX
            classes = "private note" if part.kind == "note" else "private"
            if part.revealed:
                classes += " revealed"
            boxes.append(Box(classes, _label(part), _outline(part.body, runs)))
        elif isinstance(part, Trace):
            out += before, BOX
            boxes.append(Box("private note passed", part.words[0].upper() + part.words[1:], None))
        elif after_roll and before == " ":
            runs[-1].append(part)
        else:
            out += before, CHIP
            runs.append([part])
        after_roll = isinstance(part, Token | Ref)
    return Outline("".join(out) + pieces[-1], tuple(boxes))


def _label(passage: Passage) -> str:
    if passage.kind == "language":
        return f"In {passage.names[0]}" + (", revealed" if passage.revealed else ": only its speakers and the GMs")
    if passage.kind == "clue":
        return f"A clue for {passage.value}" + (", revealed" if passage.revealed else ": only who passes and the GMs")
    readers = f"{', '.join(passage.names)} and the GMs" if passage.names else "the GMs"
    if passage.revealed:
        return f"Revealed (was for {readers})"
    return f"Note: only {readers}" if passage.kind == "note" else f"Only {readers}"
