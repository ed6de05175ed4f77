from pbp import access, live
from pbp.access import Reader
from pbp.actions.base import writing
from pbp.errors import Conflict, Refusal
from pbp.models import Post
from pbp.models.audience import EVERYONE, both, only
from pbp.reading.notices import stands
from pbp.reading.reactions import REACTIONS


def react(reader: Reader, post: Post, name: str, on: bool = True) -> None:
    """Says what should be and not what to toggle, so that a second tap or a retry changes nothing."""
    if name not in REACTIONS:
        raise Refusal(f"A reaction is one of {', '.join(REACTIONS)}.")
    with writing(reader):
        access.ensure_sees_post(reader, post)
        access.ensure_player(reader)
        me, stored = reader.member.id, post.reactions or []
        mine = next((each for each in stored if (each["name"], each["member"]) == (name, me)), None)
        if bool(mine) == on:
            return
        if mine:
            audience, post.reactions = mine["audience"], [each for each in stored if each is not mine] or None
        else:
            access.ensure_may_write(reader, access.scene_in(reader, post.scene_id), post)
            if not stands(post):
                raise Conflict("This post has been taken down.")
            # The readers of a private post may each know a different secret, and not know of each other.
            openly = post.audience == EVERYONE or reader.is_gm or post.member_id == me
            audience = post.audience if openly else only([me, post.member_id])
            post.reactions = [*stored, {"name": name, "member": me, "audience": audience}]
        readers = both(post.audience, access.scene_audience(post.scene_id, post.position))
        live.announce(reader, post.scene_id, post.id, both(readers, audience))
