import re


def shown(person, post):
    return {each["name"]: each["count"] for each in person.api("GET", f"/posts/{post}")["reactions"]}


def test_a_reaction_counts_once_makes_no_post_and_can_be_taken_back(table):
    post = table.gm.post(table.scene, "North?")["id"]
    table.second.api("POST", f"/posts/{post}/read")
    for person in (table.player, table.player, table.second):
        person.api("PUT", f"/posts/{post}/reactions/agree")
    assert shown(table.spectator, post) == {"agree": 2}
    assert len(table.gm.posts(table.scene)) == 1
    assert re.search(r"<bdi>Player</bdi>, <bdi>Second</bdi>", table.gm.page(f"/p/{post}/menu"))
    button = re.search(r'formaction="([^"]*)" name="off"', table.player.page(f"/s/{table.scene}"))[1]
    assert table.player.send(button, off="").status_code == 303
    assert shown(table.spectator, post) == {"agree": 1}
    assert table.player.call("PUT", f"/posts/{post}/reactions/boo").status_code == 422


def test_readers_of_different_secrets_do_not_learn_of_each_other_by_reacting(table):
    post = table.gm.post(table.scene, "[private=Wren]Run.[/private][private=Tam]Hide.[/private]")["id"]
    cursor = re.search(r'data-cursor="([^"]*)"', table.second.page(f"/s/{table.scene}"))[1]
    table.player.api("PUT", f"/posts/{post}/reactions/wow")
    assert table.second.get(f"/s/{table.scene}/changes?cursor={cursor}").json["posts"] == []
    table.gm.api("PUT", f"/posts/{post}/reactions/laugh")
    assert shown(table.second, post) == {"laugh": 1}
    assert shown(table.player, post) == shown(table.gm, post) == {"wow": 1, "laugh": 1}
    whisper = table.player.post(table.scene, "/w Tam Run.")["id"]
    table.player.api("PUT", f"/posts/{whisper}/reactions/wow")
    table.gm.api("PUT", f"/posts/{whisper}/reactions/laugh")
    assert shown(table.second, whisper) == {"wow": 1, "laugh": 1}


def test_a_post_that_was_taken_down_shows_and_takes_no_reactions_and_the_muted_make_none(table):
    post, other = (table.player.post(table.scene, "Hm.")["id"] for _ in range(2))
    table.second.api("PUT", f"/posts/{post}/reactions/agree")
    table.player.api("DELETE", f"/posts/{post}")
    assert shown(table.gm, post) == {}
    assert table.second.call("PUT", f"/posts/{post}/reactions/sad").status_code == 409
    table.gm.api("PUT", f"{table.path}/members/{table.second.member}/restraint", muted=True)
    assert table.second.call("PUT", f"/posts/{other}/reactions/sad").status_code == 403
