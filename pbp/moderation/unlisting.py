"""Taking an imported private scene's traces off the pages that the whole table reads."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select, update

from pbp import markup
from pbp.access import Reader
from pbp.campaigns.unlisted import has_open_post
from pbp.db.session import add
from pbp.markup.parsing.foreign import literal
from pbp.markup.parts import Body
from pbp.models import Character, Note, Post, Revision, Scene, db

# As long as a description, and well within what a note can hold.
MAX_TOPICS = 5000


def conceal(reader: Reader, scene: Scene) -> None:
    """Within the caller's transaction, once a scene has been made private: hides its topic and its own speakers."""
    db.session.flush()
    # Only an imported post shares its id with a revision.
    imported = select(Post.character_id).join(Revision, Revision.id == Post.id).where(Post.scene_id == scene.id)
    speakers = db.session.scalars(imported.distinct()).all()
    if not speakers:
        return
    unlist(Character.id.in_(speakers))
    _move_topic(reader, scene)


def unlist(among: ColumnElement[bool]) -> None:
    """Within the caller's transaction: unlists those of some characters that have no post in the open."""
    unheard = ~has_open_post(Post.character_id == Character.id)
    db.session.execute(update(Character).where(among, unheard).values(unlisted=True))


def _move_topic(reader: Reader, scene: Scene) -> None:
    """In the description, a topic starts with its scene's title and runs on until the next one starts."""
    titles = db.session.scalars(select(Scene.title).where(Scene.campaign_id == scene.campaign_id))
    headings = tuple(f"{title}: " for title in titles)
    kept: list[str] = []
    topic: list[str] = []
    is_topic = False
    for line in reader.campaign.description.split("\n"):
        if line.startswith(headings):
            is_topic = line.startswith(f"{scene.title}: ")
        (topic if is_topic else kept).append(line)
    reader.campaign.description = "\n".join(kept)
    note_topics(reader, topic)


def note_topics(reader: Reader, lines: Sequence[str]) -> None:
    """Within the caller's transaction: keeps private channels' topics in a note for the GMs."""
    if lines:
        document = markup.Document(Body(literal("\n".join(lines)[:MAX_TOPICS]))).to_json()
        owner = {"campaign_id": reader.campaign.id, "member_id": reader.member.id}
        add(Note(title="Topics of private channels", document=document, gm_only=True, **owner))
