"""Seeds years of play in minutes: 1,000 posts, a "season", are made through the API, and their rows are then copied.

Each copy has its own ids, times, ledger numbers and town name. The database's triggers fill the search index and the
post counts as they do in real use. Copied ledger entries are not signed or chained, so that ledger does not verify.
"""

import random
import re
from collections.abc import Callable
from itertools import accumulate, product
from typing import Any

from flask import Flask
from rich.console import Console
from rich.progress import track
from sqlalchemy import JSON, Column, Connection, Table, Text, cast, func, select, update

from pbp.accounts.commands import issue_credential
from pbp.accounts.queries import user_named
from pbp.db.engine import on_sqlite
from pbp.models import Base, Campaign, Character, Entry, Member, Post, Scene, db, now
from pbp.posts import search_terms
from tests.support import cast as people
from tests.support.outbox import drain

SEASON = 1000
COPIED_TABLES = (
    *("posts", "revisions", "search_entries", "changes", "entries", "rolls", "log_lines", "desk_items"),
    *("calls", "answers", "notices", "sheet_versions", "waits"),
)
# A town's name, in one post of the season. Each copy spells it differently, so every such word is rare.
RARE_WORD = "quaxholm"
SYLLABLES = ("ba", "dor", "el", "fen", "gi", "hul", "ka", "lor", "mi", "nes", "or", "pel", "ru", "sta", "tho", "vey")
WORDS = ["the", "she", "and", "lantern", "door", "river", "stone", "whispers", "runs", "cold"]
WORDS += random.Random(0).sample(["".join(each) for each in product(SYLLABLES, repeat=3)], 4000)
# As in real prose, a word's share falls with its rank.
SHARES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
TOKENS = ("Stealth: 1d20+5", "Attack: 1d20+7 vs DC 15", "2d6+3", "4d6kh3", "1d100", "Lore: 1d20+2 adv")
ROOT = "The map is pinned here. Answer under it."
# The rows of a database table: for each column's name, its values.
Columns = dict[str, tuple[Any, ...]]


class Returning(people.Person):
    """Somebody whose account is in the database already."""

    def __init__(self, app: Flask, name: str) -> None:
        people.Browser.__init__(self, app)
        with app.app_context(), self.client.session_transaction() as session:
            user = user_named(name).id
            self.name = name
            self.token = issue_credential(user, "api")
            session["_user_id"] = issue_credential(user, "browser")
            self.member = db.session.scalar(select(Member.id).filter_by(user_id=user))
            own = select(Character.id).where(Character.member_id.is_not(None)).filter_by(member_id=self.member)
            self.character = db.session.scalar(own.order_by(Character.created_at).limit(1))


class Played(people.Table):
    """The campaign that `play` left in a database, with its people signed in."""

    def __init__(self, app: Flask) -> None:
        self.app = app
        self.gm = Returning(app, "Keeper")
        self.player = Returning(app, "Player")
        self.second = Returning(app, "Second")
        self.spectator = Returning(app, "Watcher")
        self.outsider = Returning(app, "Outsider")
        with app.app_context():
            scene = db.session.scalars(select(Scene).filter_by(ooc=False).order_by(Scene.created_at)).first()
            self.id = scene.campaign_id
            self.scene = scene.id
            self.path = f"/campaigns/{self.id}"
            first_post = select(Post.id).filter_by(scene_id=scene.id, audience="*").order_by(Post.position).limit(1)
            # The first post has an answer from every hundredth post after it.
            self.root = db.session.scalar(first_post)
            halfway = db.session.get_one(Campaign, self.id).clock // 2
            self.middle = db.session.scalar(first_post.where(Post.position > halfway))


def prose(chance: random.Random, words: int) -> str:
    """Returns a sentence of that many random words."""
    return " ".join(chance.choices(WORDS, cum_weights=SHARES, k=words)).capitalize() + "."


def play(app: Flask, posts: int) -> None:
    """Seeds an empty database with a campaign of that many posts, in whole seasons."""
    table = people.Table(app)
    chance = random.Random(0)
    guests = [table.join(f"Guest {name}", character=name) for name in ("Odo", "Ilse", "Sable")]
    private_scene = table.open_scene("The crypt below", members=[table.player.member, guests[0].member])
    ooc_scene = table.open_scene("Table talk", ooc=True)
    root = table.gm.post(table.scene, ROOT)["id"]
    with app.app_context():
        began = db.session.get_one(Campaign, table.id).clock
    _play_season(table, chance, guests, private_scene, ooc_scene, root)
    with app.app_context():
        drain()
        _copy_season(table.id, began, root, copies=posts // SEASON - 1)

    # What is open now is the same at any size. The second player has read nothing.
    for _ in range(10):
        flagged = table.second.post(table.scene, prose(chance, 40) + " [[1d20]]")["id"]
        table.player.api("POST", f"/posts/{flagged}/flag", reason="Is this right?")
    table.gm.api("POST", f"/posts/{root}/pin")
    for person in (table.gm, table.player):
        for scene in (table.scene, private_scene, ooc_scene):
            latest = person.posts(scene, "?limit=1")[0]["id"]
            person.api("POST", f"/posts/{latest}/read")
    with app.app_context():
        drain()


def _play_season(
    table: people.Table,
    chance: random.Random,
    guests: list[people.Person],
    private_scene: str,
    ooc_scene: str,
    root: str,
) -> None:
    """Makes a season's posts.

    Nine in ten are in one scene. Three in ten roll, one in eight has a secret, and one in six is a reply.
    """
    recent = root
    for number in range(SEASON):
        text = prose(chance, chance.randint(8, 70))
        author = chance.choice([table.player, table.second, *guests, table.gm])
        if number % 10 in (1, 4, 7):
            secrecy = "secret " if chance.random() < 0.05 else ""
            text += f" [[{secrecy}{chance.choice(TOKENS)}]] {prose(chance, 5)}"

        scene = table.scene
        reply = {}
        if number % 20 == 9:
            author = chance.choice([table.player, guests[0], table.gm])
            scene = private_scene
        elif number % 20 == 19:
            scene = ooc_scene
        elif number % 100 == 50:
            reply["reply_to"] = root
        elif chance.random() < 0.17:
            reply["reply_to"] = recent

        luck = chance.random()
        addressee = chance.choice(("Wren", "Tam Underbough", "Odo"))
        if scene == private_scene and addressee == "Tam Underbough":
            # Tam is not in that scene, so a passage for Tam would be refused.
            addressee = "Wren"
        if number == SEASON // 2:
            text += f" They make for {RARE_WORD}."
        elif luck < 0.1:
            text += f" [private={addressee}]{prose(chance, 9)}[/private]"
        elif luck < 0.125:
            text = f"/w gm {text}"
        elif luck < 0.15:
            text = f"@Wren {text}"

        post = author.post(scene, text, **reply)
        if scene == table.scene and not text.startswith("/w"):
            recent = post["id"]
            _follow_up(table, chance, author, post)


def _follow_up(table: people.Table, chance: random.Random, author: people.Person, post: dict[str, Any]) -> None:
    """Sometimes follows a post with an edit, a flag, a strike, a reaction, a sheet's change, a void or a call."""
    gm = table.gm
    path = f"/posts/{post['id']}"
    luck = chance.random()
    if luck < 0.04:
        author.api("PATCH", path, text=f"{post['text']} {prose(chance, 6)}")
    elif luck < 0.07:
        table.player.api("POST", f"{path}/flag", reason=prose(chance, 6))
    elif luck < 0.08:
        gm.api("POST", f"{path}/strike", reason=prose(chance, 6))
    elif luck < 0.13:
        table.second.api("PUT", f"{path}/reactions/agree")
    elif luck < 0.15:
        table.player.api("PATCH", f"/characters/{table.player.character}", sheet={"counters": {"HP": int(luck * 999)}})
    elif luck < 0.16 and post["rolls"]:
        gm.api("POST", f"{table.path}/rolls/{post['rolls'][0]['seq']}/void", reason="Cocked")
    elif 0.16 < luck < 0.165:
        call = gm.api("POST", f"/scenes/{table.scene}/calls", token="1d20")["calls"][0]["id"]
        gm.api("POST", f"/calls/{call}/close")
    # An edit or a flag may have put something on the desk.
    if luck < 0.07:
        for item in gm.api("GET", "/desk")["items"]:
            gm.api("POST", f"/desk/{item['id']}/dismiss")


def _copy_season(campaign: str, began: int, root: str, copies: int) -> None:
    """Stores that many more copies of all that was played since the campaign's clock read `began`."""
    connection = db.session.connection()
    tables = {}
    for name in COPIED_TABLES:
        columns = _read_season(connection, Base.metadata.tables[name], began, root)
        if columns:
            tables[name] = columns
    ids = set(tables["revisions"]["nonce"])
    for columns in tables.values():
        ids.update(columns.get("id", ()))
    ticks = connection.scalar(select(Campaign.clock)) - began
    entries = connection.scalar(select(func.max(Entry.seq))) - 1
    if on_sqlite():
        db.session.commit()
        for pragma in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-500000"):
            db.session.connection().exec_driver_sql(f"PRAGMA {pragma}")
    for copy in track(range(1, copies + 1), "Seeding", console=Console(stderr=True)):
        rewrites = _rewrites(campaign, ids, copy, copy * ticks, copy * entries)
        for name, columns in tables.items():
            _insert_copy(name, columns, rewrites)
    db.session.execute(update(Campaign).values(clock=Campaign.clock + copies * ticks))
    db.session.commit()
    if not on_sqlite():
        # As autovacuum would have, over the years.
        db.session.connection(execution_options={"isolation_level": "AUTOCOMMIT"}).exec_driver_sql("VACUUM ANALYZE")
    db.session.remove()
    db.engine.dispose()


def _read_season(connection: Connection, table: Table, began: int, root: str) -> Columns:
    """Returns the season's rows in one database table, as the driver gives them. With no rows, it is empty."""
    columns = [column for column in table.c if not _is_serial_id(column)]
    query = select(*(cast(column, Text) if isinstance(column.type, JSON) else column for column in columns))
    if "clock" in table.c:
        query = query.where(table.c.clock > began)
    if "position" in table.c:
        query = query.where(table.c.position > began)
    if "post_id" in table.c:
        query = query.where(table.c.post_id.is_distinct_from(root))
    if "kind" in table.c:
        # The ledger's first entry.
        query = query.where(table.c.kind != "key")
    rows = connection.execute(query).cursor.fetchall()
    if not rows:
        return {}
    return {column.name: tuple(row[index] for row in rows) for index, column in enumerate(columns)}


def _is_serial_id(column: Column[Any]) -> bool:
    """Whether the database numbers this column by itself."""
    return column.name == "id" and column.primary_key and column.type.python_type is int


def _insert_copy(name: str, columns: Columns, rewrites: dict[str, Callable[[Any], Any]]) -> None:
    """Inserts one copy of a season's rows into the database table of that name."""
    values = [map(rewrites[key], old) if key in rewrites else old for key, old in columns.items()]
    rows = list(zip(*values, strict=True))
    names = ", ".join(f'"{key}"' for key in columns)
    parameter = "?" if on_sqlite() else "%s"
    parameters = ", ".join([parameter] * len(columns))
    if name == "search_entries" and on_sqlite():
        # The full-text index writes a segment for each statement, so all the rows go in one.
        parameters = "), (".join([parameters] * len(rows))
        rows = [tuple(value for row in rows for value in row)]
    db.session.connection().exec_driver_sql(f"INSERT INTO {name} ({names}) VALUES ({parameters})", rows)


def _rewrites(campaign: str, ids: set[str], copy: int, ticks: int, entries: int) -> dict[str, Callable[[Any], Any]]:
    """Returns, for each column that differs in this copy, the function from an old value to its new one."""
    new_ids = {old: f"{old[:-5]}{int(old[-5:], 16) ^ copy:05x}" for old in ids}
    moment = f"{now():%Y-%m-%d %H:%M:%S.%f}"
    rare_word = RARE_WORD + "".join(SYLLABLES[int(digit, 16)] for digit in f"{copy:x}")
    old_term, new_term = search_terms.terms(campaign, [RARE_WORD, rare_word])

    def adding(amount: int) -> Callable[[int | None], int | None]:
        return lambda old: old + amount if old else old

    def renumbering(pattern: str) -> Callable[[str], str]:
        """The pattern's first group is what stands before a roll's number, and its second is the number."""
        numbers = re.compile(pattern)

        def rewrite(text: str) -> str:
            renumbered = numbers.sub(lambda found: f"{found[1]}{int(found[2]) + entries}", text)
            return renumbered.replace(RARE_WORD, rare_word)

        return rewrite

    references = ("id", "post_id", "reply_to", "latest_id", "approved_id", "revision_id", "call_id", "wait_id")
    return {
        **dict.fromkeys((*references, "source", "nonce"), lambda old: new_ids.get(old, old)),
        **dict.fromkeys(("clock", "position", "ended"), adding(ticks)),
        **dict.fromkeys(("seq", "roll"), adding(entries)),
        **dict.fromkeys(("created_at", "posted_at"), lambda _: moment),
        "html": renumbering(r'(/rolls/|data-roll=")(\d+)'),
        "document": renumbering(r"(, |\[)(\d+)"),
        "terms": lambda old: old.replace(old_term, new_term),
    }
