"""Folding of what phones and word processors type into plain lower case."""

import re

# Listed one by one, because Unicode's own folding would make 1d6² a d62.
LOOKALIKES = {
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63",
    "*": "\u00d7\u2217\u2715",
    "/": "\u00f7\u2215",
    "'": "\u2018\u2019\u02bc",
    "≥": "\u2267\u2a7e",
    "≤": "\u2266\u2a7d",
    " ": "\t\n\r\u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200e\u200f\u202f\u205f\u2060"
    "\u3000\ufeff",
}
FULL_WIDTH = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)}
PLAIN = FULL_WIDTH | {ord(other): plain for plain, others in LOOKALIKES.items() for other in others}

UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")


def fold(text: str) -> str:
    """The text in lower case, with look-alike characters replaced by plain ones.

    Each character gives exactly one, so an offset in the result is also an offset in the original.
    """
    if text.isascii() and text.isprintable():
        return text.lower()
    return "".join([character.lower()[0] for character in text.translate(PLAIN)])
