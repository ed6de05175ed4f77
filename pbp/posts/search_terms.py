"""Words as search compares them, and as its index holds them.

Folding happens here, so both databases agree and neither parses what anybody typed. A term is a checksum of a
word and a scope: the campaign, its GMs, or one member. So a search reads only the parts of the index that are
the reader's, and no erased word lingers there.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from zlib import crc32

from pbp import markup
from pbp.posts.redaction import RedactedPost

# A word is also found by this many of its first letters.
HEAD = 4
HAS_ROLLS = "has:rolls"

# Scripts that set no spaces between words. Each character is a word, so a run of them is a phrase.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
# The vowel signs of Indic scripts belong to their words, though Python does not count them as letters.
_WORD = re.compile(
    rf"[{_UNSPACED}](?<=\w)|(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+|[\u2600-\u27bf\U0001f300-\U0001faff]"
)
_ASCII_WORD = re.compile("[a-z0-9]+")
# Latin, Greek, Cyrillic, Hebrew and Arabic accents, and marks that cannot be seen.
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u200b-\u200f\u2060\ufe0f]")
_UNDECOMPOSED = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "\u0131": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_STROKED = re.compile(f"[{''.join(_UNDECOMPOSED)}]")


def fold(text: str) -> str:
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _STROKED.sub(lambda letter: _UNDECOMPOSED[letter[0]], bare))


def words(text: str) -> list[str]:
    return _ASCII_WORD.findall(text.lower()) if text.isascii() else _WORD.findall(fold(text))


def words_with_spans(text: str) -> list[tuple[str, int, int]]:
    """Each word, with where it starts and ends in the text as it was written."""
    if text.isascii():
        return [(found[0], *found.span()) for found in _ASCII_WORD.finditer(text.lower())]
    pieces = list(map(cache(fold), text))
    origins = [at for at, piece in enumerate(pieces) for _ in piece]
    return [(each[0], origins[each.start()], origins[each.end() - 1] + 1) for each in _WORD.finditer("".join(pieces))]


def text_of(redacted: RedactedPost, spoilers: bool = True) -> str:
    return markup.plain(
        redacted.document, {roll.seq: f"[{roll.label}]" for roll in redacted.rolls if roll.label}, spoilers
    )


def keys_of(redacted: RedactedPost) -> set[str]:
    found = set(words(text_of(redacted)))
    return (
        found | {f"{word[:HEAD]}*" for word in found if len(word) >= HEAD} | ({HAS_ROLLS} if redacted.rolls else set())
    )


def speaker_keys(name: str) -> list[str]:
    return [f"by:{word}" for word in words(name)]


def scene_key(scene_id: str) -> str:
    return f"in:{scene_id}"


def gm_scope(campaign_id: str) -> str:
    return f"gm {campaign_id}"


def terms(scope: str, keys: Iterable[str]) -> list[str]:
    seed = crc32(f"{scope} ".encode())
    return [hex(crc32(key.encode(), seed))[2:] for key in keys]
