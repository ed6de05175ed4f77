from sqlalchemy import select

from pbp.access import Reader
from pbp.models import Boundary, db

KINDS = ("line", "veil")


def boundaries(reader: Reader) -> list[Boundary]:
    """In alphabetical order, which says nothing of who wrote them or when."""
    found = db.session.scalars(select(Boundary).where(Boundary.campaign_id == reader.campaign.id))
    return sorted(found, key=lambda each: (each.kind, each.text.casefold()))
