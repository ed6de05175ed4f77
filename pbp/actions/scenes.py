from collections.abc import Iterable

from sqlalchemy import delete, select

from pbp import live, text
from pbp.access import Reader
from pbp.actions import chapters, secrets, unlisting
from pbp.actions.base import moderating, record
from pbp.database import add
from pbp.errors import Conflict
from pbp.models import Post, Roll, Scene, Seat, db
from pbp.models.audience import only
from pbp.reading import campaigns, places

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
        seated = [places.member_or_place(reader, member_id) for member_id in set(members)]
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


def make_private(reader: Reader, scene: Scene, members: Iterable[str] = (), reason: str = "") -> None:
    """Closes an open scene, with its past, to all but the GMs and these members."""
    with moderating(reader):
        if scene.private:
            raise Conflict("This scene is private already.")
        seated = {places.member_or_place(reader, member_id).id for member_id in set(members)}
        secrets.detach_moved_rolls(reader, scene)
        _gather_rolls(scene)
        scene.private = True
        db.session.add_all(Seat(scene_id=scene.id, member_id=member_id, since=0) for member_id in seated)
        unlisting.conceal(reader, scene)
        record(reader, "made the scene private", text.reason(reason), scene)
        shut_out = (each.id for each in campaigns.members(reader) if each.role != "gm" and each.id not in seated)
        live.announce(reader, None, audience=only(shut_out))
        live.announce(reader, scene.id)


def _gather_rolls(scene: Scene) -> None:
    """Brings in the rolls of posts that were moved here, which everyone still sees through an open scene."""
    open_scenes = select(Scene.id).where(Scene.campaign_id == scene.campaign_id, Scene.id != scene.id, ~Scene.private)
    moved = select(Roll, Post).join(Post, Post.id == Roll.post_id)
    for roll, post in db.session.execute(moved.where(Post.scene_id == scene.id, Roll.scene_id.in_(open_scenes))).all():
        secrets.attach_to_post(roll, post)


def seat(reader: Reader, scene: Scene, member_id: str, sees_past: bool = False) -> None:
    with moderating(reader) as clock:
        member = places.member_or_place(reader, member_id)
        _ensure_private(scene)
        place = db.session.get(Seat, (scene.id, member.id))
        if place and not (sees_past and place.since):
            raise Conflict(f"{member.name} is in this scene already.")
        secrets.detach_moved_rolls(reader, scene)
        db.session.merge(Seat(scene_id=scene.id, member_id=member.id, since=0 if sees_past else clock))
        past = "with its past" if sees_past else "from now on"
        record(reader, f"let {member.name} into the scene, {past}", about=scene)
        live.announce(reader, scene.id)


def unseat(reader: Reader, scene: Scene, member_id: str) -> None:
    with moderating(reader):
        member = places.member_or_place(reader, member_id)
        _ensure_private(scene)
        place = db.session.get(Seat, (scene.id, member.id))
        if place is None:
            raise Conflict(f"{member.name} is not in this scene.")
        secrets.detach_moved_rolls(reader, scene)
        db.session.delete(place)
        record(reader, f"took {member.name} out of the scene", about=scene)
        live.announce(reader, None, audience=only([member.id]))
        live.announce(reader, scene.id)


def reveal(reader: Reader, scene: Scene, reason: str = "") -> None:
    """Opens a private scene to the whole table. The whispers and private passages inside it stay private."""
    with moderating(reader):
        _ensure_private(scene)
        secrets.detach_moved_rolls(reader, scene)
        scene.private = False
        db.session.execute(delete(Seat).where(Seat.scene_id == scene.id))
        record(reader, "revealed the scene to everyone", text.reason(reason), scene)
        live.announce(reader, scene.id)


def _ensure_private(scene: Scene) -> None:
    if not scene.private:
        raise Conflict("Everyone in the campaign can read this scene already.")
