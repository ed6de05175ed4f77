"""Posting, editing and withdrawing."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import astuple

from sqlalchemy import bindparam, func, select

from pbp import access, live, markup, proof, text
from pbp.access import Reader
from pbp.db.session import add, fetch
from pbp.effects import desk
from pbp.effects.desk import close_items
from pbp.effects.log import record
from pbp.errors import Conflict, Problem
from pbp.locking import advance_clock, writing
from pbp.media import pictures
from pbp.models import Post, Revision, Roll, Scene, db, new_id
from pbp.models.audience import EVERYONE, GMS, Audience, both, either, only
from pbp.models.kinds import DeskKind, Review
from pbp.posts import audience_limits, history, publishing, rendering, search_index
from pbp.posts.publishing import republish
from pbp.posts.redaction import all_rolls, document_of, noticing
from pbp.posts.writing import consequences, prepare, promises, throwing
from pbp.posts.writing.prepare import PreparedPost
from pbp.posts.writing.submission import Nonce, Submission

MAX_REVISIONS = 200

_USED = select(Revision.post_id, Revision.fingerprint).where(
    Revision.member_id == bindparam("member"), Revision.nonce == bindparam("nonce")
)


def submit_post(
    reader: Reader,
    scene: Scene,
    submission: Submission,
    nonce: Nonce,
    *,
    check: Callable[[], None] = lambda: None,
    then: Callable[[Post, Sequence[Roll]], None] = lambda post, rolls: None,
) -> str:
    """Returns the post's id. The same submission again returns the first one's, whatever has changed since.

    `check` and `then` run in the post's transaction, before and after its dice are thrown.
    """
    fingerprint = _fingerprint(text.unix(submission.text, "text"), scene.id, *astuple(submission)[1:])
    try:
        draft, drafted_at = _renderable(prepare.prepare_post(reader, scene, submission)), reader.campaign.clock
    except Problem:
        if first := _replay(reader, nonce, fingerprint):
            return first
        raise
    with writing(reader, invalidates=not draft.is_quiet or bool(submission.rolling)) as clock:
        if first := _replay(reader, nonce, fingerprint):
            return first
        if reader.campaign.invalidated_at > drafted_at:
            draft = prepare.prepare_post(reader, scene, submission)
            if not draft.is_quiet:
                advance_clock(reader.campaign)
        check()
        held = prepare.needs_approval(reader, scene)
        post = Post(
            id=new_id(),
            campaign_id=reader.campaign.id,
            scene_id=scene.id,
            position=clock,
            member_id=reader.member.id,
            character_id=draft.character and draft.character.id,
            speaker=draft.speaker,
            narration=draft.narration,
            by_player=draft.character is not None and draft.character.member_id == reader.member.id,
            reply_to=draft.parent and draft.parent.id,
            attached=submission.attached or bool(draft.call),
            has_cards=bool(submission.asks),
            locked=bool(draft.parent and draft.parent.locked),
            audience_limit=draft.audience_limit.readers,
            addressees=draft.audience_limit.stored,
            early_readers=draft.early_readers,
        )
        revision, document, rolls = _revise(reader, post, draft, nonce, fingerprint, held)
        rendering.store_common_view(post, document, rolls)
        add(post)
        db.session.add_all([revision, *rolls])
        db.session.flush()
        search_index.add(post, document, rolls)
        pictures.attach_to_text(reader, post, document)
        consequences.follow(reader, scene, post, draft, rolls)
        then(post, rolls)
        if held:
            desk.put(reader, post, DeskKind.APPROVAL)
        if submission.attached and reader.is_gm and not draft.call:
            desk.close_with_outcome(reader, post, {ref.number for ref in draft.document.refs})
        publishing.queue_for_new_post(reader, scene, post, document)
        live.announce(reader, scene.id, post.id, post.audience)
        return post.id


def edit_post(reader: Reader, post: Post, new_text: str, nonce: Nonce, base: str | None = None) -> None:
    """`base` is the version that the editor started from, so that two editors cannot overwrite each other."""
    fingerprint = _fingerprint(text.unix(new_text, "text"), post.id)
    if _replay(reader, nonce, fingerprint):
        return
    base = base or post.latest_id
    draft, drafted_at = _renderable(prepare.prepare_edit(reader, post, new_text)), reader.campaign.clock
    with writing(reader) as clock:
        if _replay(reader, nonce, fingerprint):
            return
        if clock != drafted_at + 1:
            draft = prepare.prepare_edit(reader, access.post_in(reader, post.id), new_text)
        scene = access.scene_in(reader, post.scene_id)
        resubmits = post.review == Review.RETURNED
        unchanged = history.editable(reader, post).source in (draft.text, draft.document.source)
        # A call with no nonce that repeats the last submission is a retry, and must not roll again.
        retry = nonce.fresh and draft.throws and draft.text == db.session.get_one(Revision, post.latest_id).text
        if retry or (unchanged and not resubmits):
            return
        _ensure_room(reader, post, base)
        if draft.stored:
            markup.check_kept(markup.keep_unseen(draft.document, draft.stored, reader.member.id))

        before, earlier_rolls = document_of(post.latest_id), all_rolls(post)
        held = bool(post.review) or prepare.needs_approval(reader, scene)
        revision, document, rolls = _revise(reader, post, draft, nonce, fingerprint, held)
        db.session.add_all([revision, *rolls])
        if not held:
            audience_limits.publish_new_words(post)
        db.session.flush()
        pictures.attach_to_text(reader, post, document)
        consequences.follow(reader, scene, post, draft, rolls)
        noticed = _note_edit(post, before, document, reader.member.id, only([post.member_id]) if held else EVERYONE)
        if post.member_id != reader.member.id:
            act = "edited a post that waits for approval" if held else "edited a post"
            record(reader, act, about=post, audience=noticed)
        if post.review == Review.HELD and post.hidden_reason is None:
            desk.put(reader, post, DeskKind.APPROVAL)
        elif earlier_rolls and not reader.is_gm:
            desk.put(reader, post, DeskKind.REWORDED)
        republish(reader, post, either(noticed, only([reader.member.id])))


def withdraw_post(reader: Reader, post: Post) -> None:
    """Leaves a stub with the rolls. The GMs can still read the words."""
    with writing(reader):
        access.ensure_author(reader, post)
        if not post.withdrawn:
            access.ensure_unlocked(reader, access.scene_in(reader, post.scene_id), post)
            post.withdrawn, post.review, post.pinned_at = True, None, None
            close_items(reader, post, "withdrew the post", ["approval"])
            republish(reader, post)


def _note_edit(post: Post, before: markup.Document, after: markup.Document, editor: str, among: Audience) -> Audience:
    """Marks the post as edited for those who can tell, and returns who they are."""
    noticed = both(noticing(before, after, all_rolls(post)), among)
    post.edited_for = either(post.edited_for or GMS, noticed)
    if editor != post.member_id:
        post.gm_edited_for = either(post.gm_edited_for or GMS, noticed)
    return noticed


def _fingerprint(*content: object) -> str:
    return hashlib.sha256(json.dumps([part or None for part in content]).encode()).hexdigest()


def _replay(reader: Reader, nonce: Nonce, fingerprint: str) -> str | None:
    for used in () if nonce.fresh else fetch(_USED, {"member": reader.member.id, "nonce": nonce.value}):
        if used.fingerprint != fingerprint:
            message = f"That nonce was used for other words, in post {used.post_id}. Send this under a new one."
            raise Conflict(message, code="nonce", post=used.post_id)
        return str(used.post_id)
    return None


def _ensure_room(reader: Reader, post: Post, base: str) -> None:
    if history.has_changed(reader, post, base):
        raise Conflict(
            "Somebody else changed this post while you wrote. Saving again replaces their words.",
            code="stale",
            post=post.id,
        )
    if db.session.execute(select(func.count()).where(Revision.post_id == post.id)).scalar_one() >= MAX_REVISIONS:
        raise Conflict(f"This post has {MAX_REVISIONS} versions, which is the limit. Write a new one.")


def _renderable(draft: PreparedPost) -> PreparedPost:
    """Nothing may fail once dice are signed. The result is cached, so the lock is not held for Markdown either."""
    markup.render(draft.document, lambda _: "", draft.speaker)
    return draft


def _revise(
    reader: Reader, post: Post, draft: PreparedPost, nonce: Nonce, fingerprint: str, held: bool
) -> tuple[Revision, markup.Document, list[Roll]]:
    if nonce.previewed and not promises.seal_holds(reader, draft.rolled, nonce.previewed):
        raise Conflict("A sheet or the campaign’s key changed after your preview. No dice were thrown.", code="changed")
    post.has_cards = post.has_cards or draft.has_cards
    revision = Revision(
        id=new_id(),
        post_id=post.id,
        member_id=reader.member.id,
        clock=reader.campaign.clock,
        text=draft.text,
        salt=proof.new_salt(),
        approved=not held,
        nonce=nonce.value,
        fingerprint=fingerprint,
    )
    rolls = throwing.roll(reader, post, revision, draft, nonce.by, nonce.previewed) if draft.rolled else []
    numbers: dict[markup.Token, list[int]] = {token: [] for token in draft.document.tokens}
    for throw, roll in zip(draft.rolled, rolls, strict=True):
        numbers[throw.token].append(roll.seq)
    document = draft.document.numbered(list(numbers.values()))
    if draft.stored:
        document = markup.keep_unseen(document, draft.stored, reader.member.id)
    revision.document = document.to_json()

    post.latest_id = revision.id
    if not held:
        post.approved_id = revision.id
    else:
        post.review = Review.HELD
    return revision, document, rolls
