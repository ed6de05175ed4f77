from sqlalchemy import BigInteger, Index, text
from sqlalchemy.orm import Mapped, mapped_column, validates

from pbp.models.audience import Audience
from pbp.models.base import Base, CampaignId, Created, Flag, Json, MemberId, PostId
from pbp.proof import Pool

# Keys, amendments and voids are few among the rolls. A query uses their index only if it has these very words.
NOT_A_ROLL = text("kind <> 'roll'")
# The same goes for these states of a roll. One that is only waiting for approval is no secret.
RARE = {
    "voided": "rolls.void_reason IS NOT NULL",
    "amended": "rolls.amended",
    "added": "rolls.added_later",
    "secret": "(rolls.secrecy IS NOT NULL OR coalesce(rolls.held_for, rolls.audience) <> '*')",
}


class Key(Base):
    """A campaign's signing key, from the entry `seq` on. It never leaves the database."""

    __tablename__ = "keys"

    campaign_id: Mapped[CampaignId] = mapped_column(primary_key=True)
    seq: Mapped[int] = mapped_column(primary_key=True)
    private_key: Mapped[bytes]


class Entry(Base):
    """A line of the ledger, as it was hashed. Triggers refuse to change or delete it."""

    __tablename__ = "entries"
    __table_args__ = (Index(None, "campaign_id", "roll", "seq", sqlite_where=NOT_A_ROLL, postgresql_where=NOT_A_ROLL),)

    campaign_id: Mapped[CampaignId] = mapped_column(primary_key=True)
    seq: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    # The roll that this entry is, amends or voids, and so whose audience it has.
    roll: Mapped[int | None]
    body: Mapped[str]
    digest: Mapped[bytes]
    head: Mapped[bytes]


class Roll(Base):
    """A roll as it stands today: what pages show and filter by. The ledger is the proof of it."""

    __tablename__ = "rolls"
    __table_args__ = (
        Index(None, "post_id"),
        Index(None, "member_id", "seq"),
        Index(None, "character_id", "campaign_id", "seq"),
        *(
            Index(f"ix_rolls_{state}", "campaign_id", "seq", sqlite_where=text(words), postgresql_where=text(words))
            for state, words in RARE.items()
        ),
    )

    campaign_id: Mapped[CampaignId] = mapped_column(primary_key=True)
    seq: Mapped[int] = mapped_column(primary_key=True)
    post_id: Mapped[PostId]
    revision_id: Mapped[str]
    member_id: Mapped[MemberId]
    character_id: Mapped[str | None]
    speaker: Mapped[str]
    label: Mapped[str | None]
    added_later: Mapped[Flag]
    secrecy: Mapped[str | None]  # "secret" or "blind", as the token asked; later "revealed"
    created_at: Mapped[Created]

    # Fixed when it is rolled, so that moving its post widens nothing. Only a GM's reveal changes them.
    audience: Mapped[Audience]
    scene_id: Mapped[str]
    position: Mapped[int]
    # The audience that it gets when its held post is approved.
    held_for: Mapped[Audience | None]

    expression: Mapped[str]
    total: Mapped[int] = mapped_column(BigInteger)
    void_reason: Mapped[str | None]

    # Copied from `results` whenever that is set, so that filtering and counting need not read JSON.
    faces: Mapped[str]  # every die ever drawn for it, as " sides:face sides:face"
    outcome: Mapped[str | None]
    natural: Mapped[int | None]
    amended: Mapped[bool]

    # The first result, then one for each amendment.
    results: Mapped[list[Json]]

    @validates("results")
    def _summarise(self, _: str, results: list[Json]) -> list[Json]:
        self.faces = "".join(f" {sides}:{face}" for sides, face in sorted(Pool(each["draws"] for each in results)))
        self.outcome, self.natural, self.amended = results[-1]["outcome"], results[-1]["natural"], len(results) > 1
        return results

    @property
    def result(self) -> Json:
        return self.results[-1]

    @property
    def voided(self) -> bool:
        return self.void_reason is not None
