"""Posts that do not record who played their character are judged by the roles of their day, not by today's."""

from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, select

from pbp import config
from pbp.app import create_app
from pbp.models import Post, db
from tests.support.archives import packed, unpacked
from tests.support.moderating import do
from tests.transfer.chats import Game
from tests.transfer.test_archives import gone
from tests.transfer.test_strange_archives import changed
from tests.transfer.test_upgrading_imports import IMPORTED, LATER, THEN, insert

EARLIER = THEN.replace(year=2020)

# By author's name: their role today, whether they have the character today, the log since they posted, and the answer.
AUTHORS = {
    "Player": ("player", False, [], True),
    "Keeper": ("gm", False, [], False),
    "Playing GM": ("gm", True, [], True),
    "Took it later": ("gm", True, ["handed Troll to Took it later"], False),
    "Promoted": ("gm", False, ["made Promoted a GM"], True),
    "Demoted": ("player", False, ["made Demoted a player"], False),
    "Up and down": ("player", False, ["made Up and down a GM", "made Up and down a player"], True),
    "Down and up": ("gm", False, ["made Down and up a player", "made Down and up a GM"], False),
    "Watching": ("spectator", True, ["made Watching a spectator"], True),
    "Unknowable": ("spectator", False, ["made Unknowable a spectator"], False),
    "Came back": ("player", False, ["left the campaign"], False),
    "Was removed": ("player", False, ["removed Was removed"], False),
    "Renamed": ("player", False, ["made Old name a player", "took the place of Old name"], False),
}


def first_release(add):
    add("campaigns", id="game")
    add("scenes", id="scene", campaign_id="game")
    positions = iter(range(100))

    def author(name, role, plays=False, acts=(), **member):
        add("members", id=name, name=name, role=role, campaign_id="game", **({"joined_at": EARLIER} | member))
        add("characters", id=name, member_id=name if plays else None, campaign_id="game")
        add("posts", id=name, scene_id="scene", position=next(positions), member_id=name, character_id=name)
        for day, act in enumerate(acts, 1):
            add(
                "log_lines",
                id=act + name,
                campaign_id="game",
                member_id=name,
                act=act,
                created_at=LATER.replace(day=day),
            )

    for name, (role, plays, acts, _) in AUTHORS.items():
        author(name, role, plays, acts)
    author("Gone", "player", acts=["removed Gone"], left_at=IMPORTED)
    for name, role, imported_role in (("Was a GM", "player", "gm"), ("Was a player", "gm", "player")):
        author(name, role, joined_at=LATER)
        imported = {"role": imported_role, "joined_at": EARLIER, "left_at": IMPORTED, "successor_id": name}
        add("members", id=f"imported {name}", campaign_id="game", **imported)


def test_an_upgrade_reads_from_the_log_who_wrote_as_a_player(new_database):
    settings = config.load({"DATABASE_URL": new_database()})
    engine = create_engine(settings.database_url)
    alembic = Config()
    alembic.set_main_option("script_location", str(config.SHIPPED / "migrations"))
    with engine.begin() as connection:
        alembic.attributes["connection"] = connection
        command.upgrade(alembic, "0001")
        schema = MetaData()
        schema.reflect(connection, only=lambda name, _: not name.startswith("search"))
        first_release(lambda table, **values: insert(connection, schema.tables, table, **values))
    engine.dispose()
    with create_app(settings).app_context():
        found = dict(db.session.execute(select(Post.id, Post.by_player)).all())
        db.session.close()
        db.engine.dispose()
    expected = {name: by_player for name, (*_, by_player) in AUTHORS.items()}
    assert found == expected | {"Gone": True, "Was a GM": False, "Was a player": True}


def imported_from_first_release(table):
    """Imports the game anew without what that release did not record, and lets in a new player."""
    unrecorded = dict.fromkeys(("by_player", "own_limit", "past_readers"))
    game = Game(table.gm, packed(changed(unpacked(gone(table)), "posts", unrecorded)))
    return game.admit(table.outsider)


def give_with_secrets(table, character, new_player):
    table.gm.api("POST", f"/characters/{character}/hand-over", member=new_player.member, secrets_follow=True)


def test_an_old_archives_posts_follow_by_the_roles_of_their_day(table):
    wren = table.player.character
    deputy = table.join("Deputy", role="gm")
    deputy.post(table.scene, "She smiles. [private]Possessed.[/private]", character=wren)
    crypt = table.open_scene("The crypt", members=[table.player.member])
    table.player.post(crypt, "She digs. [private]For gold.[/private]")
    table.gm.api("PATCH", f"{table.path}/members/{deputy.member}", role="player")
    table.gm.api("PATCH", f"{table.path}/members/{table.player.member}", role="gm")
    table.gm.api("POST", f"/characters/{wren}/hand-over", member=None)
    new_player = imported_from_first_release(table)
    give_with_secrets(table, wren, new_player)
    assert new_player.texts(table.scene) == ["She smiles."]
    assert new_player.texts(crypt) == ["She digs. [private]For gold.[/private]"]


def test_a_whisper_that_the_first_release_moved_out_of_a_private_scene_follows(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    do(table, table.gm.post(crypt, "/w Wren A voice."), "move", scene=table.scene)
    new_player = imported_from_first_release(table)
    give_with_secrets(table, table.player.character, new_player)
    assert new_player.texts(table.scene) == ["/w Wren A voice."]
