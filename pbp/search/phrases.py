"""Reading a query as phrases, and finding them in a post's text."""

import re
from dataclasses import dataclass

from markupsafe import Markup

from pbp.errors import Refusal
from pbp.posts import search_terms
from pbp.posts.search_terms import PREFIX_LENGTH, Word

SNIPPET_LENGTH = 200

_PHRASE = re.compile(r'["“”„«「]([^"“”»」]*)["“”»」]|(\S+)')


@dataclass(frozen=True)
class Phrase:
    """Words that must stand together, in this order."""

    words: list[str]
    # It was typed with a `*`, so the last word may go on.
    is_prefix: bool

    @property
    def keys(self) -> list[str]:
        """The keys under which the index holds a post that has this phrase."""
        if self.is_prefix:
            return [*self.words[:-1], search_terms.prefix_key(self.words[-1])]
        return self.words

    @property
    def needle(self) -> str:
        """The text to look for among a post's words, once those are joined by `_spaced`."""
        spaced = _spaced(self.words)
        return spaced.rstrip() if self.is_prefix else spaced


def _spaced(words: list[str]) -> str:
    return f" {' '.join(words)} "


def parse_query(query: str) -> list[Phrase]:
    """Splits a query into phrases. Words in quotes make one phrase, and so do words that punctuation joins."""
    phrases = []
    for quoted, bare in _PHRASE.findall(query):
        text = (quoted or bare).strip()
        words = search_terms.words(text)
        if not words:
            continue
        is_prefix = text.endswith("*") and not text.startswith("*")
        if is_prefix and len(words[-1]) < PREFIX_LENGTH:
            raise Refusal(f"Put at least {PREFIX_LENGTH} letters before a *.", field="q")
        phrases.append(Phrase(words, is_prefix))
    return phrases


def contains_all(text: str, phrases: list[Phrase]) -> bool:
    """Whether a text has every one of the phrases."""
    spaced = _spaced(search_terms.words(text))
    return all(phrase.needle in spaced for phrase in phrases)


def snippet(text: str, phrases: list[Phrase]) -> Markup:
    """Returns the words around the first match as HTML, with every match marked."""
    words = search_terms.words_with_spans(text)
    matches = _match_spans(words, phrases)
    start, end = _snippet_span(len(text), words, matches)
    pieces: list[str] = []
    if start > 0:
        pieces.append("… ")
    copied_to = start
    for match_start, match_end in matches:
        if copied_to <= match_start < end:
            pieces.append(text[copied_to:match_start])
            pieces.append(Markup("<mark>{}</mark>").format(text[match_start : min(match_end, end)]))
            copied_to = match_end
    pieces.append(text[copied_to:end])
    if end < len(text):
        pieces.append(" …")
    return Markup().join(pieces)


def _match_spans(words: list[Word], phrases: list[Phrase]) -> list[tuple[int, int]]:
    """Returns where each match starts and ends in the text, in order."""
    spans = []
    for phrase in phrases:
        for index, word in enumerate(words):
            if not word.folded.startswith(phrase.words[0]):
                continue
            run = words[index : index + len(phrase.words)]
            if _spaced([each.folded for each in run]).startswith(phrase.needle):
                spans.append((word.start, run[-1].end))
    return sorted(spans)


def _snippet_span(length: int, words: list[Word], matches: list[tuple[int, int]]) -> tuple[int, int]:
    """Chooses the stretch of a text to show: whole words, with the first match a third of the way in."""
    start = 0
    if matches and length > SNIPPET_LENGTH:
        first_match_start, _ = matches[0]
        earliest = first_match_start - SNIPPET_LENGTH // 3
        if earliest > 0:
            start = next(word.start for word in words if word.start >= earliest)
    end = start + SNIPPET_LENGTH
    if end < length:
        end = max((word.end for word in words if start < word.end <= end), default=end)
    return start, end
