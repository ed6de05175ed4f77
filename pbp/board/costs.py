"""The card that charges a post's tokens to their characters. Nothing of it is shown."""

from collections.abc import Collection

from pbp.access import Reader
from pbp.board import spending
from pbp.errors import require
from pbp.models import Roll, Spend
from pbp.models.base import Json
from pbp.posts.cards import CardKind, PostChange, RollChange
from pbp.posts.writing.commit import StoredPost
from pbp.posts.writing.planning import PlannedRoll
from pbp.posts.writing.prepare import PreparedPost
from pbp.rules.fields import MAX_NUMBER
from pbp.turns.order import ensure_may_act


class CostKind(CardKind[list[PlannedRoll]]):
    """Takes the counters and actions that a post uses, and gives them back if it is undone."""

    tables = (Spend,)

    def prepare(self, reader: Reader, post: PreparedPost) -> list[PlannedRoll] | None:
        """Finds the tokens that cost something, and refuses actions that the character's turn does not allow."""
        acts = [planned for planned in post.planned_rolls if _actions_used(post, planned)]
        if acts and post.character:
            actions = sum(_actions_used(post, planned) for planned in acts)
            ensure_may_act(post.scene, post.character, actions, acts[-1].span)
        return [planned for planned in post.planned_rolls if _has_cost(post, planned)] or None

    def store(self, reader: Reader, stored: StoredPost, plan: list[PlannedRoll]) -> None:
        """Takes each cost from its character."""
        for planned, roll in stored.rolls:
            if not planned.character or not _has_cost(stored.prepared, planned):
                continue
            seq = roll.seq if roll else None
            for counter, amount in planned.attempt.spends.items():
                spending.take(reader, stored.post, seq, planned.character, counter, amount)
            if actions := _actions_used(stored.prepared, planned):
                spending.use_actions(reader, stored.prepared.scene, stored.post, seq, planned.character, actions)

    def posts_changed(self, reader: Reader, post_ids: Collection[str], change: PostChange) -> None:
        """Gives back what undone posts spent, and takes it again when they are put back."""
        if change == PostChange.UNDONE:
            spending.refund_posts(reader, post_ids)
        elif change == PostChange.PUT_BACK:
            spending.take_again(reader, post_ids)

    def roll_changed(self, reader: Reader, roll: Roll, change: RollChange) -> None:
        """Gives back what a voided roll spent, or what an amended one no longer uses."""
        if change == RollChange.VOIDED:
            spending.undo_roll(reader, roll)
        elif change == RollChange.AMENDED:
            spending.reprice(reader, roll, roll.result.get("spends", {}))

    def check_imported_row(self, table: str, row: Json) -> None:
        """Refuses a cost that is of nothing, of two things, or out of range."""
        require(bool(row["counter"]) != bool(row["round_id"]), "it must spend either a counter or a round’s actions")
        require(all(0 <= row[name] <= MAX_NUMBER for name in ("amount", "refunded")), "its amount is out of range")


def _has_cost(post: PreparedPost, planned: PlannedRoll) -> bool:
    """Whether a roll costs its character anything. One that a card added is free."""
    if planned.added_token:
        return False
    return bool(planned.attempt.spends or _actions_used(post, planned))


def _actions_used(post: PreparedPost, planned: PlannedRoll) -> int:
    """Gives the actions that a roll uses. One that was asked for, or is made for somebody else, uses none."""
    if planned.proxy or post.answered:
        return 0
    return planned.attempt.actions
