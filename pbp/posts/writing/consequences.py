"""What follows from a post's tokens, in the transaction that rolls them."""

from collections.abc import Sequence

from sqlalchemy import select

from pbp import markup
from pbp.access import Reader
from pbp.board import spending
from pbp.cards import answers
from pbp.db.session import add
from pbp.effects import desk, outbox
from pbp.models import Answer, Call, Character, Notice, Post, Roll, Scene, db
from pbp.models.kinds import DeskKind
from pbp.moderation import amendments
from pbp.posts.redaction import redact
from pbp.posts.writing.planning import PlannedRoll
from pbp.posts.writing.prepare import PreparedPost
from pbp.rules import rules_for


def follow(reader: Reader, scene: Scene, post: Post, draft: PreparedPost, rolls: Sequence[Roll]) -> None:
    made = iter(rolls)
    pairs = [(throw, next(made) if throw.attempt.roll else None) for throw in draft.throws]
    for throw, roll in pairs:
        seq, attempt = roll.seq if roll else None, throw.attempt
        if throw.character and not throw.defence:
            for counter, amount in attempt.spends.items():
                spending.take(reader, post, seq, throw.character, counter, amount)
            if draft.uses_actions(throw):
                spending.use_actions(reader, scene, post, seq, throw.character, attempt.actions)
        for helper in attempt.helpers:
            if member_id := db.session.get_one(Character, helper.id).member_id:
                add(Notice(member_id=member_id, kind="helped", post_id=post.id, roll=seq))
                outbox.queue_news(reader, post)
        if roll and attempt.opposes:
            defences = (each for other, each in pairs if other.defence and other.token == throw.token)
            _oppose(reader, post, throw, roll, next(defences, None))
        if roll and (band := attempt.outcome(roll.total)) and band.notable:
            desk.put(reader, post, DeskKind.PROMPT, amendments.idea(attempt, roll), roll.seq)
    if draft.call and draft.character:
        answers.give(reader, draft.call, draft.character, rolls[0])
    if draft.document.clues:
        _lay_clues(reader, post, draft.document)


def _oppose(reader: Reader, post: Post, throw: PlannedRoll, attack: Roll, defence: Roll | None) -> None:
    assert throw.attempt.opposes
    defender = db.session.get_one(Character, throw.attempt.opposes.id)
    asked = {"kind": "opposed", "token": throw.attempt.opposes.name, "roll": attack.seq, "audience": throw.audience}
    call = add(Call(post_id=post.id, clock=reader.campaign.clock, **asked))
    add(Answer(call_id=call.id, character_id=defender.id, roll=defence and defence.seq))
    answers.raise_contest(reader, post, attack, defender, defence)


def _lay_clues(reader: Reader, post: Post, document: markup.Document) -> None:
    """A clue that an edit kept has its call already, and with it the attempts that were made."""
    system = rules_for(reader.campaign)
    known = {call.id: call for call in db.session.scalars(select(Call).where(Call.post_id == post.id))}
    public = {clue.call for clue in redact(document, [], None).document.clues}
    for clue in document.passages:
        if clue.call:
            call = known.get(clue.call) or Call(id=clue.call, post_id=post.id, clock=reader.campaign.clock, kind="clue")
            call.token, call.target = system.split_clue(clue.value, reader.campaign.options)
            # An open roll at a private clue would give it away.
            call.secrecy = None if clue.call in public or document.whisper is not None else "secret"
            add(call)
