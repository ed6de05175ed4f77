"""Search. The index proposes posts, newest first, and only what the one filter shows of each can make it a hit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cache
from typing import Any

from markupsafe import Markup
from sqlalchemy import BigInteger, Boolean, Select, and_, bindparam, case, cast, or_, select
from sqlalchemy.dialects.postgresql import TSQUERY

from pbp import access, markup, text
from pbp.access import Reader, visible
from pbp.db.engine import on_sqlite
from pbp.db.session import AnyRow, fetch
from pbp.errors import Refusal
from pbp.models import Post, Revision, Scene, SearchEntry, db
from pbp.models.search import SEARCH_INDEX
from pbp.posts import search_terms
from pbp.posts.redaction import RedactedPost, redact_for, rolls_of_posts

PAGE = 20
LONGEST = 200
# A phrase of common words has many candidates. After this many, the reader is offered the rest.
MAX_READ = 1000
# A long post counts again for each so many characters.
LONG = 500
# PostgreSQL's index has no order, so a common word is found sooner by reading this many of the newest entries.
NEWEST = 2000
END = 2**62
SNIPPET = 200

_PHRASE = re.compile(r'["“”„«「]([^"“”»」]*)["“”»」]|(\S+)')


@dataclass(frozen=True)
class Phrase:
    words: list[str]
    # The last word may go on.
    open: bool

    @property
    def keys(self) -> list[str]:
        return [*self.words[:-1], f"{self.words[-1][: search_terms.HEAD]}*"] if self.open else self.words

    @property
    def needle(self) -> str:
        return f" {' '.join(self.words)}{'' if self.open else ' '}"


@dataclass
class SearchHit:
    id: str
    scene_id: str
    scene: str
    speaker: str
    created_at: datetime
    withdrawn: bool
    snippet: Markup


@dataclass
class SearchResults:
    hits: list[SearchHit] = field(default_factory=list)
    # The post to go on from, when there may be more.
    before: str | None = None


def search_posts(
    reader: Reader, q: str = "", speaker: str = "", scene: str = "", rolls: bool = False, before: str = ""
) -> SearchResults:
    phrases = _phrases(text.prose(q, "q", LONGEST))
    names = search_terms.speaker_keys(text.prose(speaker, "speaker", LONGEST))
    keys = [key for phrase in phrases for key in phrase.keys] + names + [search_terms.HAS_ROLLS] * rolls
    if scene:
        keys.append(search_terms.scene_key(access.scene_in(reader, scene).id))
    results = SearchResults()
    if not keys or (q.strip() and not phrases) or (speaker.strip() and not names):
        return results
    end = END
    if before:
        end = db.session.scalar(select(SearchEntry.id).filter_by(post_id=access.post_in(reader, before).id)) or 0
    read = 0
    for row, redacted in _proposed(reader, _match(reader, keys), end):
        fits = (redacted.rolls or not rolls) and scene in ("", row.scene_id)
        if fits and set(names) <= set(search_terms.speaker_keys(row.speaker)) and _says(redacted, phrases):
            if len(results.hits) == PAGE:
                return replace(results, before=results.hits[-1].id)
            results.hits.append(_hit(row, redacted, phrases))
        read += 1 + len(redacted.document.source) // LONG
        if read >= MAX_READ:
            return replace(results, before=row.id)
    return results


def _proposed(reader: Reader, match: str, end: int) -> Iterator[tuple[AnyRow, RedactedPost]]:
    limit = PAGE + 1
    while rows := _candidates(reader, match, end, limit):
        dice = rolls_of_posts(reader, [row.id for row in rows])
        for row in rows:
            yield row, redact_for(reader, markup.Document.from_json(row.document), dice[row.id])
        if len(rows) < limit:
            return
        end, limit = rows[-1].entry, 100


def _phrases(q: str) -> list[Phrase]:
    """Words in quotes must stand together, and so must those that punctuation joins."""
    found = []
    for typed in (quoted or bare for quoted, bare in _PHRASE.findall(q)):
        if words := search_terms.words(typed):
            found.append(Phrase(words, typed.rstrip().endswith("*") and not typed.lstrip().startswith("*")))
            if found[-1].open and len(words[-1]) < search_terms.HEAD:
                raise Refusal(f"Put at least {search_terms.HEAD} letters before a *.", field="q")
    return found


def _match(reader: Reader, keys: list[str]) -> str:
    """Made of checksums alone, so nothing typed can be an operator."""
    campaign, keys = reader.campaign.id, sorted(set(keys))
    own = search_terms.gm_scope(campaign) if reader.is_gm else reader.member.id
    shape, joint = ('("{}" OR "{}")', " AND ") if on_sqlite() else ("({} | {})", " & ")
    return joint.join(map(shape.format, search_terms.terms(campaign, keys), search_terms.terms(own, keys)))


@cache
def _statement(way: str) -> Select[*tuple[Any, ...]]:
    gm, end = bindparam("gm", type_=Boolean), bindparam("end", type_=BigInteger)
    entries: Any = SearchEntry.__table__
    if way == "sqlite":
        order = SEARCH_INDEX.c.rowid
        source = SEARCH_INDEX.join(entries, entries.c.id == order)
        found = and_(SEARCH_INDEX.c.search_index.op("MATCH")(bindparam("match")), order < end)
    else:
        query = cast(bindparam("match"), TSQUERY)
        earlier = select(entries).where(entries.c.id < end)
        if way == "newest":
            earlier = earlier.where(entries.c.campaign_id == bindparam("campaign")).order_by(entries.c.id.desc())
            entries = earlier.limit(NEWEST).subquery()
            found = entries.c.terms.op("@@")(query)
        else:
            # Kept apart from the limit, which would tempt the planner to read every entry for a rare word.
            matches = earlier.with_only_columns(entries.c.id, entries.c.post_id).where(entries.c.terms.op("@@")(query))
            entries = matches.cte("matches").prefix_with("MATERIALIZED")
            entries = select(entries).order_by(entries.c.id.desc()).offset(0).subquery()
            found = entries.c.id < end
        source, order = entries, entries.c.id
    shown = case((or_(gm, Post.member_id == bindparam("member")), Post.latest_id), else_=Post.approved_id)
    return (
        select(Post.id, Post.scene_id, Scene.title, Post.speaker, Post.created_at, Post.withdrawn)
        .add_columns(Revision.document, order.label("entry"))
        .select_from(source)
        .join(Post, Post.id == entries.c.post_id)
        .join(Scene, Scene.id == Post.scene_id)
        .join(Revision, Revision.id == shown)
        .where(found, Post.campaign_id == bindparam("campaign"), visible(Post))
        .where(Post.hidden_reason.is_(None), or_(gm, ~Post.withdrawn))
        .order_by(order.desc())
        .limit(bindparam("limit"))
    )


def _candidates(reader: Reader, match: str, end: int, limit: int) -> Sequence[AnyRow]:
    for way in ("sqlite",) if on_sqlite() else ("newest", "index"):
        rows = fetch(_statement(way), reader.bound(match=match, end=end, limit=limit))
        if len(rows) == limit:
            break
    return rows


def _says(redacted: RedactedPost, phrases: list[Phrase]) -> bool:
    said = f" {' '.join(search_terms.words(search_terms.text_of(redacted)))} " if phrases else ""
    return all(phrase.needle in said for phrase in phrases)


def _hit(row: AnyRow, redacted: RedactedPost, phrases: list[Phrase]) -> SearchHit:
    snippet = _snippet(search_terms.text_of(redacted, spoilers=False), phrases)
    return SearchHit(row.id, row.scene_id, row.title, row.speaker, row.created_at, row.withdrawn, snippet)


def _snippet(said: str, phrases: list[Phrase]) -> Markup:
    """The words around the first match, with every match marked."""
    words = search_terms.words_with_spans(said)
    marks = sorted(
        (words[at][1], words[at + len(phrase.words) - 1][2])
        for phrase in phrases
        for at, (word, _, _) in enumerate(words)
        if word.startswith(phrase.words[0])
        and f" {' '.join(each[0] for each in words[at : at + len(phrase.words)])} ".startswith(phrase.needle)
    )
    lead = marks[0][0] - SNIPPET // 3 if marks and len(said) > SNIPPET else 0
    start = next(first for _, first, _ in words if first >= lead) if lead > 0 else 0
    end = start + SNIPPET
    if end < len(said):
        end = max((last for _, _, last in words if start < last <= end), default=end)
    pieces, at = ["… "] * bool(start), start
    for first, last in marks:
        if at <= first < end:
            pieces += said[at:first], Markup("<mark>{}</mark>").format(said[first : min(last, end)])
            at = last
    return Markup().join([*pieces, said[at:end], " …" * (end < len(said))])
