"""Reads the formatting that is not Markdown: forum tags, spoilers, out-of-character asides, and code."""

import re
from dataclasses import dataclass, field

from pbp.markup import limits
from pbp.markup.syntax import CODE, ESCAPE, FORMATTING_TAG, scanner, unquoted

_MARK = scanner(
    "\\`[]()|",
    rf"{ESCAPE}|{CODE}|{FORMATTING_TAG}"
    r"|(?P<aside>\[\[ ?ooc\b:? *+)|(?P<aside_end>\]\](?!\]))"
    r"|(?P<parens>\(\((?<![\w)]\(\())|(?P<parens_end>\)\)(?!\)))"
    r"|(?P<bars>\|\|(?<!\|\|\|)(?!\|))",
)
_TAG_SIGNS = ("[/", "((", "[[", "||")
_ARITHMETIC = re.compile(r"[^()]*+(?<![:;=-])\)")
_QUOTE_MARKS = re.compile(r"[ \t>]*+")
_TABLE_ROW = re.compile(r"[ \t>]*+\|(?!\|)")
_LINE_END = re.compile(r"[ \t]*+(?:\n|\Z)")
_CODE_LANGUAGE = re.compile(r"\A[a-z0-9+#-]{0,20}[ \t]*\n")
_KINDS = {"aside": "ooc", "parens": "ooc", "colour": "color"}


@dataclass(slots=True)
class Span:
    """`alone` says that it has its lines to itself, and `quoted` how many `>` stand before it."""

    kind: str
    opening: str
    value: str = ""
    closing: str = ""
    alone: bool = False
    quoted: int = 0
    children: list["str | Span"] = field(default_factory=list)


@dataclass(slots=True)
class _Mark:
    """A piece of code, or a tag that opens or closes something. An opening has the `partner` that closes it."""

    kind: str
    match: re.Match[str]
    partner: "_Mark | None" = None
    closes: bool = False

    @property
    def start(self) -> int:
        return self.match.start("tildes" if self.match["tildes"] else 0)


def read_spans(text: str) -> list[str | Span]:
    """The text as a tree. Whatever has no partner stays text, and crossed tags are untangled."""
    root = Span("", "")
    open_: list[tuple[_Mark | None, Span]] = [(None, root)]
    at = 0
    for mark in _marks(text):
        closed = next((n for n, (closer, _) in enumerate(open_) if closer is mark), 0)
        if (mark.closes and not closed) or (mark.partner and len(open_) > limits.MAX_DEPTH):
            continue
        open_[-1][1].children.append(text[at : mark.start])
        at = mark.match.end()
        if mark.closes:
            crossed = open_[closed + 1 :]
            del open_[closed:]
            for closer, span in crossed:
                open_[-1][1].children.append(again := Span(span.kind, "", span.value, quoted=span.quoted))
                open_.append((closer, again))
        else:
            open_[-1][1].children.append(span := _span(text, mark))
            if mark.partner:
                open_.append((mark.partner, span))
    root.children.append(text[at:])
    return root.children


def placing(text: str, start: int, end: int) -> tuple[bool, int]:
    """Whether this stretch has its lines to itself, and how many `>` stand before it."""
    marks = _QUOTE_MARKS.match(text, text.rfind("\n", 0, start) + 1)
    assert marks
    return marks.end() >= start and bool(_LINE_END.match(text, end)), marks[0].count(">")


def dequoted(text: str, marks: int) -> str:
    """The later lines of something that began in a Markdown quote, without that quote's `>`."""
    return re.sub(rf"\n(?: *+> ?){{1,{min(marks, 2 * limits.MAX_DEPTH)}}}", "\n", text) if marks else text


def code_of(span: Span) -> str:
    source = dequoted(span.opening, span.quoted)
    if not source.startswith("`"):
        return source.partition("\n")[2].rpartition("\n")[0]
    if "\n" in source:
        return _CODE_LANGUAGE.sub("", source.strip("`")).rstrip()
    return source[1:-1] if source[1] != "`" else source.strip("`").removeprefix(" ").removesuffix(" ")


def has_tags(text: str) -> bool:
    """A quick test that is never wrong when it says no."""
    return any(map(text.__contains__, _TAG_SIGNS))


def is_all_ooc(text: str) -> bool:
    if not text.lstrip().startswith(("((", "[")):
        return False
    rest = [node for node in read_spans(text) if isinstance(node, Span) or node.strip()]
    return all(isinstance(node, Span) and node.kind == "ooc" for node in rest)


def check_depth(text: str, offset: int, depth: int, places: list[int]) -> list[int]:
    """Refuse tags that are nested too deep, and say how deep each of `places` is."""
    pairs = []
    for mark in _marks(text) if has_tags(text) else ():
        depth += bool(mark.partner) - mark.closes
        if mark.partner:
            pairs.append((offset + mark.start, offset + mark.partner.match.end()))
            if depth > limits.MAX_DEPTH:
                raise limits.too_deep((offset + mark.start, offset + mark.match.end()))
    return [depth + sum(start < place < end for start, end in pairs) for place in places]


def _span(text: str, mark: _Mark) -> Span:
    match = mark.match
    last = mark.partner.match if mark.partner else match
    alone, quoted = placing(text, mark.start, last.end())
    kind, opening = _KINDS.get(mark.kind, mark.kind), text[mark.start : match.end()]
    return Span(kind, opening, unquoted(match["value"] or ""), last[0], alone, quoted)


def _marks(text: str) -> list[_Mark]:
    """The code, and the tags that have a partner, in order."""
    if not ("`" in text or "~~~" in text or has_tags(text)):
        return []
    marks: list[_Mark] = []
    waiting: dict[str, list[_Mark]] = {}
    for match in _MARK.finditer(text):
        kind, opens, closes = _role(match)
        if kind == "code":
            marks.append(_Mark(kind, match))
        elif closes and waiting.get(kind):
            marks.append(closer := _Mark(kind, match, closes=True))
            waiting[kind].pop().partner = closer
        elif opens:
            marks.append(opener := _Mark(kind, match))
            waiting.setdefault(kind, []).append(opener)
    return [mark for mark in marks if mark.partner or mark.closes or mark.kind == "code"]


def _role(match: re.Match[str]) -> tuple[str, bool, bool]:
    """What a match stands for, whether it can open that, and whether it can close it."""
    text, (start, end), group = match.string, match.span(), match.lastgroup or ""
    if name := match["opens"] or match["closes"]:
        name = _KINDS.get(name.casefold(), name.casefold())
        plain = name in ("b", "i", "u", "s", "ooc", "imported")
        return name, bool(match["opens"]) and not (plain and match["value"] is not None), bool(match["closes"])
    if group in ("code", "fence", "tildes"):
        return "code", False, False
    if group == "bars":
        before, after = text[start - 1 : start].strip(), text[end : end + 1].strip()
        empty_cell = before and _TABLE_ROW.match(text, text.rfind("\n", 0, start) + 1)
        return group, bool(after and not empty_cell), bool(before)
    if group == "parens":
        inner = _ARITHMETIC.match(text, end)
        return group, not inner or text.startswith(")", inner.end()), False
    return group.removesuffix("_end"), group == "aside", group.endswith("_end")
