"""Session markers: runs of scenes, each with a recap."""

from collections.abc import Collection
from functools import lru_cache

from sqlalchemy import select, update

from pbp import access, markup, text
from pbp.access import Reader
from pbp.db.session import add
from pbp.errors import Missing, Refusal
from pbp.locking import moderating
from pbp.models import Chapter, Scene, db

LONGEST_RECAP = 10_000


def save_chapter(
    reader: Reader, title: str, recap: str = "", scenes: Collection[str] | None = None, chapter_id: str | None = None
) -> Chapter:
    """Starts a chapter, or changes one. Scenes that are opened later fall in the newest."""
    with moderating(reader) as clock:
        title, recap = text.line(title, "title", 120, "Give it a title."), text.prose(recap, "text", LONGEST_RECAP)
        try:
            parse_recap(recap)
        except Refusal as refusal:
            raise Refusal(refusal.message, field="text") from None
        chapter = (
            _chapter(reader, chapter_id) if chapter_id else Chapter(campaign_id=reader.campaign.id, position=clock)
        )
        chapter.title, chapter.recap = title, recap
        add(chapter)
        if scenes is not None:
            chosen = [access.scene_in(reader, scene_id).id for scene_id in scenes]
            _empty(chapter)
            db.session.execute(update(Scene).where(Scene.id.in_(chosen)).values(chapter_id=chapter.id))
        return chapter


def delete_chapter(reader: Reader, chapter_id: str) -> None:
    """Its scenes stay, in no chapter."""
    with moderating(reader):
        chapter = _chapter(reader, chapter_id)
        _empty(chapter)
        db.session.delete(chapter)


def newest_chapter_id(campaign_id: str) -> str | None:
    last = select(Chapter.id).filter_by(campaign_id=campaign_id).order_by(Chapter.position.desc())
    return db.session.scalar(last.limit(1))


def _chapter(reader: Reader, chapter_id: str) -> Chapter:
    chapter = db.session.get(Chapter, chapter_id)
    if chapter is None or chapter.campaign_id != reader.campaign.id:
        raise Missing
    return chapter


def _empty(chapter: Chapter) -> None:
    within = (Scene.campaign_id == chapter.campaign_id, Scene.chapter_id == chapter.id)
    db.session.execute(update(Scene).where(*within).values(chapter_id=None))


@lru_cache(maxsize=256)
def parse_recap(text: str) -> markup.Document:
    """The whole table reads a recap, so it can hold neither secrets nor new rolls."""
    document = markup.parse(text, author="", cast=tuple)
    if document.whisper is not None or document.passages or document.tokens:
        raise Refusal("Everyone reads a recap, so it cannot hold secrets or new rolls.", field="text")
    return document
