"""Adds what hand-overs, moves and putting back need to remember."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

# Those who left lost their seats with no record. The log tells whether a scene ever had a latecomer, in which case
# their own first post is the earliest that they are known to have read, and whether they were taken out of it.
SEATS_OF_THOSE_WHO_LEFT = """INSERT INTO past_seats (scene_id, member_id, since)
    SELECT scenes.id, members.id, CASE WHEN EXISTS (
        SELECT 1 FROM log_lines WHERE log_lines.campaign_id = scenes.campaign_id AND log_lines.scene_id = scenes.id
        AND log_lines.act LIKE 'let % into the scene, from now on'
    ) THEN min(posts.position) ELSE 0 END
    FROM members JOIN posts ON posts.member_id = members.id JOIN scenes ON scenes.id = posts.scene_id
    WHERE members.left_at IS NOT NULL AND NOT members.unclaimed AND members.role <> 'gm' AND scenes.private
    AND NOT EXISTS (
        SELECT 1 FROM log_lines WHERE log_lines.campaign_id = scenes.campaign_id AND log_lines.scene_id = scenes.id
        AND log_lines.act = 'took ' || members.name || ' out of the scene'
    )
    GROUP BY scenes.id, scenes.campaign_id, members.id"""


def upgrade() -> None:
    op.add_column("posts", sa.Column("by_player", sa.Boolean()))
    for name in ("addressees", "past_readers", "own_limit", "early_readers"):
        op.add_column("posts", sa.Column(name, sa.Text()))
    op.add_column("spends", sa.Column("refunded", sa.BigInteger(), nullable=False, server_default="0"))

    with op.batch_alter_table("log_lines") as log_lines:
        for name in ("from_scene_id", "to_scene_id"):
            log_lines.add_column(sa.Column(name, sa.Text()))
            log_lines.create_foreign_key(f"fk_log_lines_{name}", "scenes", [name], ["id"], ondelete="SET NULL")
            log_lines.create_index(f"ix_log_lines_{name}", [name], sqlite_where=sa.text(f"{name} IS NOT NULL"))

    op.create_table(
        "past_seats",
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("since", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_past_seats_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_past_seats_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("scene_id", "member_id", name="pk_past_seats"),
    )
    op.create_index("ix_past_seats_member_id", "past_seats", ["member_id"])
    op.execute(sa.text(SEATS_OF_THOSE_WHO_LEFT))
