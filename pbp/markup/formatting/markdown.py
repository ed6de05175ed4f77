"""Markdown, set up so that it never swallows what somebody wrote and never puts a marker in an attribute."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_block
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine
from markdown_it.rules_inline import StateInline

from pbp.markup.limits import MAX_DEPTH
from pbp.markup.pictures import PICTURE
from pbp.markup.syntax import MARKERS

BlockRule = Callable[[StateBlock, int, int, bool], bool]

LINK = re.compile(
    r"!?\[(?P<label>(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+)\]\( *+"
    rf"(?:<(?P<spaced>[^<>\n{MARKERS}]++)>|(?P<url>(?:[^\s(){MARKERS}]++|\([^\s(){MARKERS}]*+\))++))"
    rf"""(?: ++["'“](?P<title>[^\n{MARKERS}]{{0,300}}?)["'”])? *+\)"""
)
_ADDRESS = re.compile(
    rf"<(?P<url>(?:https?://|mailto:)[^\s<>{MARKERS}]++)>|<(?P<mail>[\w.+-]++@[\w-]++(?:\.[\w-]++)++)>"
    rf"|(?P<bare>https?://(?:[^\s<>()\[\]\"“”*{MARKERS}]|\([^\s<>(){MARKERS}]*+\))+(?<![.,;:!?'’_~…]))"
)
_SAFE_URL = re.compile(rf"(?:https?://|mailto:|(?![^/?#]*:))[^\x00-\x1f{MARKERS}]+", re.IGNORECASE)
_STOP = re.compile(r"[\n*_~\[\\<&]|!\[|https?://")
_HEADINGS = {"h1": "h3", "h2": "h4", "h3": "h5", "h4": "h6", "h5": "h6", "h6": "h6"}


def is_safe_url(url: str) -> bool:
    """Whether a link may lead to this address: a web, mail or relative one, with no marker in it."""
    return bool(_SAFE_URL.fullmatch(url))


def render_inline(text: str) -> str:
    """Render the Markdown of a phrase, with no paragraph around it."""
    html: str = _MARKDOWN.renderInline(text)
    return html


def render_blocks(text: str) -> str:
    """Render Markdown paragraphs, lists and tables. Headings are lowered to fit under the page's own."""
    tokens = _MARKDOWN.parse(text)
    for token in tokens:
        if token.tag in _HEADINGS:
            token.tag = _HEADINGS[token.tag]
        elif "style" in token.attrs:
            token.attrs = {"class": str(token.attrs["style"]).replace("text-align:", "align-")}
    html: str = _MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})
    return html


def _link(state: StateInline, silent: bool) -> bool:
    """`[label](url)`, and an image from elsewhere as a link. The parser's own rule is quadratic in the brackets."""
    if picture := PICTURE.match(state.src, state.pos, state.posMax):
        size = {name: picture[name] for name in ("width", "height")}
        state.push("picture", "img", 0).attrs = {"src": picture["url"], "alt": unescapeAll(picture["alt"]), **size}
        state.pos = picture.end()
        return True
    if state.linkLevel or not (match := LINK.match(state.src, state.pos, state.posMax)):
        return False
    url = unescapeAll(match["url"] or match["spaced"])
    if not is_safe_url(url):
        return False
    link = state.push("link_open", "a", 1)
    link.attrs = {"href": url}
    if match["title"]:
        link.attrs["title"] = match["title"]
    if match["label"].strip():
        end = state.posMax
        state.pos, state.posMax = match.span("label")
        state.linkLevel += 1
        state.md.inline.tokenize(state)
        state.linkLevel -= 1
        state.posMax = end
    else:
        state.push("text", "", 0).content = url
    state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _autolink(state: StateInline, silent: bool) -> bool:
    """A web or mail address that stands for itself."""
    if state.linkLevel or not (match := _ADDRESS.match(state.src, state.pos, state.posMax)):
        return False
    shown = match["url"] or match["mail"] or match["bare"]
    state.push("link_open", "a", 1).attrs = {"href": f"mailto:{shown}" if match["mail"] else shown}
    state.push("text", "", 0).content = shown
    state.push("link_close", "a", -1)
    state.pos = match.end()
    return True


def _text(state: StateInline, silent: bool) -> bool:
    """Plain text, up to the next thing that one of our rules could want. The parser's own rule stops far more often."""
    stop = _STOP.search(state.src, state.pos, state.posMax)
    end = stop.start() if stop else state.posMax
    if end == state.pos:
        return False
    state.append_pending(state.src[state.pos : end])
    state.pos = end
    return True


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table ends before a row that does not fit it: the parser would drop spare cells, and pad without limit."""
    if not rules_block.table(state, start, end, True):
        return False
    if silent:
        return True
    width = _count_cells(state, start)
    padding = 0
    for line in range(start + 2, end):
        cells = _count_cells(state, line)
        padding += width - 2 * cells
        if not 0 < cells <= width or padding > 2 * width:
            return rules_block.table(state, start, line, False)
    return rules_block.table(state, start, end, False)


def _count_cells(state: StateBlock, line: int) -> int:
    cells = escapedSplit(getLine(state, line).strip(" \t"))
    if len(cells) <= 1:
        return 0
    outer_bars = (cells[0], cells[-1]).count("")
    return len(cells) - outer_bars


def _blockquote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A quote ends at the first line with no `>`, as in a chat, where that line is the answer to it."""
    if not rules_block.blockquote(state, start, end, True):
        return False
    if silent:
        return True
    last = state.lineMax
    state.lineMax = next((line for line in range(start, end) if not getLine(state, line).startswith(">")), end)
    rules_block.blockquote(state, start, state.lineMax, False)
    state.lineMax = last
    return True


def _depth_limited(rule: BlockRule) -> BlockRule:
    """Leave deep bullets and quote marks as text. At its own limit the parser drops the rest of the post."""
    return lambda state, start, end, silent: state.level < 2 * MAX_DEPTH and rule(state, start, end, silent)


def _make_parser() -> MarkdownIt:
    # Left out: raw HTML, indented code, underlined headings and link definitions, all of which mistake plain prose.
    markdown = MarkdownIt("zero", {"breaks": True, "maxNesting": 10_000})
    markdown.enable(["table", "blockquote", "hr", "list", "heading"])
    markdown.enable(["newline", "escape", "strikethrough", "emphasis", "link", "autolink", "entity"])
    interrupts = ["paragraph", "blockquote"]
    markdown.block.ruler.at("table", _table, {"alt": ["paragraph"]})
    markdown.block.ruler.at("blockquote", _depth_limited(_blockquote), {"alt": [*interrupts, "list"]})
    markdown.block.ruler.at("list", _depth_limited(rules_block.list_block), {"alt": interrupts})
    markdown.inline.ruler.at("text", _text)
    markdown.inline.ruler.at("link", _link)
    markdown.inline.ruler.at("autolink", _autolink)
    return markdown


_MARKDOWN = _make_parser()
