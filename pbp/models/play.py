"""Turn-taking and sheet history, under any rule system."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.base import Base, Created, Flag, Id, Json, MemberId, PostId, SceneId, part_of


class SheetVersion(Base):
    __tablename__ = "sheet_versions"

    character_id: Mapped[str] = mapped_column(part_of("characters.id"), primary_key=True)
    clock: Mapped[int] = mapped_column(primary_key=True)
    member_id: Mapped[MemberId]
    sheet: Mapped[Json]
    created_at: Mapped[Created]


class Call(Base):
    """A roll that is asked for: by a GM, by a clue or by an opposed roll. A hidden target stays here."""

    __tablename__ = "calls"

    id: Mapped[Id]
    post_id: Mapped[PostId] = mapped_column(index=True)
    kind: Mapped[str]
    token: Mapped[str]
    terms: Mapped[Json]
    due_at: Mapped[datetime | None]
    closed: Mapped[Flag]


class Answer(Base):
    """One character's single attempt at a call."""

    __tablename__ = "answers"

    call_id: Mapped[str] = mapped_column(part_of("calls.id"), primary_key=True)
    character_id: Mapped[str] = mapped_column(part_of("characters.id"), primary_key=True)
    roll: Mapped[int | None]


class Round(Base):
    __tablename__ = "rounds"

    id: Mapped[Id]
    scene_id: Mapped[SceneId] = mapped_column(index=True)
    number: Mapped[int]
    order: Mapped[str]
    closed: Mapped[Flag]


class Turn(Base):
    __tablename__ = "turns"

    round_id: Mapped[str] = mapped_column(part_of("rounds.id"), primary_key=True)
    character_id: Mapped[str] = mapped_column(part_of("characters.id"), primary_key=True)
    place: Mapped[int]
    initiative: Mapped[int | None] = mapped_column(BigInteger)
    actions_left: Mapped[int | None]
    due_at: Mapped[datetime | None]
    done: Mapped[Flag]
