from collections.abc import Iterable

from sqlalchemy import delete

from pbp import access, live, text
from pbp.access import Reader
from pbp.actions import chapters
from pbp.actions.base import moderating, record
from pbp.database import add
from pbp.errors import Conflict
from pbp.models import Scene, Seat, db
from pbp.models.audience import only

SWITCHES = {
    "closed": ("reopened the scene", "closed the scene"),
    "locked": ("unlocked the scene", "locked the scene"),
    "approval": ("let posts appear at once", "put the scene on approval"),
}


def _title(title: str) -> str:
    return text.line(title, "title", 120, "Give the scene a title.")


def open_scene(
    reader: Reader,
    title: str,
    *,
    approval: bool = False,
    ooc: bool = False,
    private: bool = False,
    members: Iterable[str] = (),
) -> Scene:
    """Naming members makes it private."""
    with moderating(reader) as clock:
        seated = [access.member_in(reader, member_id) for member_id in set(members)]
        scene = Scene(campaign_id=reader.campaign.id, title=_title(title), position=clock)
        scene.approval, scene.ooc, scene.private = approval, ooc, private or bool(seated)
        scene.chapter_id = None if ooc else chapters.newest(reader.campaign.id)
        add(scene)
        db.session.add_all(Seat(scene_id=scene.id, member_id=member.id, since=0) for member in seated)
        return scene


def change(reader: Reader, scene: Scene, title: str | None = None, reason: str = "", **switches: bool) -> None:
    with moderating(reader):
        for name, value in switches.items():
            if getattr(scene, name) != value:
                setattr(scene, name, value)
                record(reader, SWITCHES[name][value], text.reason(reason), scene)
        if title is not None and _title(title) != scene.title:
            scene.title = _title(title)
            record(reader, "renamed the scene", text.reason(reason), scene)
        live.announce(reader, scene.id)


def seat(reader: Reader, scene: Scene, member_id: str, sees_past: bool = False) -> None:
    with moderating(reader) as clock:
        member = access.member_in(reader, member_id)
        _ensure_private(scene)
        place = db.session.get(Seat, (scene.id, member.id))
        if place and not (sees_past and place.since):
            raise Conflict(f"{member.name} is in this scene already.")
        db.session.merge(Seat(scene_id=scene.id, member_id=member.id, since=0 if sees_past else clock))
        past = "with its past" if sees_past else "from now on"
        record(reader, f"let {member.name} into the scene, {past}", about=scene)
        live.announce(reader, scene.id)


def unseat(reader: Reader, scene: Scene, member_id: str) -> None:
    with moderating(reader):
        member = access.member_in(reader, member_id)
        _ensure_private(scene)
        place = db.session.get(Seat, (scene.id, member.id))
        if place is None:
            raise Conflict(f"{member.name} is not in this scene.")
        db.session.delete(place)
        record(reader, f"took {member.name} out of the scene", about=scene)
        live.announce(reader, None, audience=only([member.id]))
        live.announce(reader, scene.id)


def reveal(reader: Reader, scene: Scene, reason: str = "") -> None:
    """Opens a private scene to the whole table. The whispers and private passages inside it stay private."""
    with moderating(reader):
        _ensure_private(scene)
        scene.private = False
        db.session.execute(delete(Seat).where(Seat.scene_id == scene.id))
        record(reader, "revealed the scene to everyone", text.reason(reason), scene)
        live.announce(reader, scene.id)


def _ensure_private(scene: Scene) -> None:
    if not scene.private:
        raise Conflict("Everyone in the campaign can read this scene already.")
