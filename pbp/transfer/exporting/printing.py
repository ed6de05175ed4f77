"""A post's HTML for a file that leaves the server: nothing in it is folded away, or points back here."""

import re
from base64 import b64encode
from html import escape
from html.parser import HTMLParser

from pbp.transfer.exporting import gaps
from pbp.transfer.exporting.gallery import ADDRESS, Gallery

DICE = {"roll", "citation", "leftovers", "imported"}
VOID = {"br", "hr", "img", "input"}

_LOCAL_LINK = re.compile(r'(<a [^>]*?)href="(?!https?:|mailto:)[^"]*"')
_SPECIAL = re.compile(r'<img|<input|<details|class="ooc"')
_ANY_DICE = re.compile(rf'class="(?:{"|".join(DICE)})\b')
_HOLLOW = re.compile(r"<(p|li|ul|ol|blockquote|em|strong)>(?:[\s.,;:]|<br>)*</\1>")
_SUBSTANCE = re.compile(r"(?:\A|>)\s*[^<\s]|<img|<hr")


def data_uri(webp: bytes | None) -> str | None:
    return None if webp is None else f"data:image/webp;base64,{b64encode(webp).decode()}"


def for_print(html: str, gallery: Gallery, *, ooc: bool, dice: bool) -> str:
    """Empty when nothing is left of it."""
    html = _LOCAL_LINK.sub(r"\1", html) if "<a " in html else html
    if _SPECIAL.search(html) or (not dice and _ANY_DICE.search(html)):
        printer = _Printer(gallery, (set() if ooc else {"ooc"}) | (set() if dice else DICE))
        printer.feed(html)
        printer.close()
        html = gaps.close("".join(printer.out))
        html = _HOLLOW.sub("", _HOLLOW.sub("", html))
    return html if _SUBSTANCE.search(html) else ""


class _Printer(HTMLParser):
    """Reads only our own sanitised HTML, in which every tag is closed."""

    def __init__(self, gallery: Gallery, unwanted: set[str]) -> None:
        super().__init__()
        self.gallery, self.unwanted = gallery, unwanted
        self.out: list[str] = []
        self.skipping = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if self.skipping or self.unwanted & set(given.get("class", "").split()):
            self.out += [] if self.skipping else [gaps.GAP]
            self.skipping += tag not in VOID
        elif tag == "img":
            address, alt = ADDRESS.match(given.get("src", "")), escape(given.get("alt", ""))
            source = address and data_uri(self.gallery.webp(address[1], address[2]))
            self.out.append(f'<img src="{source}" alt="{alt}">' if source else f"[{alt}]")
        else:
            unfolded = {"input": " checked>", "details": " open>"}.get(tag, ">")
            self.out.append((self.get_starttag_text() or "").removesuffix(">") + unfolded)

    def handle_endtag(self, tag: str) -> None:
        if self.skipping:
            self.skipping -= 1
        else:
            self.out.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if not self.skipping:
            self.out.append(escape(data, quote=False))
