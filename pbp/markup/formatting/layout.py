"""Turns a post's text into HTML, with a marker where each roll goes. Every passage is laid out apart from the rest."""

import re
from html import escape
from typing import NamedTuple

from pbp.markup.formatting import prose
from pbp.markup.formatting.colours import palette_colour
from pbp.markup.nesting import BLOCK, settle
from pbp.markup.spans import Span, code_of, dequoted, placing, read_spans
from pbp.markup.syntax import BOX, CHIP, COMMAND, HELD, MARKER, PIECE, PIECE_END, SPEAKER

_CHIP_IN_LINK = re.compile(rf"<a (?:[^<{CHIP}]++|<(?!/a>))*+{CHIP}")
_STYLES = {"b": "strong", "i": "em", "u": "u", "s": "s"}


class Box(NamedTuple):
    """A passage. A note that the reader may not read has no `content`."""

    classes: str
    label: str
    content: "Shape | None"


class Shape(NamedTuple):
    """All that the HTML depends on: the text, with a CHIP for each run of rolls and a BOX for each of `boxes`."""

    text: str
    boxes: tuple[Box, ...]


def lay_out(shape: Shape) -> str:
    text, wrapper = shape.text, ""
    if command := COMMAND.match(text):
        wrapper = "emote" if command["me"] else "ooc"
        text = (SPEAKER if command["me"] else "") + text[command.end() :]
    layout = _Layout()
    html = layout.shape(Shape(text, shape.boxes), alone=True, quoted=0)
    if layout.tangled or _CHIP_IN_LINK.search(html):
        html = settle(html)
    return f'<div class="{wrapper}">{html}</div>' if wrapper else html


class _Layout:
    def __init__(self) -> None:
        self.pieces: list[str] = []
        self.tangled = False

    def shape(self, shape: Shape, alone: bool, quoted: int) -> str:
        text = shape.text
        if shape.boxes:
            boxes = iter(shape.boxes)
            text = re.sub(BOX, lambda at: self._held(self._box(next(boxes), at, quoted)), text)
        return self._nodes(read_spans(text), alone, quoted)

    def _held(self, html: str) -> str:
        """A marker that carries finished HTML through Markdown."""
        self.pieces.append(html)
        return f"{PIECE}{len(self.pieces) - 1}{PIECE_END}"

    def _filled(self, html: str) -> str:
        return HELD.sub(lambda marker: self.pieces[int(marker[1])], html) if self.pieces else html

    def _nodes(self, nodes: list[str | Span], alone: bool, quoted: int) -> str:
        text = "".join([node if isinstance(node, str) else self._held(self._span(node, quoted)) for node in nodes])
        text = dequoted(text, quoted)
        if alone:
            return self._filled(prose.blocks(text))
        if "\n" not in text:
            return self._filled(prose.inline(text))
        html = prose.blocks(text)
        if html.startswith("<p>") and not BLOCK.search(html, 3):
            html = " " * text[0].isspace() + html[3 : -len("</p>\n")] + " " * text[-1].isspace()
        return self._filled(html)

    def _box(self, box: Box, at: re.Match[str], quoted: int) -> str:
        self.tangled = True
        alone, marks = placing(at.string, *at.span())
        html = self.shape(box.content, alone, max(quoted, marks)) if box.content else ""
        tag = "div" if alone or BLOCK.search(html) else "span"
        label = f'<{tag} class="private-label">{escape(MARKER.sub("", box.label))}</{tag}>'
        return (
            f'<{tag} class="{box.classes}">{label}{_as_blocks(html) if tag == "div" else html and " " + html}</{tag}>'
        )

    def _span(self, span: Span, quoted: int) -> str:
        quoted = max(quoted, span.quoted)
        if span.kind == "code":
            return self._code(span)
        self.tangled = True
        if not span.opening and not any(span.children):
            return ""
        alone = span.alone and span.kind in ("spoiler", "quote", "ooc")
        if span.kind == "url" and not span.value and len(span.children) == 1 and (url := _url(str(span.children[0]))):
            return f'<a href="{escape(url)}">{escape(str(span.children[0]))}</a>'
        html = self._nodes(span.children, alone, quoted)
        if tag := _STYLES.get(span.kind):
            return f"<{tag}>{html}</{tag}>"
        if span.kind == "imported":
            return f'<span class="imported">{html} <span class="unverified">imported, not verified</span></span>'
        if span.kind == "url" and span.opening and (url := _url(span.value)):
            return f'<a href="{escape(url)}">{html or escape(url)}</a>'
        if span.kind == "color" and not MARKER.search(span.value):
            colour = palette_colour(span.value)
            return f'<span class="color-{colour}">{html}</span>' if colour else html
        if span.kind in ("spoiler", "bars", "quote", "ooc"):
            # The second half of a crossed tag must not show the rolls in its title again.
            title = self._filled(escape(span.value)) if span.opening else ""
            return _framed(span.kind, title, html, alone or bool(BLOCK.search(html) or BLOCK.search(title)))
        return self._filled(escape(span.opening)) + html + escape(span.closing)

    def _code(self, span: Span) -> str:
        html = f"<code>{self._filled(escape(code_of(span)))}</code>"
        if "\n" not in span.opening:
            return html
        self.tangled = True
        return f"<pre>{html}</pre>"


def _framed(kind: str, title: str, html: str, block: bool) -> str:
    if kind == "ooc":
        return f'<div class="ooc">{_as_blocks(html)}</div>' if block else f'<span class="ooc">{html}</span>'
    if kind == "quote" and block:
        source = f'<div class="quote-source">{title}</div>' if title else ""
        return f"<blockquote>{source}{_as_blocks(html)}</blockquote>"
    if kind == "quote":
        return (f'<span class="quote-source">{title}:</span> ' if title else "") + f"<q>{html}</q>"
    title = title or "Spoiler"
    if block:
        return f'<details class="spoiler"><summary>{title}</summary>{_as_blocks(html)}</details>'
    # <details> cannot stand in a sentence, and a checkbox is the other thing that opens without a script.
    return f'<span class="spoiler"><label><input>{title}</label><span class="spoiler-text">{html}</span></span>'


def _as_blocks(html: str) -> str:
    """Loose text gets a paragraph, which `settle` drops again if there is none."""
    return f"<p>{html}</p>"


def _url(value: str) -> str | None:
    url = value.strip()
    if re.match(r"[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}(?:/|\Z)", url):
        url = f"https://{url}"
    return url if prose.is_safe_url(url) and re.match(r"https?:|mailto:|[/#.]", url, re.IGNORECASE) else None
