"""Adds unlisted characters, and removes what imports gave away of private channels and of deleted campaigns."""

import re
import secrets
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

CHAT_IMPORTS = """SELECT campaign_id, member_id, created_at FROM log_lines
    WHERE act IN ('imported the campaign from Discord', 'imported the campaign from Rolegate')"""
IMPORTED_SCENES = "SELECT id, title, private FROM scenes WHERE campaign_id = :campaign AND created_at <= :imported_at"
OPEN_POSTS = """FROM posts JOIN scenes ON scenes.id = posts.scene_id
    WHERE scenes.campaign_id = :campaign AND NOT scenes.private AND posts.audience = '*'"""
# A thread's title is the first 40 characters of its channel's name, this, and its own name.
THEN = " › "
# The acts in the log that name a placeholder or a character.
NAMING = re.compile(r"(?:handed the place of|handed) (.+) to .+|(?:took the place of|retired|brought back) (.+)")

transfers = sa.table(
    "transfers", sa.column("id"), sa.column("state"), sa.column("summary", sa.JSON), sa.column("choices", sa.JSON)
)
notes = sa.table(
    "notes", *map(sa.column, ("id", "campaign_id", "member_id", "title", "gm_only")), sa.column("document", sa.JSON)
)


def run(statement: str, **values: Any) -> sa.CursorResult[Any]:
    """Runs SQL with named parameters."""
    return op.get_bind().execute(sa.text(statement), values)


def upgrade() -> None:
    """Adds `characters.unlisted`, then mends each campaign that was imported from a chat."""
    op.add_column("characters", sa.Column("unlisted", sa.Boolean(), server_default=sa.false(), nullable=False))
    first_titles = forget_deleted_campaigns()
    for campaign, importer, imported_at in run(CHAT_IMPORTS).all():
        close_threads(campaign, imported_at)
        move_topics(campaign, imported_at, importer, first_titles)
        unlist_speakers(campaign, imported_at)


def forget_deleted_campaigns() -> dict[str, str]:
    """Empties the summary of every import that has no campaign. Returns the scene titles in the rest, by id."""
    living = set(run("SELECT id FROM campaigns EXCEPT SELECT unfinished FROM transfers").scalars())
    titles = {}
    for row in op.get_bind().execute(sa.select(transfers)).all():
        this = transfers.c.id == row.id
        if row.state != "done":
            op.get_bind().execute(transfers.update().where(this).values(summary={}, choices={}))
        elif row.summary["campaign"] in living:
            titles.update({scene["id"]: scene["title"] for scene in row.summary["scenes"]})
        else:
            op.get_bind().execute(transfers.delete().where(this))
    return titles


def close_threads(campaign: str, imported_at: object) -> None:
    """Makes a private channel's threads private, unless a GM has revealed one or somebody has written in it since."""
    scenes = run(IMPORTED_SCENES, campaign=campaign, imported_at=imported_at).all()
    private_channels = {scene.title[:40].strip(): scene.id for scene in scenes if scene.private}
    for scene in scenes:
        parent, is_thread, _ = scene.title.partition(THEN)
        if scene.private or not is_thread or parent not in private_channels:
            continue
        in_use = """SELECT 1 FROM log_lines
            WHERE campaign_id = :campaign AND scene_id = :scene AND act = 'revealed the scene to everyone'
            UNION SELECT 1 FROM posts JOIN revisions ON revisions.post_id = posts.id
            WHERE posts.scene_id = :scene AND revisions.salt <> ''"""
        if run(in_use, campaign=campaign, scene=scene.id).first():
            continue
        run("UPDATE scenes SET private = TRUE WHERE id = :scene", scene=scene.id)
        seats = """INSERT INTO seats (scene_id, member_id, since)
            SELECT scenes.id, members.id, 0 FROM scenes JOIN members ON members.campaign_id = scenes.campaign_id
            WHERE scenes.id = :scene AND (members.left_at IS NULL OR members.unclaimed) AND members.id IN (
                SELECT member_id FROM posts WHERE scene_id = :scene
                UNION SELECT member_id FROM seats WHERE scene_id = :channel AND since = 0)"""
        run(seats, scene=scene.id, channel=private_channels[parent])


def move_topics(campaign: str, imported_at: object, importer: str, first_titles: dict[str, str]) -> None:
    """Moves private channels' topics from the description to a note for the GMs. Each starts with "title: "."""
    headings: dict[str, bool] = {}
    for scene in run(IMPORTED_SCENES, campaign=campaign, imported_at=imported_at):
        for title in (scene.title, first_titles.get(scene.id, scene.title)):
            headings[f"{title}: "] = bool(scene.private) or headings.get(f"{title}: ", False)
    description = run("SELECT description FROM campaigns WHERE id = :campaign", campaign=campaign).scalar_one()
    kept: list[str] = []
    moved: list[str] = []
    is_private = False
    for line in description.split("\n"):
        # A topic runs on until the next one starts.
        starts = [private for heading, private in headings.items() if line.startswith(heading)]
        if starts:
            is_private = any(starts)
        if is_private:
            moved.append(line)
        else:
            kept.append(line)
    if not moved:
        return
    run("UPDATE campaigns SET description = :kept WHERE id = :campaign", kept="\n".join(kept), campaign=campaign)
    escaped = re.sub(r"[\\`*_~\[\]<>&|/!(){#]", r"\\\g<0>", "\n".join(moved).translate(str.maketrans("［【／", "[[/")))
    note = {"id": secrets.token_hex(8), "campaign_id": campaign, "member_id": importer, "gm_only": True}
    note |= {"title": "Topics of private channels", "document": {"v": 1, "body": [escaped]}}
    op.get_bind().execute(notes.insert().values(note))


def unlist_speakers(campaign: str, imported_at: object) -> None:
    """Unlists the imported characters that have no open post, and keeps lines of the log that name them for the GMs."""
    unlist = f"""UPDATE characters SET unlisted = TRUE WHERE campaign_id = :campaign AND created_at <= :imported_at
        AND id NOT IN (SELECT posts.character_id {OPEN_POSTS} AND posts.character_id IS NOT NULL)"""
    run(unlist, campaign=campaign, imported_at=imported_at)
    private_speakers = f"""SELECT name FROM characters WHERE campaign_id = :campaign AND unlisted
        UNION SELECT speaker FROM posts JOIN scenes ON scenes.id = posts.scene_id WHERE scenes.campaign_id = :campaign
        EXCEPT SELECT posts.speaker {OPEN_POSTS}"""
    names = set(run(private_speakers, campaign=campaign).scalars())
    log = run("SELECT id, act FROM log_lines WHERE campaign_id = :campaign AND audience = '*'", campaign=campaign)
    for line in log.all():
        named = NAMING.fullmatch(line.act)
        if named and (named[1] or named[2]) in names:
            run("UPDATE log_lines SET audience = ' ' WHERE id = :id", id=line.id)
