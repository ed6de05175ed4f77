"""The card that puts characters into a round, by the initiative rolls of its post. Nothing of it is shown."""

from dataclasses import dataclass

from pbp import access, live
from pbp.access import Reader
from pbp.db.session import add
from pbp.errors import Conflict
from pbp.models import Round, Turn
from pbp.posts.cards import CardKind, CardRequest
from pbp.posts.writing.commit import StoredPost
from pbp.posts.writing.prepare import PreparedPost
from pbp.turns.order import TurnOrder, new_turn, save_order, turn_order


@dataclass(frozen=True)
class InitiativeRequest(CardRequest):
    """Asks that the characters whom a post rolls for join the scene's round."""

    # How a new round is played: one of `order.ORDERS`.
    order: str


class InitiativeKind(CardKind[InitiativeRequest]):
    """Starts a round, or adds to the one that is being played."""

    def prepare(self, reader: Reader, post: PreparedPost) -> InitiativeRequest | None:
        """Refuses a character who is in the round already."""
        request = post.submission.card
        if not isinstance(request, InitiativeRequest):
            return None
        order = turn_order(post.scene)
        for character_id in post.submission.rolling:
            if order and (participant := order.of(character_id)):
                raise Conflict(f"{participant.character.name} is in the round already.")
        return request

    def store(self, reader: Reader, stored: StoredPost, plan: InitiativeRequest) -> None:
        """Gives each character a turn, by its roll."""
        scene = stored.prepared.scene
        order = turn_order(scene)
        if order is None:
            order = TurnOrder(add(Round(scene_id=scene.id, number=1, order=plan.order)), [])
        scene.round_id = order.round.id
        turns = [participant.turn for participant in order.participants]
        totals = {roll.character_id: roll.total for _, roll in stored.rolls if roll}
        for character_id in stored.prepared.submission.rolling:
            total = totals[character_id]
            turn = new_turn(reader, order.round, access.character_in(reader, character_id), total)
            turns.insert(_index_for(total, turns), turn)
        save_order(turns)
        live.announce(reader, scene.id)


def _index_for(initiative: int, turns: list[Turn]) -> int:
    """Gives the index behind all who rolled as high, which leaves a GM's own reordering alone."""
    for index, turn in enumerate(turns):
        if (turn.initiative or 0) < initiative:
            return index
    return len(turns)
