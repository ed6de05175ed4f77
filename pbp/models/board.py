"""What posts have cost."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from pbp.models.base import Base, CharacterId, Flag, Id, PostId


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
