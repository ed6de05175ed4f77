"""Hiding an imported private scene's speakers and topic from the pages that the whole table reads.

Each function works within its caller's transaction.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select, update

from pbp import markup
from pbp.access import Reader
from pbp.campaigns.unlisted import has_open_post
from pbp.db.session import add
from pbp.markup.parsing.imported_text import literal
from pbp.markup.parts import Body
from pbp.models import Character, Note, Post, Revision, Scene, db

# As long as a description, and well within what a note can hold.
MAX_TOPICS_LENGTH = 5000


def conceal_scene(reader: Reader, scene: Scene) -> None:
    """Hides the topic of an imported scene that has been made private, and those who spoke only there."""
    db.session.flush()
    # Only an imported post shares its id with a revision.
    imported = select(Post.character_id).join(Revision, Revision.id == Post.id).where(Post.scene_id == scene.id)
    speakers = db.session.scalars(imported.distinct()).all()
    if not speakers:
        return
    unlist(Character.id.in_(speakers))
    _move_topic(reader, scene)


def unlist(among: ColumnElement[bool]) -> None:
    """Unlists those characters that meet a condition and have no post that everybody can read."""
    only_private = ~has_open_post(Post.character_id == Character.id)
    db.session.execute(update(Character).where(among, only_private).values(unlisted=True))


def _move_topic(reader: Reader, scene: Scene) -> None:
    """Moves a scene's topic from the campaign's description to a note for the GMs.

    In the description, a topic starts with its scene's title and runs on until the next one starts.
    """
    titles = db.session.scalars(select(Scene.title).where(Scene.campaign_id == scene.campaign_id))
    headings = tuple(f"{title}: " for title in titles)
    kept: list[str] = []
    topic: list[str] = []
    is_topic = False
    for line in reader.campaign.description.split("\n"):
        if line.startswith(headings):
            is_topic = line.startswith(f"{scene.title}: ")
        if is_topic:
            topic.append(line)
        else:
            kept.append(line)
    reader.campaign.description = "\n".join(kept)
    note_topics(reader, topic)


def note_topics(reader: Reader, lines: Sequence[str]) -> None:
    """Keeps private channels' topics in a note for the GMs."""
    if not lines:
        return
    topics = "\n".join(lines)[:MAX_TOPICS_LENGTH]
    note = Note(
        campaign_id=reader.campaign.id,
        member_id=reader.member.id,
        title="Topics of private channels",
        document=markup.Document(Body(literal(topics))).to_json(),
        gm_only=True,
    )
    add(note)
