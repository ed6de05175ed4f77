"""Works out who should hear of a post. This runs in the background, under the campaign's lock."""

from datetime import timedelta

from sqlalchemy import delete, select

from pbp import access
from pbp.access import Reader
from pbp.campaigns import placeholders
from pbp.effects import notices
from pbp.effects.outbox import queue_for_discord
from pbp.errors import Missing
from pbp.markup.mentions import mentioned
from pbp.models import Campaign, DeskItem, Member, Notice, Post, Presence, db, now
from pbp.models.audience import EVERYONE, both, named, only
from pbp.models.kinds import Review, Role
from pbp.models.posts import is_taken_down
from pbp.notifications import inbox
from pbp.posts.redaction import document_of

# A notice of a post that is merely new serves only to send it, and the outbox gives up sooner than this.
KEPT = timedelta(days=7)


def notify_of_post(campaign: Campaign, post: Post, is_new: bool) -> None:
    if is_taken_down(post):
        return
    onlooker = access.onlooker(campaign)
    others = {
        member.id: member
        for member in placeholders.members_and_placeholders(campaign.id)
        if member.id != post.member_id
    }
    earlier = db.session.scalars(select(Notice).where(Notice.post_id == post.id)).all()
    told = _mention(campaign, post, others, {each.member_id for each in earlier if each.kind == "mention"}, is_new)

    for notice in earlier:
        member = others.get(notice.member_id)
        if member and not notice.routed and inbox.read(Reader(member, campaign), Notice.id == notice.id):
            notice.late = not is_new
            notices.route(member, notice)
            told.add(member.id)

    if post.review == Review.HELD:
        waiting = select(DeskItem.created_at).filter_by(post_id=post.id, kind="approval", outcome=None)
        since = db.session.scalar(waiting) or now()
        told |= {each.member_id for each in earlier if each.created_at >= since}
        gms = [each for each in others.values() if each.role == Role.GM and not each.unclaimed]
        notices.tell((gm for gm in gms if gm.id not in told), "held", post)
    elif is_new:
        told |= {each.member_id for each in earlier}
        for member_id, kind in _concerned(campaign, post, others).items():
            if member_id in others and member_id not in told and _sees(Reader(others[member_id], campaign), post):
                notices.tell([others[member_id]], kind, post)
        if campaign.followed and _sees(onlooker, post):
            queue_for_discord(campaign, {"post": post.id})


def _sees(reader: Reader, post: Post) -> bool:
    try:
        access.ensure_sees_post(reader, post)
    except Missing:
        return False
    return True


def _mention(campaign: Campaign, post: Post, others: dict[str, Member], done: set[str], is_new: bool) -> set[str]:
    documents = [document_of(each) for each in {post.latest_id, post.approved_id} if each]
    if not any("@" in document.source for document in documents):
        return set()
    cast = inbox.names(campaign)
    anywhere = set().union(*(mentioned(document, cast) for document in documents))
    found = []
    for member in others.values():
        reader = Reader(member, campaign)
        named_somewhere = member.id in anywhere or (reader.is_gm and None in anywhere)
        may_be = named_somewhere and member.id not in done and _sees(reader, post)
        if may_be and inbox.is_mentioned(member, inbox.redacted_for(reader, post).document, cast):
            found.append(member)
    notices.tell(found, "mention", post, late=not is_new)
    return {member.id for member in found}


def _concerned(campaign: Campaign, post: Post, others: dict[str, Member]) -> dict[str, str]:
    """The one kind of notice that each would get. A later reason outranks an earlier one."""
    kinds: dict[str, str] = {}
    if campaign.followed:
        followers = select(Presence.member_id).where(Presence.member_id.in_(others), Presence.level == "all")
        kinds = dict.fromkeys(db.session.scalars(followers), "post")
        stale = (Notice.member_id.in_(kinds), Notice.kind == "post", Notice.created_at < now() - KEPT)
        db.session.execute(delete(Notice).where(*stale))
    if post.reply_to and (not post.attached or post.narration):
        kinds[db.session.get_one(Post, post.reply_to).member_id] = "reply"
    whisper = both(post.audience_limit, only(document_of(post.latest_id).whisper))
    if whisper != EVERYONE and not post.has_cards and not post.attached:
        # The GMs can read every whisper, and are told only of those that are meant for them.
        meant = named(whisper) & others.keys() or {each.id for each in others.values() if each.role == Role.GM}
        kinds |= dict.fromkeys(meant, "whisper")
    return kinds
