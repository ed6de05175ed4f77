"""The help page, and the manual from docs/, so that a server needs no other site to explain itself."""

import re
from functools import cache

from flask import Blueprint
from flask.typing import ResponseReturnValue
from markdown_it import MarkdownIt

from pbp.config import SHIPPED
from pbp.errors import Missing
from pbp.posts.writing import examples
from pbp.web.gate import public
from pbp.web.pages import page

routes = Blueprint("manual", __name__)


@cache
def _pages() -> dict[str, tuple[str, str]]:
    """Each page's title and HTML, by name."""
    markdown, pages = MarkdownIt("commonmark", {"html": False}).enable("table"), {}
    for path in sorted((SHIPPED / "docs").glob("*.md")):
        title, _, text = path.read_text(encoding="utf-8").partition("\n")
        tokens = markdown.parse(text)
        for number, token in enumerate(tokens):
            if token.type == "heading_open":
                token.attrSet("id", re.sub(r"[^\w -]", "", tokens[number + 1].content.lower()).replace(" ", "-"))
            elif token.type == "table_open":
                # A table that scrolls must be reachable by keyboard.
                token.attrSet("tabindex", "0")
        pages[path.stem] = (title.removeprefix("# "), markdown.renderer.render(tokens, markdown.options, {}))
    return pages


@routes.get("/help")
@public
def index() -> ResponseReturnValue:
    titles = {name: title for name, (title, _) in _pages().items()}
    return page("help/index.html", sections=examples.sections(), docs=titles)


@routes.get("/help/<id:name>.md")
@public
def doc(name: str) -> ResponseReturnValue:
    if name not in _pages():
        raise Missing
    heading, html = _pages()[name]
    return page("help/doc.html", heading=heading, html=html)
