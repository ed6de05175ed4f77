"""What a notice says to its member at this moment. The app, e-mail and push all ask here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache

from sqlalchemy import ColumnElement, and_, bindparam, case, func, or_, select

from pbp import access, markup
from pbp.access import Reader, onlooker, visible
from pbp.campaigns import cast
from pbp.markup.mentions import mentioned
from pbp.models import Campaign, Member, Notice, Post, ReadMark, Revision, Scene, db
from pbp.models.kinds import Review, Role
from pbp.models.notices import MAY_WAIT
from pbp.models.posts import is_taken_down
from pbp.posts.redaction import PostRolls, RedactedPost, current_document, redact_for, rolls_of_posts
from pbp.turns.queries import WaitView, waits_by_id, waits_in_campaign

MAX_SHOWN = 50
EXCERPT = 240

_unread = or_(Notice.late, func.coalesce(ReadMark.position, 0) < Post.position)
_NOTICES = (
    # With the revision at hand, `current_document` needs no query for each post.
    select(Notice, Post, Scene.title, _unread, Revision)
    .select_from(Notice)
    .outerjoin(Post, Post.id == Notice.post_id)
    .outerjoin(Revision, Revision.id == Post.latest_id)
    .outerjoin(Scene, Scene.id == func.coalesce(Post.scene_id, Notice.scene_id))
    .outerjoin(ReadMark, and_(ReadMark.scene_id == Post.scene_id, ReadMark.member_id == Notice.member_id))
    .where(Notice.member_id == bindparam("member"), or_(Notice.post_id.is_(None), visible(Post)))
    .order_by(Notice.created_at.desc(), Post.position.desc())
)
_UNANSWERED = and_(
    MAY_WAIT,
    case((Notice.kind == "returned", Post.review == Review.RETURNED), else_=or_(Notice.kind == "paused", _unread)),
)
_OF_POSTS = {
    "mention": "{} mentioned you",
    "whisper": "{} whispered to you",
    "reply": "{} replied to you",
    "answer": "{} answered your question",
    "helped": "{} named you as a helper",
    "held": "{}’s post waits for approval",
    "returned": "A GM returned your post",
    "post": "{} posted",
}
_MOVES = {
    "named": "The GM is waiting on {}",
    "turn": "It is {}’s turn",
    "call": "{} is asked to roll",
    "defence": "{} must defend",
    "gm": "Everyone is waiting on you",
}


@dataclass(slots=True)
class NoticeView:
    # The notice's, or the wait's when it is a move.
    id: str
    kind: str
    campaign: str
    scene: str
    headline: str
    text: str
    path: str
    created_at: datetime
    # It has been seen, or what it asks for is no longer wanted.
    seen: bool = False
    due_at: datetime | None = None
    post_id: str | None = None


def redacted_for(reader: Reader, post: Post, dice: PostRolls | None = None) -> RedactedPost:
    """For a post that the reader can see."""
    dice = rolls_of_posts(reader, [post.id])[post.id] if dice is None else dice
    return redact_for(reader, current_document(reader, post), dice)


def names(campaign: Campaign) -> list[markup.Name]:
    return cast.load_cast(onlooker(campaign)).names()


def is_mentioned(member: Member, document: markup.Document, cast: Sequence[markup.Name]) -> bool:
    called = mentioned(document, cast)
    return member.id in called or (member.role == Role.GM and None in called)


def read(reader: Reader, *conditions: ColumnElement[bool], limit: int = MAX_SHOWN) -> list[NoticeView]:
    """Newest first. A notice about something that the reader cannot see now is left out."""
    rows = db.session.execute(_NOTICES.where(*conditions).limit(limit), reader.bound()).all()
    lines = waits_by_id(reader, [notice.wait_id for notice, *_ in rows if notice.wait_id])
    dice = rolls_of_posts(reader, {post.id for _, post, *_ in rows if post}) if rows else {}
    cast = cache(lambda: names(reader.campaign))
    messages = []
    for notice, post, scene, unread, _ in rows:
        if notice.wait_id in lines:
            messages.append(_of_wait(reader, notice, lines[notice.wait_id or ""]))
        elif notice.kind == "paused" and reader.is_gm:
            said = (reader.campaign.name, scene, "Somebody paused the scene", "", f"/s/{notice.scene_id}")
            messages.append(NoticeView(notice.id, notice.kind, *said, notice.created_at, notice.seen))
        elif post and not is_taken_down(post):
            redacted = redacted_for(reader, post, dice[post.id])
            if notice.kind == "mention" and not is_mentioned(reader.member, redacted.document, cast()):
                continue
            if _applies(reader, notice, post, redacted):
                messages.append(_of_post(reader, notice, post, scene, redacted, bool(unread)))
    return messages


def _applies(reader: Reader, notice: Notice, post: Post, redacted: RedactedPost) -> bool:
    if notice.kind != "helped":
        return not redacted.document.empty
    if post.member_id == reader.member.id:
        return False
    if notice.roll is None:
        # No dice were thrown, so the token itself stays in the text.
        return 0 < len(redacted.document.tokens) == len(current_document(reader, post).tokens)
    return any(roll.seq == notice.roll and not roll.voided for roll in redacted.rolls)


def _of_post(
    reader: Reader, notice: Notice, post: Post, scene: str, redacted: RedactedPost, unread: bool
) -> NoticeView:
    in_review = notice.kind in ("held", "returned")
    return NoticeView(
        id=notice.id,
        kind=notice.kind,
        campaign=reader.campaign.name,
        scene=scene,
        headline=_OF_POSTS[notice.kind].format(post.speaker),
        text=post.review_note if notice.kind == "returned" else markup.excerpt(redacted.document, EXCERPT),
        path="/desk" if notice.kind == post.review == Review.HELD else f"/p/{post.id}",
        created_at=notice.created_at,
        seen=notice.seen or (post.review != notice.kind if in_review else not unread),
        post_id=post.id,
    )


def _move(reader: Reader, line: WaitView) -> NoticeView:
    headline = _MOVES[line.kind].format(line.name)
    text = line.asks if line.kind == "call" else line.note
    where = (reader.campaign.name, line.scene)
    return NoticeView(line.id, line.kind, *where, headline, text, line.path, line.since, due_at=line.due_at)


def _of_wait(reader: Reader, notice: Notice, line: WaitView) -> NoticeView:
    message = _move(reader, line)
    message.id, message.kind, message.created_at = notice.id, notice.kind, notice.created_at
    message.seen = notice.seen or not (line.is_open or notice.kind == "skipped")
    if not line.is_open or notice.kind in ("overdue", "away"):
        message.due_at = None
    if notice.kind == "reminder":
        message.headline = f"Reminder: {message.headline}"
    elif notice.kind == "skipped":
        message.headline = f"The scene went on without {line.name}"
    elif notice.kind in ("overdue", "away"):
        message.headline = f"{line.name} {'missed the deadline' if notice.kind == 'overdue' else 'is away'}"
        message.text = f"Standing orders: {line.orders}" if line.orders else ""
        message.path = f"/waits/{line.id}"
    return message


def inbox(user_id: str) -> list[NoticeView]:
    """Across campaigns. Posts that are merely new have their unread counts instead."""
    found = [each for reader in access.readers(user_id) for each in read(reader, Notice.kind != "post")]
    return sorted(found, key=lambda message: message.created_at, reverse=True)[:MAX_SHOWN]


def moves(readers: Sequence[Reader]) -> list[NoticeView]:
    """All that waits on somebody: the nearest deadline first, then the oldest."""
    found: list[NoticeView] = []
    for reader in (reader for reader in readers if not reader.campaign.archived):
        for line in waits_in_campaign(reader):
            if line.is_open and line.mine:
                found.append(_move(reader, line))
            elif reader.is_gm and line.overdue:
                found.append(_of_wait(reader, Notice(id=line.id, kind="overdue", created_at=line.due_at), line))
        found += {(each.kind, each.post_id or each.path): each for each in read(reader, _UNANSWERED)}.values()
    return sorted(found, key=lambda each: (each.due_at is None, each.due_at or each.created_at))
