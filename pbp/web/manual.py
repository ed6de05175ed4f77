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


def _anchor(heading: str) -> str:
    """A heading's id, as the links between the manual's pages spell it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@cache
def _pages() -> dict[str, tuple[str, str]]:
    """Each page's title and HTML, by name."""
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    pages = {}
    for path in sorted((SHIPPED / "docs").glob("*.md")):
        title, _, text = path.read_text(encoding="utf-8").partition("\n")
        tokens = markdown.parse(text)
        for index, token in enumerate(tokens):
            if token.type == "heading_open":
                token.attrSet("id", _anchor(tokens[index + 1].content))
            elif token.type == "table_open":
                # A table that scrolls must be reachable by keyboard.
                token.attrSet("tabindex", "0")
        pages[path.stem] = (title.removeprefix("# "), markdown.renderer.render(tokens, markdown.options, {}))
    return pages


@routes.get("/help")
@public
def index() -> ResponseReturnValue:
    """Shows how to roll and write, by example, and lists the manual's pages."""
    titles = {name: title for name, (title, _) in _pages().items()}
    return page("help/index.html", sections=examples.sections(), docs=titles)


@routes.get("/help/<id:name>.md")
@public
def doc(name: str) -> ResponseReturnValue:
    """Shows one page of the manual."""
    if name not in _pages():
        raise Missing
    heading, html = _pages()[name]
    return page("help/doc.html", heading=heading, html=html)
