from sqlalchemy import select

from pbp.models import Base, db
from tests.support.cast import words
from tests.support.moderating import attempt, cursor, do, edit, history, log, news, restrain, rolls, seen


def test_a_hidden_post_is_gone_for_players_until_restored_but_its_open_rolls_stay(table):
    post = table.player.post(table.scene, "Rude words. [[Jeer: 1d6]]")
    table.second.post(table.scene, "Hey!", reply_to=post["id"])
    since = cursor(table.second, table.scene)
    do(table, post, "hide", reason="Tone")
    assert news(table.second, table.scene, since)["gone"] == [post["id"]]
    assert (seen(table.player, post)["note"], history(table.player, post)) == ("Tone", [])
    for person in (table.player, table.second):
        assert "Rude" not in person.page(f"/s/{table.scene}") + table.ledger(person).decode()
    assert (rolls(table, table.second), log(table, table.second)) == (["Jeer"], [])
    assert (seen(table.player, post)["state"], table.player.get(f"/p/{post['id']}/edit").status_code) == ("hidden", 403)
    do(table, post, "restore")
    assert seen(table.second, post) == post


def test_a_struck_run_stays_readable_with_its_rolls(table):
    posts = [table.player.post(table.scene, f"Step {n}. [[1d6]]") for n in range(4)]
    do(table, posts[2], "strike", through=posts[1]["id"], reason="A dream")
    now = table.second.posts(table.scene)
    assert [post["flags"] for post in now] == [[], ["struck"], ["struck"], []]
    assert [post["html"] for post in now] == [post["html"] for post in posts]
    assert "this did not happen" in table.second.page(f"/c/{table.id}/rolls/3")
    do(table, posts[0], "unstrike", through=posts[3]["id"])
    assert table.second.posts(table.scene) == posts


def test_a_gms_edit_is_attributed(table):
    post = table.player.post(table.scene, "Ten orcs fall.")
    edit(table.gm, post, "One orc falls.")
    assert "edited by a GM" in table.second.page(f"/s/{table.scene}")
    assert history(table.second, post) == [("Player", "Ten orcs fall."), ("Keeper", "One orc falls.")]


def test_erased_words_are_in_no_table_but_the_ledger_where_they_are_sealed(table):
    post = table.player.post(table.scene, "Vile one. [[Vile label: 1d6[vile fire] + 2[vile] vs 3]]")
    edit(table.player, post, "Vile two. [[#2]] [private]Vile three.[/private]")
    table.second.post(table.scene, "See [[#2]]", reply_to=post["id"])
    do(table, post, "flag", by=table.second, reason="They wrote “Vile one”")
    do(table, post, "erase", reason="Abuse")
    with table.app.app_context():
        everything = {name: db.session.execute(select(each)).all() for name, each in Base.metadata.tables.items()}
    assert [name for name, rows in everything.items() if "vile " in str(list(map(tuple, rows))).lower()] == ["entries"]
    for person in (table.player, table.second):
        assert (seen(person, post)["state"], table.verified(person).sealed) == ("erased", 1)
        assert b"Vile" not in table.ledger(person)
    assert table.verified().opened_texts == 0


def test_an_erased_whisper_leaves_no_stub_for_outsiders(table):
    post = table.player.post(table.scene, "/w Tam Vile.")
    do(table, post, "erase", reason="Abuse")
    assert (seen(table.second, post)["state"], seen(table.spectator, post)) == ("erased", None)


def test_pins_are_listed_for_those_who_can_read_them(table):
    for text in ("The map.", "/w Wren The key."):
        do(table, table.gm.post(table.scene, text), "pin")
    beside = [words(each.page(f"/s/{table.scene}").partition("<aside")[2]) for each in (table.player, table.second)]
    assert [("The map." in each, "The key." in each) for each in beside] == [(True, True), (True, False)]


def test_a_thread_moves_in_order_and_an_added_roll_always_follows_its_post(table):
    road = table.open_scene("The road")
    post = table.player.post(table.scene, "One")
    table.player.post(table.scene, "Two", reply_to=post["id"], attached=True)
    table.second.post(table.scene, "Three", reply_to=post["id"])
    do(table, post, "move", scene=road)
    assert (table.second.texts(table.scene), table.second.texts(road)) == ([], ["One", "Two", "Three"])
    do(table, post, "move", scene=table.scene, replies=False)
    assert (table.second.texts(table.scene), table.second.texts(road)) == (["One", "Two"], ["Three"])
    assert attempt(table, post, "move", scene=table.scene).status_code == 409


def test_a_move_out_of_a_private_scene_adds_readers_only_when_the_gm_asks(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    kept, shown, lost = (table.player.post(crypt, f"[[{label}: 1d6]]") for label in ("Kept", "Shown", "Lost"))
    do(table, kept, "move", scene=table.scene)
    do(table, shown, "move", scene=table.scene, widen=True)
    assert (table.second.texts(table.scene), rolls(table, table.second)) == (["[[#3]]"], ["Shown"])
    assert seen(table.player, kept)["to"] == "Only Player and the GMs"
    table.gm.api("DELETE", f"/scenes/{crypt}/members/{table.player.member}")
    do(table, lost, "move", scene=table.scene)
    assert seen(table.player, lost) is None


def test_a_lock_or_a_mute_stops_players_writing_but_not_gms(table):
    post = table.player.post(table.scene, "One")
    reply = table.second.post(table.scene, "Two", reply_to=post["id"])

    def allowed(person):
        path = f"/scenes/{table.scene}/posts"
        answers = [person.call("POST", path, text="Hm.", reply_to=to) for to in (None, reply["id"])]
        answers.append(person.call("PATCH", f"/posts/{reply['id']}", text="Hm."))
        return [answer.status_code for answer in answers]

    do(table, post, "lock")
    assert (allowed(table.second), allowed(table.gm)) == ([201, 403, 403], [201, 201, 200])
    do(table, post, "unlock")
    restrain(table, table.second, muted=True)
    assert allowed(table.second) == [403] * 3
    restrain(table, table.second)
    assert allowed(table.second) == [201, 201, 200]
    table.gm.api("PATCH", f"/scenes/{table.scene}", locked=True)
    assert (allowed(table.second), allowed(table.gm)) == ([403] * 3, [201, 201, 200])
