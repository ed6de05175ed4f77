"""Years of play in minutes: one season is played through the API, and its rows are then copied many times over.

Each copy has its own ids, times, ledger numbers and place name. The database's triggers fill the search index and the
unread tallies as they do in real use. Copied ledger entries are not signed or chained, so that ledger does not verify.
"""

import random
import re
from collections.abc import Callable
from itertools import accumulate, product
from typing import Any

from flask import Flask
from rich.console import Console
from rich.progress import track
from sqlalchemy import JSON, Connection, Table, Text, cast, func, select, update

from pbp.accounts.commands import issue_credential
from pbp.accounts.queries import user_named
from pbp.db.engine import on_sqlite
from pbp.models import Base, Campaign, Character, Entry, Member, Post, Scene, db, now
from pbp.posts import search_terms
from tests.support import cast as people
from tests.support.outbox import drain

SEASON = 1000
COPIED = "posts revisions search_entries changes entries rolls log_lines desk_items calls answers notices"
COPIED += " sheet_versions waits"
# Stands in one post of the season. Each copy spells it differently, so every such word is rare.
PLACE = "quaxholm"
SYLLABLES = ("ba", "dor", "el", "fen", "gi", "hul", "ka", "lor", "mi", "nes", "or", "pel", "ru", "sta", "tho", "vey")
WORDS = ["the", "she", "and", "lantern", "door", "river", "stone", "whispers", "runs", "cold"]
WORDS += random.Random(0).sample(["".join(each) for each in product(SYLLABLES, repeat=3)], 4000)
# As in real prose, a word's share falls with its rank.
SHARES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
TOKENS = ("Stealth: 1d20+5", "Attack: 1d20+7 vs DC 15", "2d6+3", "4d6kh3", "1d100", "Lore: 1d20+2 adv")
ROOT = "The map is pinned here. Answer under it."


class Returning(people.Person):
    """Somebody whose account is in the database already."""

    def __init__(self, app: Flask, name: str) -> None:
        people.Browser.__init__(self, app)
        with app.app_context(), self.client.session_transaction() as session:
            user = user_named(name).id
            self.name, self.token, session["_user_id"] = (
                name,
                issue_credential(user, "api"),
                issue_credential(user, "browser"),
            )
            self.member = db.session.scalar(select(Member.id).filter_by(user_id=user))
            own = select(Character.id).where(Character.member_id.is_not(None)).filter_by(member_id=self.member)
            self.character = db.session.scalar(own.order_by(Character.created_at).limit(1))


class Played(people.Table):
    """The table that `play` left in a database."""

    def __init__(self, app: Flask) -> None:
        names = ("Keeper", "Player", "Second", "Watcher", "Outsider")
        self.gm, self.player, self.second, self.spectator, self.outsider = (Returning(app, name) for name in names)
        with app.app_context():
            scene = db.session.scalars(select(Scene).filter_by(ooc=False).order_by(Scene.created_at)).first()
            self.app, self.id, self.scene, self.path = (
                app,
                scene.campaign_id,
                scene.id,
                f"/campaigns/{scene.campaign_id}",
            )
            ids = select(Post.id).filter_by(scene_id=scene.id, audience="*").order_by(Post.position).limit(1)
            # The first post has an answer from every hundredth post after it.
            self.root = db.session.scalar(ids)
            self.middle = db.session.scalar(ids.where(Post.position > db.session.get_one(Campaign, self.id).clock // 2))


def prose(chance: random.Random, words: int) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=SHARES, k=words)).capitalize() + "."


def play(app: Flask, posts: int) -> None:
    """Nine posts in ten are in one scene. Three in ten roll, one in eight has a secret, and one in six is a reply."""
    table, chance = people.Table(app), random.Random(0)
    gm, player = table.gm, table.player
    players = [
        player,
        table.second,
        *(table.join(f"Guest {name}", character=name) for name in ("Odo", "Ilse", "Sable")),
    ]
    aside = table.open_scene("The crypt below", members=[player.member, players[2].member])
    talk = table.open_scene("Table talk", ooc=True)
    root = recent = gm.post(table.scene, ROOT)["id"]
    with app.app_context():
        began = db.session.get_one(Campaign, table.id).clock
    for number in range(SEASON):
        text, author, scene, more = prose(chance, chance.randint(8, 70)), chance.choice([*players, gm]), table.scene, {}
        if number % 10 in (1, 4, 7):
            text += f" [[{'secret ' * (chance.random() < 0.05)}{chance.choice(TOKENS)}]] {prose(chance, 5)}"
        if number % 20 == 9:
            author, scene = chance.choice([player, players[2], gm]), aside
        elif number % 20 == 19:
            scene = talk
        elif number % 100 == 50:
            more["reply_to"] = root
        elif chance.random() < 0.17:
            more["reply_to"] = recent
        secret, whom = chance.random(), chance.choice(("Wren", "Tam Underbough", "Odo"))
        if number == SEASON // 2:
            text += f" They make for {PLACE}."
        elif secret < 0.1:
            text += f" [private={whom}]{prose(chance, 9)}[/private]"
        elif secret < 0.125:
            text = f"/w gm {text}"
        elif secret < 0.15:
            text = f"@Wren {text}"
        post = author.post(scene, text, **more)
        if scene == table.scene and not text.startswith("/w"):
            recent = post["id"]
            _aftermath(table, chance, author, post)
    with app.app_context():
        drain()
        _multiply(table.id, began, root, posts // SEASON - 1)
    # What is open now is the same at any size. The second player has read nothing.
    for _ in range(10):
        recent = table.second.post(table.scene, prose(chance, 40) + " [[1d20]]")["id"]
        player.api("POST", f"/posts/{recent}/flag", reason="Is this right?")
    gm.api("POST", f"/posts/{root}/pin")
    for person in (gm, player):
        for scene in (table.scene, aside, talk):
            person.api("POST", f"/posts/{person.posts(scene, '?limit=1')[0]['id']}/read")
    with app.app_context():
        drain()


def _aftermath(table: people.Table, chance: random.Random, author: people.Person, post: dict[str, Any]) -> None:
    gm, path, luck = table.gm, f"/posts/{post['id']}", chance.random()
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
    for item in gm.api("GET", "/desk")["items"] if luck < 0.07 else ():
        gm.api("POST", f"/desk/{item['id']}/dismiss")


def _season(connection: Connection, table: Table, began: int, root: str) -> dict[str, tuple[Any, ...]]:
    """The season's rows as the driver gives them, a column at a time."""
    columns = [each for each in table.c if (each.name, each.type.python_type if each.primary_key else 0) != ("id", int)]
    query = select(*(cast(each, Text) if isinstance(each.type, JSON) else each for each in columns))
    for name, played in (
        ("clock", lambda clock: clock > began),
        ("position", lambda position: position > began),
        ("post_id", lambda post: post.is_distinct_from(root)),
        ("kind", lambda kind: kind != "key"),
    ):
        query = query.where(played(table.c[name])) if name in table.c else query
    rows = connection.execute(query).cursor.fetchall()
    return dict(zip((each.name for each in columns), zip(*rows, strict=True), strict=False))


def _multiply(campaign: str, began: int, root: str, copies: int) -> None:
    connection = db.session.connection()
    tables = {name: _season(connection, Base.metadata.tables[name], began, root) for name in COPIED.split()}
    tables = {name: columns for name, columns in tables.items() if columns}
    ids = {each for columns in tables.values() for each in columns.get("id", ())} | set(tables["revisions"]["nonce"])
    ticks = connection.scalar(select(Campaign.clock)) - began
    entries = connection.scalar(select(func.max(Entry.seq))) - 1
    mark = "?" if on_sqlite() else "%s"
    if on_sqlite():
        db.session.commit()
        for pragma in ("journal_mode=OFF", "synchronous=OFF", "cache_size=-500000"):
            db.session.connection().exec_driver_sql(f"PRAGMA {pragma}")
    for copy in track(range(1, copies + 1), "Seeding", console=Console(stderr=True)):
        changes = _changes(campaign, ids, copy, copy * ticks, copy * entries)
        for name, columns in tables.items():
            values = [map(changes[key], each) if key in changes else each for key, each in columns.items()]
            names, marks = ", ".join(f'"{key}"' for key in columns), ", ".join(mark for _ in columns)
            rows = list(zip(*values, strict=True))
            if name == "search_entries" and on_sqlite():
                # The full-text index writes a segment for each statement.
                marks = "), (".join([marks] * len(rows))
                rows = [tuple(value for row in rows for value in row)]
            db.session.connection().exec_driver_sql(f"INSERT INTO {name} ({names}) VALUES ({marks})", rows)
    db.session.execute(update(Campaign).values(clock=Campaign.clock + copies * ticks))
    db.session.commit()
    if not on_sqlite():
        # As autovacuum would have, over the years.
        db.session.connection(execution_options={"isolation_level": "AUTOCOMMIT"}).exec_driver_sql("VACUUM ANALYZE")
    db.session.remove()
    db.engine.dispose()


def _changes(campaign: str, ids: set[str], copy: int, ticks: int, entries: int) -> dict[str, Callable[[Any], Any]]:
    """For each column that differs in this copy, what becomes of its values."""
    renamed = {old: f"{old[:-5]}{int(old[-5:], 16) ^ copy:05x}" for old in ids}
    moment, place = f"{now():%Y-%m-%d %H:%M:%S.%f}", PLACE + "".join(SYLLABLES[int(each, 16)] for each in f"{copy:x}")
    old_term, new_term = search_terms.terms(campaign, [PLACE, place])

    def renumbering(pattern: str) -> Callable[[str], str]:
        numbers = re.compile(pattern)
        return lambda text: numbers.sub(lambda each: f"{each[1]}{int(each[2]) + entries}", text).replace(PLACE, place)

    references = ("id", "post_id", "reply_to", "latest_id", "approved_id", "revision_id", "call_id", "wait_id")
    return {
        **dict.fromkeys((*references, "source", "nonce"), lambda old: renamed.get(old, old)),
        **dict.fromkeys(("clock", "position", "ended"), lambda old: old and old + ticks),
        **dict.fromkeys(("seq", "roll"), lambda old: old and old + entries),
        **dict.fromkeys(("created_at", "posted_at"), lambda _: moment),
        "html": renumbering(r'(/rolls/|data-roll=")(\d+)'),
        "document": renumbering(r"(, |\[)(\d+)"),
        "terms": lambda old: old.replace(old_term, new_term),
    }
