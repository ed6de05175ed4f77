"""Calls, costs, turns and sheet history, under any rule system."""

from sqlalchemy import BigInteger, Index
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.audience import Audience
from pbp.models.base import Base, CharacterId, Created, Flag, Id, Json, MemberId, PostId, SceneId, part_of


class SheetVersion(Base):
    """A character's sheet as one change left it, and who made that change."""

    __tablename__ = "sheet_versions"

    character_id: Mapped[str] = mapped_column(part_of("characters.id"), primary_key=True)
    clock: Mapped[int] = mapped_column(primary_key=True)
    member_id: Mapped[MemberId] = mapped_column(index=True)
    sheet: Mapped[Json]
    created_at: Mapped[Created]


class Call(Base):
    """A roll that is asked for: a GM's `call`, a `clue`, or the defence in an `opposed` roll."""

    __tablename__ = "calls"

    id: Mapped[Id]
    post_id: Mapped[PostId] = mapped_column(index=True)
    clock: Mapped[int]
    kind: Mapped[str]
    # What to roll or, in an opposed roll, the defender as the attacker named them.
    token: Mapped[str]
    # What the total must reach. Unless it is open it stays here, and enters no token, preview or ledger.
    target: Mapped[str | None] = mapped_column("bar")
    target_open: Mapped[Flag] = mapped_column("bar_open")
    secrecy: Mapped[str | None]
    # The attack, and who may see it once it is answered.
    roll: Mapped[int | None]
    audience: Mapped[Audience | None]
    closed: Mapped[Flag]


class Answer(Base):
    """One character's single attempt at a call. It has no roll until it is made."""

    __tablename__ = "answers"
    __table_args__ = (Index(None, "character_id", "roll"), Index(None, "member_id"))

    call_id: Mapped[str] = mapped_column(part_of("calls.id"), primary_key=True)
    character_id: Mapped[CharacterId] = mapped_column(primary_key=True)
    # Whose character it was at the attempt: a clue allows each player one.
    member_id: Mapped[MemberId | None]
    roll: Mapped[int | None]


class Spend(Base):
    """What a post took from a character, kept so that it can be given back."""

    __tablename__ = "spends"

    id: Mapped[Id]
    post_id: Mapped[PostId] = mapped_column(index=True)
    roll: Mapped[int | None]
    character_id: Mapped[CharacterId] = mapped_column(index=True)
    # A counter on the sheet or, with a round instead, that round's actions.
    counter: Mapped[str | None]
    round_id: Mapped[str | None]
    amount: Mapped[int] = mapped_column(BigInteger)
    # What striking its post gave back, and putting the post back takes again.
    refunded: Mapped[int] = mapped_column(BigInteger, default=0, server_default="0")
    is_damage: Mapped[Flag]


class Round(Base):
    """One round of turns in a scene."""

    __tablename__ = "rounds"

    id: Mapped[Id]
    scene_id: Mapped[SceneId] = mapped_column(index=True)
    number: Mapped[int]
    # How its turns are ordered.
    order: Mapped[str]


class Turn(Base):
    """One character's turn in a round."""

    __tablename__ = "turns"

    round_id: Mapped[str] = mapped_column(part_of("rounds.id"), primary_key=True)
    character_id: Mapped[CharacterId] = mapped_column(primary_key=True, index=True)
    position: Mapped[int] = mapped_column("place")
    initiative: Mapped[int | None] = mapped_column(BigInteger)
    # None under rules that do not count actions.
    actions_left: Mapped[int | None]
    done: Mapped[Flag]
