"""A campaign's chapters with their recaps and scenes, as one reader sees them."""

from dataclasses import dataclass

from sqlalchemy import select

from pbp.access import Reader
from pbp.campaigns.chapters import parse_recap
from pbp.campaigns.queries import SceneSummary, list_scenes
from pbp.models import Chapter, db
from pbp.posts import rendering
from pbp.posts.redaction import redact_for


@dataclass
class ChapterContents:
    chapter: Chapter | None
    html: str
    scenes: list[SceneSummary]


def list_chapters(reader: Reader) -> list[ChapterContents]:
    scenes = sorted(list_scenes(reader), key=lambda line: line.position)
    chapters = db.session.scalars(select(Chapter).filter_by(campaign_id=reader.campaign.id).order_by(Chapter.position))
    found = [ChapterContents(None, "", [line for line in scenes if not line.chapter_id])]
    for chapter in chapters.all():
        redacted = redact_for(reader, parse_recap(chapter.recap), [])
        html = rendering.render(redacted, "", rendering.cited_rolls(reader, rendering.citations(redacted)))
        found.append(ChapterContents(chapter, html, [line for line in scenes if line.chapter_id == chapter.id]))
    return found


def in_story_order(reader: Reader) -> list[ChapterContents]:
    """The contents as a book has them, with out-of-character scenes last.

    Chapters keep their order. A scene that is in none comes before the first chapter that began after it.
    """
    unmarked, *marked = list_chapters(reader)
    loose = [scene for scene in unmarked.scenes if not scene.ooc]
    ordered = []
    for part in marked:
        began = min((scene.position for scene in part.scenes if not scene.ooc), default=0)
        ordered.append(ChapterContents(None, "", [scene for scene in loose if scene.position < began]))
        ordered.append(part)
        loose = [scene for scene in loose if scene.position >= began]
    talk = [scene for scene in unmarked.scenes if scene.ooc]
    return [*ordered, ChapterContents(None, "", loose + talk)]
