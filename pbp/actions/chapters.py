from collections.abc import Collection

from sqlalchemy import select, update

from pbp import access, text
from pbp.access import Reader
from pbp.actions.base import moderating
from pbp.database import add
from pbp.errors import Missing, Refusal
from pbp.models import Chapter, Scene, db
from pbp.reading import chapters

LONGEST_RECAP = 10_000


def mark(
    reader: Reader, title: str, recap: str = "", scenes: Collection[str] | None = None, chapter_id: str | None = None
) -> Chapter:
    """Starts a chapter, or changes one. Scenes that are opened later fall in the newest."""
    with moderating(reader) as clock:
        title, recap = text.line(title, "title", 120, "Give it a title."), text.prose(recap, "text", LONGEST_RECAP)
        try:
            chapters.recap(recap)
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


def unmark(reader: Reader, chapter_id: str) -> None:
    """Its scenes stay, in no chapter."""
    with moderating(reader):
        chapter = _chapter(reader, chapter_id)
        _empty(chapter)
        db.session.delete(chapter)


def newest(campaign_id: str) -> str | None:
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
