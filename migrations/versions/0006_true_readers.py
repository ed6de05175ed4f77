"""Adds what hand-overs, moves and putting back need to remember."""

from collections.abc import Sequence

import sqlalchemy as sa
from alembic import op

from pbp.members.authorship import Authorship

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

members = sa.table(
    "members",
    *map(sa.column, ("id", "campaign_id", "name", "role", "successor_id")),
    sa.column("joined_at", sa.DateTime),
    sa.column("left_at", sa.DateTime),
)
characters = sa.table("characters", *map(sa.column, ("id", "campaign_id", "member_id")))
log = sa.table("log_lines", *map(sa.column, ("campaign_id", "member_id", "act")), sa.column("created_at", sa.DateTime))
posts = sa.table(
    "posts",
    *map(sa.column, ("id", "member_id", "character_id")),
    sa.column("created_at", sa.DateTime),
    sa.column("by_player", sa.Boolean),
)
BATCH_ROWS = 1000


def upgrade() -> None:
    """Adds the columns and `past_seats`, and fills in what the log can tell."""
    op.add_column("posts", sa.Column("by_player", sa.Boolean()))
    for campaign_id in op.get_bind().scalars(sa.text("SELECT id FROM campaigns")).all():
        mark_posts_by_players(campaign_id)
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


def mark_posts_by_players(campaign_id: str) -> None:
    """Sets `by_player` on each post that was written as one of a campaign's characters."""
    connection = op.get_bind()

    def rows(table: sa.TableClause) -> Sequence[sa.RowMapping]:
        return connection.execute(sa.select(table).where(table.c.campaign_id == campaign_id)).mappings().all()

    authorship = Authorship(rows(members), rows(characters), rows(log))
    for character in rows(characters):
        written = connection.execute(sa.select(posts).where(posts.c.character_id == character["id"])).mappings()
        ids: dict[bool, list[str]] = {True: [], False: []}
        for post in written:
            ids[authorship.by_player(post)].append(post["id"])
        for by_player, alike in ids.items():
            for start in range(0, len(alike), BATCH_ROWS):
                batch = alike[start : start + BATCH_ROWS]
                connection.execute(posts.update().where(posts.c.id.in_(batch)).values(by_player=by_player))
