"""The tables, the search index, and the triggers that tally posts and keep the ledger append-only."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

# `key` stands for the audience, which can be too long for an index on PostgreSQL.
TALLIES = """CREATE TABLE tallies (
    scene_id TEXT NOT NULL REFERENCES scenes (id) ON DELETE CASCADE, span INTEGER NOT NULL, block INTEGER NOT NULL,
    member_id TEXT NOT NULL, key TEXT NOT NULL, audience TEXT NOT NULL, posts INTEGER NOT NULL,
    PRIMARY KEY (scene_id, span, block, member_id, key))"""
RECOUNT = "AFTER UPDATE OF scene_id, position, member_id, audience ON posts"
INDEX = "INSERT INTO search_index (rowid, terms) VALUES (NEW.id, NEW.terms);"
UNINDEX = "INSERT INTO search_index (search_index, rowid, terms) VALUES ('delete', OLD.id, OLD.terms);"


def tally(row: str, step: int, digest: str = "") -> str:
    who = f"{row}.member_id, {digest}({row}.audience), {row}.audience"
    blocks = ", ".join(f"({row}.scene_id, {span}, {row}.position / {span}, {who}, {step})" for span in (256, 8192))
    return f"""INSERT INTO tallies VALUES {blocks}
    ON CONFLICT (scene_id, span, block, member_id, key) DO UPDATE SET posts = tallies.posts + excluded.posts;"""


# Entries may go only with their campaign, whose row is gone by the time that the delete cascades to them.
SQLITE = (
    """CREATE TRIGGER entries_no_update BEFORE UPDATE ON entries
    BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
    """CREATE TRIGGER entries_no_delete BEFORE DELETE ON entries
    WHEN EXISTS (SELECT 1 FROM campaigns WHERE id = OLD.campaign_id)
    BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
    # INSERT OR REPLACE deletes without firing a delete trigger.
    """CREATE TRIGGER entries_no_replace BEFORE INSERT ON entries
    WHEN EXISTS (SELECT 1 FROM entries WHERE campaign_id = NEW.campaign_id AND seq = NEW.seq)
    BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END""",
    f"{TALLIES} WITHOUT ROWID",
    f"CREATE TRIGGER posts_count AFTER INSERT ON posts BEGIN {tally('NEW', 1)} END",
    f"CREATE TRIGGER posts_recount {RECOUNT} BEGIN {tally('OLD', -1)} {tally('NEW', 1)} END",
    """CREATE VIRTUAL TABLE search_index
    USING fts5(terms, content=search_entries, content_rowid=id, tokenize=ascii, detail=none, columnsize=0)""",
    f"CREATE TRIGGER search_insert AFTER INSERT ON search_entries BEGIN {INDEX} END",
    f"CREATE TRIGGER search_update AFTER UPDATE ON search_entries BEGIN {UNINDEX} {INDEX} END",
    f"CREATE TRIGGER search_delete AFTER DELETE ON search_entries BEGIN {UNINDEX} END",
)
POSTGRESQL = (
    TALLIES,
    f"""CREATE FUNCTION count_posts() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF TG_OP = 'UPDATE' THEN {tally("OLD", -1, "md5")} END IF;
        {tally("NEW", 1, "md5")}
        RETURN NULL;
    END $$""",
    "CREATE TRIGGER posts_count AFTER INSERT ON posts FOR EACH ROW EXECUTE FUNCTION count_posts()",
    f"CREATE TRIGGER posts_recount {RECOUNT} FOR EACH ROW EXECUTE FUNCTION count_posts()",
    # Every search reads all of the pending list, which by default grows to 4 MB.
    "CREATE INDEX search_index ON search_entries USING gin (terms) WITH (gin_pending_list_limit = 256)",
    "CREATE INDEX search_index_newest ON search_entries (campaign_id, id)",
    """CREATE FUNCTION guard_entries() RETURNS trigger LANGUAGE plpgsql AS $$
    BEGIN
        IF TG_OP = 'DELETE' THEN
            IF NOT EXISTS (SELECT 1 FROM campaigns WHERE id = OLD.campaign_id) THEN RETURN OLD; END IF;
        END IF;
        RAISE EXCEPTION 'the ledger is append-only';
    END $$""",
    "CREATE TRIGGER entries_guard BEFORE UPDATE OR DELETE ON entries FOR EACH ROW EXECUTE FUNCTION guard_entries()",
    "CREATE TRIGGER entries_no_truncate BEFORE TRUNCATE ON entries EXECUTE FUNCTION guard_entries()",
)


def upgrade() -> None:
    op.create_table(
        "campaigns",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("rules", sa.Text(), nullable=False),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("shifted", sa.Integer(), nullable=False),
        sa.Column("archived", sa.Boolean(), nullable=False),
        sa.Column("followed", sa.Boolean(), nullable=False),
        sa.Column("has_waits", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_campaigns"),
    )
    op.create_table(
        "settings",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_settings"),
    )
    op.create_table(
        "sign_in_attempts",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("name_digest", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_sign_in_attempts"),
    )
    op.create_index("ix_sign_in_attempts_address", "sign_in_attempts", ["address"], unique=False)
    op.create_index("ix_sign_in_attempts_created_at", "sign_in_attempts", ["created_at"], unique=False)
    op.create_index("ix_sign_in_attempts_name_digest", "sign_in_attempts", ["name_digest"], unique=False)
    op.create_table(
        "users",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("name_key", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("is_admin", sa.Boolean(), nullable=False),
        sa.Column("suspended", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_users"),
        sa.UniqueConstraint("name_key", name="uq_users_name_key"),
    )
    op.create_table(
        "boundaries",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name="fk_boundaries_campaign_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_boundaries"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_boundaries_campaign_id", "boundaries", ["campaign_id"], unique=False)
    op.create_table(
        "changes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Text(), nullable=True),
        sa.Column("post_id", sa.Text(), nullable=True),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_changes_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_changes"),
        sqlite_autoincrement=True,
    )
    op.create_index(
        "ix_changes_campaign_id_scene_id_clock", "changes", ["campaign_id", "scene_id", "clock"], unique=False
    )
    op.create_table(
        "chapters",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("recap", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_chapters_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_chapters"),
    )
    op.create_index("ix_chapters_campaign_id", "chapters", ["campaign_id"], unique=False)
    op.create_table(
        "choices",
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("email", sa.JSON(), nullable=False),
        sa.Column("push", sa.JSON(), nullable=False),
        sa.Column("mail_time", sa.Text(), nullable=False),
        sa.Column("digest_hour", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_choices_user_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", name="pk_choices"),
    )
    op.create_table(
        "credentials",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_credentials_user_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("digest", name="pk_credentials"),
    )
    op.create_index("ix_credentials_user_id", "credentials", ["user_id"], unique=False)
    op.create_table(
        "entries",
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("roll", sa.Integer(), nullable=True),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("head", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_entries_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("campaign_id", "seq", name="pk_entries"),
    )
    op.create_index(
        "ix_entries_campaign_id_roll_seq",
        "entries",
        ["campaign_id", "roll", "seq"],
        unique=False,
        sqlite_where=sa.text("kind <> 'roll'"),
        postgresql_where=sa.text("kind <> 'roll'"),
    )
    op.create_table(
        "images",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("webp", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_images_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_images"),
    )
    op.create_index("ix_images_campaign_id", "images", ["campaign_id"], unique=False)
    op.create_table(
        "keys",
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("private_key", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_keys_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("campaign_id", "seq", name="pk_keys"),
    )
    op.create_table(
        "mailboxes",
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("address", sa.Text(), nullable=True),
        sa.Column("unconfirmed", sa.Text(), nullable=True),
        sa.Column("confirm_code", sa.Text(), nullable=True),
        sa.Column("confirm_by", sa.DateTime(), nullable=True),
        sa.Column("unsubscribe_code", sa.Text(), nullable=False),
        sa.Column("asked_at", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_mailboxes_user_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", name="pk_mailboxes"),
        sa.UniqueConstraint("unsubscribe_code", name="uq_mailboxes_unsubscribe_code"),
    )
    op.create_table(
        "members",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("is_owner", sa.Boolean(), nullable=False),
        sa.Column("muted", sa.Boolean(), nullable=False),
        sa.Column("on_approval", sa.Boolean(), nullable=False),
        sa.Column("joined_at", sa.DateTime(), nullable=False),
        sa.Column("left_at", sa.DateTime(), nullable=True),
        sa.Column("unclaimed", sa.Boolean(), nullable=False),
        sa.Column("successor_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_members_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_members_user_id", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_members"),
        sa.UniqueConstraint("user_id", "campaign_id", name="uq_members_user_id_campaign_id"),
    )
    op.create_index("ix_members_campaign_id", "members", ["campaign_id"], unique=False)
    op.create_table(
        "outbox",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=True),
        sa.Column("user_id", sa.Text(), nullable=True),
        sa.Column("channel", sa.Text(), nullable=False),
        sa.Column("subject", sa.JSON(), nullable=False),
        sa.Column("line", sa.Text(), nullable=True),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_outbox_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_outbox_user_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_outbox"),
    )
    op.create_index("ix_outbox_due_at", "outbox", ["due_at"], unique=False)
    op.create_index("ix_outbox_line_id", "outbox", ["line", "id"], unique=False)
    op.create_table(
        "paces",
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("hours", sa.Integer(), nullable=False),
        sa.Column("auto_skip", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_paces_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("campaign_id", name="pk_paces"),
    )
    op.create_table(
        "scenes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("ooc", sa.Boolean(), nullable=False),
        sa.Column("private", sa.Boolean(), nullable=False),
        sa.Column("approval", sa.Boolean(), nullable=False),
        sa.Column("locked", sa.Boolean(), nullable=False),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.Column("paused", sa.Boolean(), nullable=False),
        sa.Column("warnings", sa.Text(), nullable=False),
        sa.Column("chapter_id", sa.Text(), nullable=True),
        sa.Column("round_id", sa.Text(), nullable=True),
        sa.Column("has_waits", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_scenes_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_scenes"),
    )
    op.create_index("ix_scenes_campaign_id", "scenes", ["campaign_id"], unique=False)
    op.create_table(
        "transfers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=True),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("unfinished", sa.Text(), nullable=True),
        sa.Column("step", sa.Text(), nullable=False),
        sa.Column("percent", sa.Integer(), nullable=False),
        sa.Column("summary", sa.JSON(), nullable=False),
        sa.Column("choices", sa.JSON(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("alive_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_transfers_user_id", ondelete="SET NULL"),
        sa.PrimaryKeyConstraint("id", name="pk_transfers"),
    )
    op.create_table(
        "webhooks",
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("url", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("quiet_until", sa.DateTime(), nullable=True),
        sa.Column("stopped", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_webhooks_campaign_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("campaign_id", name="pk_webhooks"),
    )
    op.create_table(
        "characters",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("sheet", sa.JSON(), nullable=False),
        sa.Column("sheet_open", sa.Boolean(), nullable=False),
        sa.Column("portrait_id", sa.Text(), nullable=True),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name="fk_characters_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_characters_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(
            ["portrait_id"], ["images.id"], name="fk_characters_portrait_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("id", name="pk_characters"),
    )
    op.create_index("ix_characters_campaign_id", "characters", ["campaign_id"], unique=False)
    op.create_table(
        "devices",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("user_id", sa.Text(), nullable=False),
        sa.Column("credential", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("endpoint", sa.Text(), nullable=False),
        sa.Column("public_key", sa.LargeBinary(), nullable=False),
        sa.Column("secret", sa.LargeBinary(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["credential"], ["credentials.digest"], name="fk_devices_credential", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="fk_devices_user_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_devices"),
        sa.UniqueConstraint("endpoint", name="uq_devices_endpoint"),
    )
    op.create_index("ix_devices_credential", "devices", ["credential"], unique=False)
    op.create_index("ix_devices_user_id", "devices", ["user_id"], unique=False)
    op.create_table(
        "invites",
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("place_id", sa.Text(), nullable=True),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_invites_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_invites_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("code", name="pk_invites"),
    )
    op.create_index("ix_invites_campaign_id", "invites", ["campaign_id"], unique=False)
    op.create_table(
        "log_lines",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("act", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Text(), nullable=True),
        sa.Column("post_id", sa.Text(), nullable=True),
        sa.Column("roll", sa.Integer(), nullable=True),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_log_lines_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_log_lines_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("id", name="pk_log_lines"),
    )
    op.create_index("ix_log_lines_campaign_id_clock", "log_lines", ["campaign_id", "clock"], unique=False)
    op.create_index("ix_log_lines_member_id", "log_lines", ["member_id"], unique=False)
    op.create_table(
        "notes",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("title", sa.Text(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("gm_only", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_notes_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_notes_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("id", name="pk_notes"),
    )
    op.create_index("ix_notes_campaign_id", "notes", ["campaign_id"], unique=False)
    op.create_table(
        "pictures",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("height", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("webp", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_pictures_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_pictures_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("id", name="pk_pictures"),
    )
    op.create_index("ix_pictures_campaign_id", "pictures", ["campaign_id"], unique=False)
    op.create_index("ix_pictures_member_id", "pictures", ["member_id"], unique=False)
    op.create_table(
        "presences",
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("away_from", sa.DateTime(), nullable=True),
        sa.Column("away_until", sa.DateTime(), nullable=True),
        sa.Column("orders", sa.Text(), nullable=False),
        sa.Column("level", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["member_id"], ["members.id"], name="fk_presences_member_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("member_id", name="pk_presences"),
    )
    op.create_table(
        "read_marks",
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_read_marks_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_read_marks_scene_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("scene_id", "member_id", name="pk_read_marks"),
    )
    op.create_table(
        "rounds",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("order", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_rounds_scene_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_rounds"),
    )
    op.create_index("ix_rounds_scene_id", "rounds", ["scene_id"], unique=False)
    op.create_table(
        "saved_drafts",
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("thread", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("character", sa.Text(), nullable=False),
        sa.Column("reply_to", sa.Text(), nullable=False),
        sa.Column("attached", sa.Boolean(), nullable=False),
        sa.Column("answers", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_saved_drafts_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_saved_drafts_scene_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("scene_id", "member_id", "thread", name="pk_saved_drafts"),
    )
    op.create_table(
        "seats",
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("since", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_seats_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_seats_scene_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("scene_id", "member_id", name="pk_seats"),
    )
    op.create_table(
        "posts",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("character_id", sa.Text(), nullable=True),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("narration", sa.Boolean(), nullable=False),
        sa.Column("reply_to", sa.Text(), nullable=True),
        sa.Column("attached", sa.Boolean(), nullable=False),
        sa.Column("has_calls", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("latest_id", sa.Text(), nullable=False),
        sa.Column("approved_id", sa.Text(), nullable=True),
        sa.Column("review", sa.Text(), nullable=True),
        sa.Column("review_note", sa.Text(), nullable=False),
        sa.Column("circle", sa.Text(), nullable=False),
        sa.Column("circle_label", sa.Text(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("erased", sa.Boolean(), nullable=False),
        sa.Column("hidden_reason", sa.Text(), nullable=True),
        sa.Column("struck", sa.Boolean(), nullable=False),
        sa.Column("locked", sa.Boolean(), nullable=False),
        sa.Column("pinned_at", sa.Integer(), nullable=True),
        sa.Column("reactions", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("edited_for", sa.Text(), nullable=True),
        sa.Column("gm_edited_for", sa.Text(), nullable=True),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("insiders", sa.Text(), nullable=True),
        sa.Column("html", sa.Text(), nullable=False),
        sa.Column("excerpt", sa.Text(), nullable=False),
        sa.Column("ooc", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["character_id"], ["characters.id"], name="fk_posts_character_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_posts_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(
            ["reply_to"], ["posts.id"], name="fk_posts_reply_to", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_posts_scene_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_posts"),
    )
    op.create_index(
        "ix_posts_campaign_id",
        "posts",
        ["campaign_id"],
        unique=False,
        sqlite_where=sa.text("withdrawn = 1"),
        postgresql_where=sa.text("withdrawn"),
    )
    op.create_index(
        "ix_posts_character_id_scene_id",
        "posts",
        ["character_id", "scene_id"],
        unique=False,
        sqlite_where=sa.text("character_id IS NOT NULL"),
    )
    op.create_index(
        "ix_posts_member_id_scene_id_position", "posts", ["member_id", "scene_id", "position"], unique=False
    )
    op.create_index(
        "ix_posts_reply_to", "posts", ["reply_to"], unique=False, sqlite_where=sa.text("reply_to IS NOT NULL")
    )
    op.create_index(
        "ix_posts_scene_id_pinned_at",
        "posts",
        ["scene_id", "pinned_at"],
        unique=False,
        sqlite_where=sa.text("pinned_at IS NOT NULL"),
    )
    op.create_index("ix_posts_scene_id_position", "posts", ["scene_id", "position"], unique=True)
    op.create_table(
        "sheet_versions",
        sa.Column("character_id", sa.Text(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("sheet", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["character_id"], ["characters.id"], name="fk_sheet_versions_character_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_sheet_versions_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("character_id", "clock", name="pk_sheet_versions"),
    )
    op.create_index("ix_sheet_versions_member_id", "sheet_versions", ["member_id"], unique=False)
    op.create_table(
        "turns",
        sa.Column("round_id", sa.Text(), nullable=False),
        sa.Column("character_id", sa.Text(), nullable=False),
        sa.Column("place", sa.Integer(), nullable=False),
        sa.Column("initiative", sa.BigInteger(), nullable=True),
        sa.Column("actions_left", sa.Integer(), nullable=True),
        sa.Column("done", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["character_id"], ["characters.id"], name="fk_turns_character_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["round_id"], ["rounds.id"], name="fk_turns_round_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("round_id", "character_id", name="pk_turns"),
    )
    op.create_index("ix_turns_character_id", "turns", ["character_id"], unique=False)
    op.create_table(
        "calls",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("token", sa.Text(), nullable=False),
        sa.Column("bar", sa.Text(), nullable=True),
        sa.Column("bar_open", sa.Boolean(), nullable=False),
        sa.Column("secrecy", sa.Text(), nullable=True),
        sa.Column("roll", sa.Integer(), nullable=True),
        sa.Column("audience", sa.Text(), nullable=True),
        sa.Column("closed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_calls_post_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_calls"),
    )
    op.create_index("ix_calls_post_id", "calls", ["post_id"], unique=False)
    op.create_table(
        "desk_items",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("roll", sa.Integer(), nullable=True),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["campaign_id"], ["campaigns.id"], name="fk_desk_items_campaign_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_desk_items_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_desk_items_post_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_desk_items"),
    )
    op.create_index("ix_desk_items_campaign_id_outcome", "desk_items", ["campaign_id", "outcome"], unique=False)
    op.create_index("ix_desk_items_member_id", "desk_items", ["member_id"], unique=False)
    op.create_index("ix_desk_items_post_id", "desk_items", ["post_id"], unique=False)
    op.create_table(
        "picture_uses",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("picture_id", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=True),
        sa.Column("note_id", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["note_id"], ["notes.id"], name="fk_picture_uses_note_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["picture_id"], ["pictures.id"], name="fk_picture_uses_picture_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_picture_uses_post_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_picture_uses"),
    )
    op.create_index("ix_picture_uses_note_id", "picture_uses", ["note_id"], unique=False)
    op.create_index("ix_picture_uses_picture_id", "picture_uses", ["picture_id"], unique=False)
    op.create_index("ix_picture_uses_post_id", "picture_uses", ["post_id"], unique=False)
    op.create_table(
        "revisions",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("salt", sa.Text(), nullable=False),
        sa.Column("document", sa.JSON(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("nonce", sa.Text(), nullable=False),
        sa.Column("fingerprint", sa.Text(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_revisions_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_revisions_post_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_revisions"),
        sa.UniqueConstraint("member_id", "nonce", name="uq_revisions_member_id_nonce"),
    )
    op.create_index("ix_revisions_post_id_clock", "revisions", ["post_id", "clock"], unique=False)
    op.create_table(
        "rolls",
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("revision_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("character_id", sa.Text(), nullable=True),
        sa.Column("speaker", sa.Text(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("added_later", sa.Boolean(), nullable=False),
        sa.Column("secrecy", sa.Text(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("held_for", sa.Text(), nullable=True),
        sa.Column("expression", sa.Text(), nullable=False),
        sa.Column("total", sa.BigInteger(), nullable=False),
        sa.Column("void_reason", sa.Text(), nullable=True),
        sa.Column("faces", sa.Text(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=True),
        sa.Column("natural", sa.Integer(), nullable=True),
        sa.Column("amended", sa.Boolean(), nullable=False),
        sa.Column("results", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_rolls_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_rolls_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_rolls_post_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("campaign_id", "seq", name="pk_rolls"),
    )
    op.create_index(
        "ix_rolls_added",
        "rolls",
        ["campaign_id", "seq"],
        unique=False,
        sqlite_where=sa.text("rolls.added_later"),
        postgresql_where=sa.text("rolls.added_later"),
    )
    op.create_index(
        "ix_rolls_amended",
        "rolls",
        ["campaign_id", "seq"],
        unique=False,
        sqlite_where=sa.text("rolls.amended"),
        postgresql_where=sa.text("rolls.amended"),
    )
    op.create_index(
        "ix_rolls_character_id_campaign_id_seq", "rolls", ["character_id", "campaign_id", "seq"], unique=False
    )
    op.create_index("ix_rolls_member_id_seq", "rolls", ["member_id", "seq"], unique=False)
    op.create_index("ix_rolls_post_id", "rolls", ["post_id"], unique=False)
    op.create_index(
        "ix_rolls_secret",
        "rolls",
        ["campaign_id", "seq"],
        unique=False,
        sqlite_where=sa.text("(rolls.secrecy IS NOT NULL OR coalesce(rolls.held_for, rolls.audience) <> '*')"),
        postgresql_where=sa.text("(rolls.secrecy IS NOT NULL OR coalesce(rolls.held_for, rolls.audience) <> '*')"),
    )
    op.create_index(
        "ix_rolls_voided",
        "rolls",
        ["campaign_id", "seq"],
        unique=False,
        sqlite_where=sa.text("rolls.void_reason IS NOT NULL"),
        postgresql_where=sa.text("rolls.void_reason IS NOT NULL"),
    )
    op.create_table(
        "search_entries",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("posted_at", sa.DateTime(), nullable=False),
        sa.Column("terms", sa.Text().with_variant(postgresql.TSVECTOR(), "postgresql"), nullable=False),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_search_entries_post_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_search_entries"),
        sa.UniqueConstraint("post_id", name="uq_search_entries_post_id"),
    )
    op.create_table(
        "spends",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=False),
        sa.Column("roll", sa.Integer(), nullable=True),
        sa.Column("character_id", sa.Text(), nullable=False),
        sa.Column("counter", sa.Text(), nullable=True),
        sa.Column("round_id", sa.Text(), nullable=True),
        sa.Column("amount", sa.BigInteger(), nullable=False),
        sa.Column("is_damage", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["character_id"], ["characters.id"], name="fk_spends_character_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_spends_post_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_spends"),
    )
    op.create_index("ix_spends_character_id", "spends", ["character_id"], unique=False)
    op.create_index("ix_spends_post_id", "spends", ["post_id"], unique=False)
    op.create_table(
        "waits",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("campaign_id", sa.Text(), nullable=False),
        sa.Column("scene_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("source", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=True),
        sa.Column("member_id", sa.Text(), nullable=True),
        sa.Column("character_id", sa.Text(), nullable=True),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("audience", sa.Text(), nullable=False),
        sa.Column("clock", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("due_at", sa.DateTime(), nullable=True),
        sa.Column("reminded", sa.Boolean(), nullable=False),
        sa.Column("excused", sa.Boolean(), nullable=False),
        sa.Column("lapsed", sa.Boolean(), nullable=False),
        sa.Column("halted", sa.Boolean(), nullable=False),
        sa.Column("done_for", sa.Text(), nullable=True),
        sa.Column("done_at", sa.DateTime(), nullable=True),
        sa.Column("waived", sa.Text(), nullable=True),
        sa.Column("ended", sa.Integer(), nullable=True),
        sa.Column("over", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["campaign_id"], ["campaigns.id"], name="fk_waits_campaign_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["character_id"], ["characters.id"], name="fk_waits_character_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_waits_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_waits_post_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_waits_scene_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_waits"),
    )
    op.create_index("ix_waits_campaign_id_over", "waits", ["campaign_id", "over"], unique=False)
    op.create_index("ix_waits_character_id_over", "waits", ["character_id", "over"], unique=False)
    op.create_index("ix_waits_member_id_over", "waits", ["member_id", "over"], unique=False)
    op.create_index("ix_waits_post_id_over", "waits", ["post_id", "over"], unique=False)
    op.create_index("ix_waits_scene_id_over", "waits", ["scene_id", "over"], unique=False)
    op.create_index("ix_waits_source", "waits", ["source"], unique=False)
    op.create_table(
        "answers",
        sa.Column("call_id", sa.Text(), nullable=False),
        sa.Column("character_id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=True),
        sa.Column("roll", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["call_id"], ["calls.id"], name="fk_answers_call_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(
            ["character_id"], ["characters.id"], name="fk_answers_character_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_answers_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.PrimaryKeyConstraint("call_id", "character_id", name="pk_answers"),
    )
    op.create_index("ix_answers_character_id_roll", "answers", ["character_id", "roll"], unique=False)
    op.create_index("ix_answers_member_id", "answers", ["member_id"], unique=False)
    op.create_table(
        "notices",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("member_id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("post_id", sa.Text(), nullable=True),
        sa.Column("wait_id", sa.Text(), nullable=True),
        sa.Column("scene_id", sa.Text(), nullable=True),
        sa.Column("roll", sa.Integer(), nullable=True),
        sa.Column("seen", sa.Boolean(), nullable=False),
        sa.Column("late", sa.Boolean(), nullable=False),
        sa.Column("routed", sa.Boolean(), nullable=False),
        sa.Column("for_digest", sa.Boolean(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["member_id"], ["members.id"], name="fk_notices_member_id", initially="DEFERRED", deferrable=True
        ),
        sa.ForeignKeyConstraint(["post_id"], ["posts.id"], name="fk_notices_post_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["scene_id"], ["scenes.id"], name="fk_notices_scene_id", ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["wait_id"], ["waits.id"], name="fk_notices_wait_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("id", name="pk_notices"),
    )
    op.create_index(
        "ix_notices_may_wait",
        "notices",
        ["member_id", "created_at"],
        unique=False,
        sqlite_where=sa.text("(kind = 'returned' OR NOT seen AND kind IN ('mention', 'whisper', 'helped', 'paused'))"),
        postgresql_where=sa.text(
            "(kind = 'returned' OR NOT seen AND kind IN ('mention', 'whisper', 'helped', 'paused'))"
        ),
    )
    op.create_index("ix_notices_member_id_created_at", "notices", ["member_id", "created_at"], unique=False)
    op.create_index("ix_notices_post_id", "notices", ["post_id"], unique=False)
    op.create_index("ix_notices_scene_id", "notices", ["scene_id"], unique=False)
    op.create_index("ix_notices_wait_id", "notices", ["wait_id"], unique=False)
    for statement in SQLITE if op.get_bind().dialect.name == "sqlite" else POSTGRESQL:
        op.execute(statement)
