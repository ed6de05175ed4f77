"""How far each member has read in each scene."""

from sqlalchemy import exists, update

from pbp.access import Reader
from pbp.actions.base import writing
from pbp.database import add
from pbp.models import Notice, Post, ReadMark, db
from pbp.models.notices import MAY_WAIT


def mark_read(reader: Reader, post: Post) -> None:
    mark = db.session.get(ReadMark, (post.scene_id, reader.member.id))
    if mark and mark.position >= post.position:
        return
    with writing(reader, even_archived=True, quiet=True):
        if db.session.get(ReadMark, (post.scene_id, reader.member.id)):
            mine = (ReadMark.scene_id == post.scene_id, ReadMark.member_id == reader.member.id)
            behind = update(ReadMark).where(*mine, ReadMark.position < post.position)
            db.session.execute(behind.values(position=post.position))
        else:
            add(ReadMark(scene_id=post.scene_id, member_id=reader.member.id, position=post.position))
        # They count as seen either way. Saying so spares the home page from asking about each for ever.
        behind_mark = (Post.scene_id == post.scene_id, Post.position <= post.position)
        passed = exists().where(Post.id == Notice.post_id, *behind_mark)
        read = (Notice.member_id == reader.member.id, MAY_WAIT, Notice.kind != "returned", Notice.routed, ~Notice.late)
        db.session.connection().execute(update(Notice).where(*read, passed).values(seen=True))
