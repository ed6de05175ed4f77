"""Giving a character to another player."""

from pbp import access
from pbp.access import Reader
from pbp.actions import secrets
from pbp.actions.base import moderating, record
from pbp.errors import Conflict, Refusal
from pbp.models import Character
from pbp.models.audience import only


def hand_over(reader: Reader, character: Character, member_id: str | None, secrets_follow: bool = False) -> None:
    """With no member, it becomes a non-player character. Old posts keep their author."""
    with moderating(reader):
        heir = access.member_in(reader, member_id) if member_id else None
        if heir and heir.role == "spectator":
            raise Refusal(f"{heir.name} is a spectator. Make them a player first.", field="member")
        if character.member_id == (heir and heir.id):
            raise Conflict(f"{character.name} is in those hands already.")
        if heir and secrets_follow:
            secrets.pass_on(reader, character, heir)
        character.member_id = heir.id if heir else None
        record(reader, f"handed {character.name} to {heir.name if heir else 'the GMs'}")
        if heir and secrets_follow:
            record(reader, f"let {heir.name} read the past secrets of {character.name}", audience=only([heir.id]))
