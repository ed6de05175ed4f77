"""Telling those whom a new roll concerns, within the transaction that stores it."""

from pbp.access import Reader
from pbp.db.session import add
from pbp.effects import desk, outbox
from pbp.models import Character, Notice, Post, Roll, db
from pbp.models.kinds import DeskKind
from pbp.models.notices import NoticeKind
from pbp.rules import Attempt


def tell_helpers(reader: Reader, post: Post, attempt: Attempt, roll: Roll | None) -> None:
    """Leaves a notice for the player of each character whose help an attempt claims."""
    for helper in attempt.helpers:
        member_id = db.session.get_one(Character, helper.id).member_id
        if member_id:
            add(Notice(member_id=member_id, kind=NoticeKind.HELPED, post_id=post.id, roll=roll.seq if roll else None))
            outbox.queue_news(reader, post)


def prompt_gms(reader: Reader, post: Post, attempt: Attempt, roll: Roll) -> None:
    """Puts a roll on the GMs' desk if the rules say that its outcome is worth narrating."""
    outcome = attempt.outcome(roll.total)
    if outcome and outcome.notable:
        desk.put(reader, post, DeskKind.PROMPT, outcome_idea(attempt, roll), roll.seq)


def outcome_idea(attempt: Attempt, roll: Roll) -> str:
    """Gives one of the rules' ideas for what a roll leads to, always the same one for that roll."""
    prompts = attempt.prompts(roll.total)
    return prompts[roll.seq % len(prompts)] if prompts else ""
