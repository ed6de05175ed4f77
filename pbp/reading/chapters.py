"""Session markers, each with its recap and the scenes in it that the reader can see."""

from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import select

from pbp import markup
from pbp.access import Reader
from pbp.errors import Refusal
from pbp.models import Chapter, db
from pbp.reading import body, campaigns
from pbp.reading.campaigns import SceneLine
from pbp.reading.filter import sift_for
from pbp.reading.pacing import paced


@dataclass
class Contents:
    chapter: Chapter | None
    html: str
    scenes: list[SceneLine]


@lru_cache(maxsize=256)
def recap(text: str) -> markup.Document:
    """The whole table reads a recap, so it can hold neither secrets nor new rolls."""
    document = markup.parse(text, author="", cast=tuple)
    if document.whisper is not None or document.passages or document.tokens:
        raise Refusal("Everyone reads a recap, so it cannot hold secrets or new rolls.", field="text")
    return document


def contents(reader: Reader) -> list[Contents]:
    scenes = sorted(campaigns.scenes(reader), key=lambda line: line.position)
    chapters = db.session.scalars(select(Chapter).filter_by(campaign_id=reader.campaign.id).order_by(Chapter.position))
    found = [Contents(None, "", [line for line in scenes if not line.chapter_id])]
    for chapter in paced(chapters.all()):
        sight = sift_for(reader, recap(chapter.recap), [])
        html = body.render(sight, "", body.cited_rolls(reader, body.citations(sight)))
        found.append(Contents(chapter, html, [line for line in scenes if line.chapter_id == chapter.id]))
    return found


def in_story_order(reader: Reader) -> list[Contents]:
    """The contents as a book has them, with out-of-character scenes last.

    Chapters keep their order. A scene that is in none comes before the first chapter that began after it.
    """
    unmarked, *marked = contents(reader)
    loose = [scene for scene in unmarked.scenes if not scene.ooc]
    ordered = []
    for part in marked:
        began = min((scene.position for scene in part.scenes if not scene.ooc), default=0)
        ordered.append(Contents(None, "", [scene for scene in loose if scene.position < began]))
        ordered.append(part)
        loose = [scene for scene in loose if scene.position >= began]
    talk = [scene for scene in unmarked.scenes if scene.ooc]
    return [*ordered, Contents(None, "", loose + talk)]
