"""A writer's unsent draft, which only they can get."""

from pbp import access
from pbp.access import Reader
from pbp.errors import Missing
from pbp.models import SavedDraft, Scene, db


def draft(reader: Reader, scene: Scene, thread: str = "") -> SavedDraft:
    """Blank, at version 0, where nothing has been written yet."""
    access.ensure_player(reader)
    if thread and access.post_in(reader, thread).scene_id != scene.id:
        raise Missing
    key = {"scene_id": scene.id, "member_id": reader.member.id, "thread": thread}
    found = db.session.get(SavedDraft, key, populate_existing=True)
    return found or SavedDraft(**key, version=0, text="", character="", reply_to="", attached=False, answers="")
