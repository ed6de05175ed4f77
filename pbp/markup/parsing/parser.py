"""Reads a post once, when it is written: first its secrets, then the rolls in each of them and around them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from secrets import token_hex

from pbp.errors import Fix, Refusal
from pbp.markup import limits, spans
from pbp.markup.document import Document
from pbp.markup.names import Name, NameResolver, folded, key
from pbp.markup.parsing import passages
from pbp.markup.parsing.edits import inherit
from pbp.markup.parsing.joins import check_joins
from pbp.markup.parsing.lookalikes import check_lookalikes
from pbp.markup.parsing.passages import Region
from pbp.markup.parsing.whispers import read_whisper
from pbp.markup.parts import Address, Audience, Body, Part, Passage, Ref, Token
from pbp.markup.rolls import read_roll, scan_rolls
from pbp.markup.syntax import EXAMPLES, SLOT, unquoted

Placed = tuple[int, int, Part]

_OPENING = re.compile(r"\[ *\w+ *(?P<value>=[^\]]*)?\]")


def parse(
    text: str,
    *,
    author: str,
    cast: Callable[[], Sequence[Name]],
    earlier: Document | None = None,
    clue: Callable[[str], str] | None = None,
) -> Document:
    """Read a post, or refuse it. With `earlier`, its text before an edit, secrets keep their audiences.

    `clue` checks what follows `[clue=` and returns the roll without its target. Only a GM's post has one.
    """
    limits.check_size(text)
    names = NameResolver(author, cast)
    prefix, address = read_whisper(text, names, earlier)
    if address and earlier and text[len(prefix) :] != earlier.body.source:
        address = names.for_new_words(address)
    try:
        regions = passages.find_passages(text, len(prefix))
    except passages.Unopened as unopened:
        raise _misspelt(text, len(prefix), unopened, names) or unopened from None
    reader = _Reader(text, names, clue)
    if earlier:
        reader.inherited = inherit(text, list(_flattened(regions)), earlier.passages, reader.key)
    document = Document(
        reader.body(len(prefix), len(text), regions, address.audience if address else None, 0), prefix, address
    )
    if address and document.empty:
        raise Refusal("Write what you want to whisper after the name.", span=(0, len(text)))
    return document


def _misspelt(text: str, start: int, unopened: Refusal, cast: NameResolver) -> Refusal | None:
    """The mistyped opening tag that a spare closing one was meant for."""
    end, closed = unopened.span or (0, 0)
    places = [(0, start), *((region.start, region.end) for region in passages.find_passages(text[:end], start))]
    try:
        check_lookalikes(_blanked(text[:end], 0, places), cast)
    except Refusal as refusal:
        if refusal.span and (tag := _OPENING.fullmatch(text, *refusal.span)):
            kind = "".join(filter(str.isalpha, text[end:closed])).lower()
            meant = f"[{kind}{tag['value'] or ''}]"
            fixes = [Fix(f"Write {meant}", *refusal.span, meant)]
            return Refusal(refusal.message, span=refusal.span, fixes=fixes)
    return None


class _Reader:
    def __init__(self, text: str, cast: NameResolver, clue: Callable[[str], str] | None) -> None:
        self.text = text
        self.cast = cast
        self.clue = clue
        self.inherited: dict[int, Passage] = {}
        self.tokens = self.refs = 0

    def key(self, region: Region) -> str:
        """What an edit knows a passage by. A clue stays the same clue when only its target changes."""
        if region.kind in EXAMPLES:
            return f"{region.kind}:{folded(self._about(region))}"
        return key(self.text[slice(*region.names)])

    def _about(self, region: Region) -> str:
        """A passage's language, or the roll that opens it."""
        span, value = (region.start, region.inside), unquoted(self.text[slice(*region.names)])
        private = f"[private]{self.text[region.inside : region.inside_end]}[/private]"
        fixes = [Fix("Make it private to the GMs", region.start, region.end, private)]
        if not 0 < len(value) <= limits.MAX_CONDITION:
            message = f"Write it as {EXAMPLES[region.kind]}, in up to {limits.MAX_CONDITION} characters."
            raise Refusal(message, span=span, fixes=fixes)
        if region.kind == "language":
            return value
        if self.clue is None:
            raise Refusal("Only a GM can write a clue.", span=span, fixes=fixes)
        try:
            return self.clue(value)
        except Refusal as refusal:
            raise Refusal(refusal.message, span=span, fixes=fixes) from None

    def _address(self, region: Region) -> Address:
        if region.kind == "language":
            return self.cast.speakers(self._about(region))
        if region.kind == "clue":
            return Address(self.key(region), (self._about(region),), frozenset(), frozenset([self.cast.author]))
        return self.cast.address(self.text[slice(*region.names)], region.names[0])

    def body(self, start: int, end: int, regions: list[Region], audience: Audience | None, depth: int) -> Body:
        """Read one stretch, blind to what its passages hold, so that a secret never changes the text around it."""
        own = _blanked(self.text[start:end], start, [(region.start, region.end) for region in regions])
        placed: list[Placed] = []
        for match in scan_rolls(own):
            placed.append(read_roll(match, start, audience))
            self.tokens += isinstance(placed[-1][2], Token)
            self.refs += isinstance(placed[-1][2], Ref)
            limits.check_rolls(self.tokens, self.refs)
        own = _blanked(own, start, [(first, last) for first, last, _ in placed])
        depths = spans.check_depth(own, start, depth, [region.start for region in regions])
        self._check_lookalikes(own, start)
        for region, around in zip(regions, depths, strict=True):
            placed.append((region.start, region.end, self._passage(region, audience, around + 1)))
        placed.sort(key=lambda item: item[0])
        edges = [start, *(edge for first, last, _ in placed for edge in (first, last)), end]
        pieces = (self.text[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True))
        body = Body(SLOT.join(pieces), tuple(part for _, _, part in placed))
        if placed:
            check_joins(body, (placed[0][0], placed[-1][1]))
        return body

    def _passage(self, region: Region, audience: Audience | None, depth: int) -> Passage:
        text = self.text
        if depth > limits.MAX_DEPTH:
            raise limits.too_deep((region.start, region.inside))
        earlier = self.inherited.get(region.start)
        address = earlier.address if earlier else self._address(region)
        if earlier and text[region.inside : region.inside_end] != earlier.body.source:
            address = self.cast.for_new_words(address)
        call = earlier.call if earlier else token_hex(8) if region.kind == "clue" else ""
        revealed = bool(earlier and earlier.revealed)
        if not revealed:
            audience = address.audience if audience is None else audience & address.audience
        if region.brackets:
            passages.check_said(text, region, self.cast)
        body = self.body(region.inside, region.inside_end, region.children, audience, depth)
        opening, closing = text[region.start : region.inside], text[region.inside_end : region.end]
        return Passage(region.kind, opening, body, closing, address, revealed, call=call)

    def _check_lookalikes(self, own: str, start: int) -> None:
        try:
            check_lookalikes(own, self.cast)
        except Refusal as refusal:
            raise _unblanked(refusal, own, self.text[start : start + len(own)]).shifted(start) from None


def _flattened(regions: list[Region]) -> Iterator[Region]:
    for region in regions:
        yield region
        yield from _flattened(region.children)


def _blanked(text: str, offset: int, places: list[tuple[int, int]]) -> str:
    """The text with slots over these places, and everything else just where it was."""
    pieces: list[str] = []
    at = 0
    for start, end in places:
        pieces += text[at : start - offset], SLOT * (end - start)
        at = end - offset
    return "".join(pieces) + text[at:]


def _unblanked(refusal: Refusal, blanked: str, text: str) -> Refusal:
    """Put back the rolls and passages that a fix copied from the blanked text."""

    def restored(copy: str, start: int) -> str:
        originals = (text[run.start() : run.end()] for run in re.compile("\0+").finditer(blanked, start))
        return re.sub("\0+", lambda _: next(originals), copy)

    fixes = [replace(fix, text=restored(fix.text, fix.start)) for fix in refusal.fixes]
    return Refusal(refusal.message, span=refusal.span, fixes=fixes)
