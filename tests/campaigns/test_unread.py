import re
from random import Random

from sqlalchemy import insert, select, update

from pbp.db.session import transaction
from pbp.models import Campaign, Post, db, new_id
from pbp.models.audience import EVERYONE, only


def unread(table, person, scene):
    return next(each["unread"] for each in person.api("GET", f"{table.path}/scenes")["scenes"] if each["id"] == scene)


def fill(table, scene, positions, choose=dict):
    """Copies of one post, at these positions."""
    model = table.gm.post(scene, "Rain.")["id"]
    with table.app.app_context(), transaction():
        row = db.session.execute(select(Post.__table__).where(Post.id == model)).one()._asdict()
        rows = [row | {"id": new_id(), "position": position} | choose() for position in positions]
        db.session.execute(insert(Post.__table__), rows)
        db.session.execute(update(Campaign).values(clock=max(positions)))
    return rows


def test_counts_are_exact_from_any_mark_across_every_size_of_block(table):
    chance, me, other = Random(7), table.player.member, table.second.member
    edges = [255, 256, 257, 511, 512, 8191, 8192, 8193, 65535, 65536]
    positions = sorted({*edges, *chance.sample(range(100, 1000), 200), *chance.sample(range(1000, 100_000), 300)})
    audiences = [EVERYONE, EVERYONE, only([me]), only([other])]
    rows = fill(
        table,
        table.scene,
        positions,
        lambda: {"audience": chance.choice(audiences), "member_id": chance.choice([me, other])},
    )
    theirs = [row for row in rows if row["member_id"] != me and row["audience"] != only([other])]
    assert unread(table, table.player, table.scene) == len(theirs) + 1 > 100
    assert f">{len(theirs) + 1}<" in table.player.page(f"/c/{table.id}")
    for row in rows:
        if row["audience"] != only([other]) and (row["position"] in edges or chance.random() < 0.05):
            table.player.api("POST", f"/posts/{row['id']}/read")
            assert unread(table, table.player, table.scene) == sum(
                each["position"] > row["position"] for each in theirs
            )


def test_counts_follow_hiding_moving_approval_and_late_seats(table):
    crypt = table.open_scene("Crypt", members=[table.player.member], approval=True)
    fill(table, crypt, [40_000])
    table.gm.api("PUT", f"/scenes/{crypt}/members/{table.second.member}")
    fill(table, table.scene, [80_000])
    held, said = table.player.post(crypt, "Mercy.")["id"], table.gm.post(crypt, "None.")["id"]

    def counts():
        return unread(table, table.second, crypt), unread(table, table.second, table.scene)

    assert counts() == (1, 2)
    for post, action, more, expected in (
        (held, "approve", {}, (2, 2)),
        (said, "hide", {}, (1, 2)),
        (said, "restore", {}, (2, 2)),
        (said, "move", {"scene": table.scene}, (1, 3)),
    ):
        table.gm.api("POST", f"/posts/{post}/{action}", reason="Why not", **more)
        assert counts() == expected, action


def test_a_scene_opens_at_the_first_unread_post_and_can_be_marked_without_scripts(table):
    ids = [row["id"] for row in fill(table, table.scene, range(100, 220))]
    assert f'href="/s/{table.scene}?after="' in table.player.page(f"/c/{table.id}")
    table.player.api("POST", f"/posts/{ids[9]}/read")
    assert f'href="/s/{table.scene}#unread"' in table.player.page(f"/c/{table.id}")
    page = table.player.page(f"/s/{table.scene}")
    assert re.findall(r'id="(?:p-)?(\w{16}|unread)"', page) == [*ids[7:10], "unread", *ids[10:60]]
    assert ids[-1] in table.player.page(re.search(r'href="([^"]*)">Jump to the latest', page)[1])
    assert [post["id"] for post in table.player.api("GET", f"/scenes/{table.scene}/unread?limit=2")["unread"]] == ids[
        10:12
    ]
    onward = table.player.send(re.search(r'action="(/p/\w+/read)"', page)[1], onward="1").location
    assert re.search(r'id="unread".*?id="p-(\w+)"', table.player.page(onward), re.S)[1] == ids[60]


def test_the_story_and_the_rolls_can_be_read_alone(table):
    texts = ["A bell.", "/ooc Back soon", "((brb))", "She leaps. [[1d6]]", "She waits. [[secret 1d6]]"]
    ids = [table.player.post(table.scene, text)["id"] for text in texts]
    for show, person, expected in (
        ("story", table.second, [0, 3, 4]),
        ("rolls", table.second, [3]),
        ("rolls", table.gm, [3, 4]),
    ):
        wanted = [ids[n] for n in expected]
        assert [post["id"] for post in person.posts(table.scene, f"?show={show}")] == wanted
        assert re.findall(r'id="p-(\w+)"', person.page(f"/s/{table.scene}?show={show}")) == wanted
