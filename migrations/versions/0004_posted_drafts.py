"""Gives each saved draft an id, and records the drafts that have been posted."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

# An id need only differ from its writer's others.
NAME_DRAFTS = """UPDATE saved_drafts SET draft_id = scene_id || thread, clock = (
    SELECT campaigns.clock FROM campaigns JOIN scenes ON scenes.campaign_id = campaigns.id
    WHERE scenes.id = saved_drafts.scene_id) WHERE text != ''"""


def upgrade() -> None:
    """Adds the columns, gives the existing drafts ids, and creates `posted_drafts`."""
    op.add_column("saved_drafts", sa.Column("draft_id", sa.Text(), nullable=False, server_default=""))
    op.add_column("saved_drafts", sa.Column("clock", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("saved_drafts", sa.Column("posted_id", sa.Text()))
    op.add_column("saved_drafts", sa.Column("posted_nonce", sa.Text()))
    op.execute(NAME_DRAFTS)
    op.create_table(
        "posted_drafts",
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("draft_id", sa.Text(), nullable=False),
        sa.Column("nonce", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["member_id"], ["members.id"], name="fk_posted_drafts_member_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("member_id", "draft_id", name="pk_posted_drafts"),
    )
