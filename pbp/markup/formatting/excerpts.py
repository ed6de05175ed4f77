"""What may be repeated of a post: an excerpt, a quotation, or its bare words."""

import re
from collections.abc import Mapping, Sequence
from html import unescape

from pbp.markup.document import Document
from pbp.markup.formatting.markdown import LINK
from pbp.markup.parts import Body, Part, Passage, Ref
from pbp.markup.pictures import PICTURE
from pbp.markup.rewriting import rewrite, without_passages
from pbp.markup.rolls import scan_rolls, start_of
from pbp.markup.spans import Span, code_of, has_tags, read_spans
from pbp.markup.syntax import COMMAND, MARKER, PIECE, PIECE_END, PIECE_MARKER, SLOT

_LINE_MARKS = re.compile(
    r"^(?:[ \t]*+(?:>|(?:[-+*]|\d{1,9}[.)]|#{1,6})[ \t]))++|^[-*_=|: \t]{3,}+$|^[ \t]*+\|(?P<cells>.*)", re.MULTILINE
)
_EMPHASIS = re.compile(r"(?=[*~_])(?<!\\)(\*{1,3}|~~|(?<!\w)_{1,3})(?=[^\s*_])(.{1,300}?)(?<![\s\\])\1(?!(?<=_)\w)")
_ESCAPED = re.compile(r"\\([!-/:-@\[-`{-~])|&#?\w{1,30};")
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_GAP = re.compile(r"(?: ?\0)+(?=[.,;:!?])")


def excerpt(document: Document, length: int = 80) -> str:
    """The opening words on one line. They are the same for every reader, so no secret or spoiler is among them."""
    # Markup is seldom half of a text, and the rest of a long post is not worth reading.
    reach = 2 * length + 40
    text = _without_command(without_passages(document.body).text).lstrip()
    if has_tags(text) or any(sign in text[:reach] for sign in ("`", "~~~", "[")):
        text = LINK.sub(lambda link: link["label"], _words(read_spans(text))).lstrip()
    head = text[:reach]
    words = _strip_markdown(head)
    if len(words) <= length and not text[len(head) :].strip():
        return words
    cut = words[:length]
    ends_near_a_space = " " in cut[length // 2 :]
    cut = cut.rpartition(" ")[0] if ends_near_a_space else cut[: length - 1]
    return cut.rstrip(",;:") + "…"


def plain_text(document: Document, labels: Mapping[int, str], spoilers: bool = True) -> str:
    """Everything in `document` as one line of words, so filter it first. A roll stands as its entry in `labels`."""
    pieces: list[str] = []

    def part_words(part: Part) -> str:
        if isinstance(part, Passage):
            return body_words(part.body)
        if isinstance(part, Ref):
            return _escaped(labels.get(part.number, ""))
        return ""

    def marker_for(part: Part) -> str:
        pieces.append(part_words(part))
        return f"{PIECE}{len(pieces) - 1}{PIECE_END}"

    def body_words(body: Body) -> str:
        text = _without_command(body.text) if body is document.body else body.text
        # Each part is read apart from the text around it, whose spoilers it cannot close.
        parts = iter(body.parts)
        text = re.sub(SLOT, lambda _: marker_for(next(parts)), MARKER.sub("", text))
        if has_tags(text) or any(sign in text for sign in ("`", "~~~", "[")):
            text = _words(read_spans(text), None if spoilers else "(spoiler)")
            text = LINK.sub(lambda link: link["label"], text)
        return PIECE_MARKER.sub(lambda marker: f"{SLOT}{pieces[int(marker[1])]}{SLOT}", text)

    return _strip_markdown(body_words(document.body))


def _escaped(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", text)


def _strip_markdown(text: str) -> str:
    # Looking for a sign first is many times as quick as a scan that finds nothing.
    if "\n" in text or not text[:1].isalpha():
        text = _LINE_MARKS.sub(lambda line: (line["cells"] or "").replace("|", " "), text)
    words = " ".join(text.split())
    for _ in range(3):
        found = 0
        if "*" in words or "_" in words or "~" in words:
            words, found = _EMPHASIS.subn(lambda match: match[2], words)
        if not found:
            break
    if "\\" in words or "&" in words:
        words = _ESCAPED.sub(lambda match: match[1] or unescape(match[0]), words)
    if SLOT in words:
        words = _GAP.sub("", words).replace(SLOT, " ")
    return " ".join(words.split())


def quote(document: Document) -> str:
    """What everyone who reads the post can read, as a Markdown quote that rolls nothing."""
    text = _without_command(_public_source(document.body)).strip()
    if not text:
        return ""
    # A picture stays with the post that holds it, so that hiding or erasing that post takes it away.
    text = PICTURE.sub(lambda picture: f"(picture: {picture['alt']})", text)
    text = "\n".join(f"> {line}".rstrip() for line in text.split("\n"))
    # Code in a revealed passage can pair up differently once it has joined the text around it.
    while new := [match for match in scan_rolls(text) if not re.fullmatch(r"\[\[#\d{1,10}\]\]", match[0])]:
        for match in reversed(new):
            text = f"{text[: start_of(match)]}\\{text[start_of(match) :]}"
    return text


def _public_source(body: Body) -> str:
    def shown(part: Part) -> Sequence[Part]:
        return [part] if isinstance(part, Ref) or (isinstance(part, Passage) and part.revealed) else []

    body = rewrite(body, shown)
    parts = iter(_public_source(part.body).strip() if isinstance(part, Passage) else part.source for part in body.parts)
    return re.sub(SLOT, lambda _: next(parts), body.text)


def _without_command(text: str) -> str:
    command = COMMAND.match(text)
    return text[command.end() :] if command else text


def _words(nodes: list[str | Span], spoiler: str | None = SLOT) -> str:
    """The words of some spans, with `spoiler` in place of each spoiler. With None, spoilers are read too."""
    return "".join([node if isinstance(node, str) else _span_words(node, spoiler) for node in nodes])


def _span_words(span: Span, spoiler: str | None) -> str:
    if span.kind in ("spoiler", "bars") and spoiler:
        return spoiler
    if span.kind == "code":
        return _escaped(code_of(span))
    words = _words(span.children, spoiler)
    return f"{SLOT}{words}{SLOT}" if span.kind in ("spoiler", "bars", "quote", "ooc") else words
