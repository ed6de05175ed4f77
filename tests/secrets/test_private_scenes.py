import re
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from pbp import access, live
from pbp.reading.accounts import named
from tests.moderation.deeds import do, log, rolls, seen, unread


def test_a_newcomer_reads_the_past_only_if_the_gm_says_so(table):
    crypt = table.open_scene("The crypt", members=[table.player.member])
    old = table.player.post(crypt, "Before. [[Dig: 1d6]]")
    do(table, old, "pin", reason="Mind this")
    seat = f"/scenes/{crypt}/members/{table.second.member}"
    table.gm.api("PUT", seat)
    new = table.player.post(crypt, "After.", reply_to=old["id"])
    assert [(post["text"], post["reply_to"]) for post in table.second.posts(crypt)] == [("After.", None)]
    assert (rolls(table, table.second), unread(table, table.second, crypt)) == ([], 1)
    assert log(table, table.second) == [("let Second into the scene, from now on", "")]
    assert "&gt; Before" not in table.player.page(f"/p/{old['id']}/thread?quote")

    table.gm.api("PUT", seat, sees_past=True)
    assert (seen(table.second, new)["reply_to"], rolls(table, table.second)) == (old["id"], ["Dig"])
    assert "&gt; Before" in table.player.page(f"/p/{old['id']}/thread?quote")

    table.gm.api("DELETE", seat)
    assert (seen(table.second, new), rolls(table, table.second), log(table, table.second)) == (None, [], [])
    assert table.gm.call("DELETE", seat).status_code == 409


def test_viewing_as_a_player_gives_that_players_own_page(table):
    table.open_scene("The crypt", members=[table.player.member])
    table.gm.post(table.scene, "A door. [private=Wren]Trapped.[/private] [private=Tam]Oak.[/private] [[secret 1d6]]")
    do(table, table.player.post(table.scene, "/w gm I lie."), "pin")
    table.second.post(table.scene, "I look. [[blind 1d20]]")

    def parts(html):
        html = re.sub(r"(\?|&amp;|&)as=\w+", "", html)
        return re.findall(r"<article.*?</article>|<nav id=\"places\".*?</nav>|<aside.*?</aside>", html, re.DOTALL)

    for person, posts in ((table.player, 3), (table.second, 2), (table.spectator, 2)):
        own = parts(person.page(f"/s/{table.scene}"))
        assert parts(table.gm.page(f"/s/{table.scene}?as={person.member}")) == own
        assert len(own) == posts + 2


def test_a_removed_member_loses_an_open_stream_at_once(table, server):
    token = {"Authorization": f"Bearer {table.second.token}"}
    request = Request(f"{server.url}/api/v1/scenes/{table.scene}/events", headers=token)
    with urlopen(request, timeout=10) as stream:
        assert b"data: changed\n" in iter(stream.readline, b"")
        table.player.post(table.scene, "/w gm Be rid of him.")
        table.gm.api("DELETE", f"{table.path}/members/{table.second.member}")
        table.player.post(table.scene, "He is gone.")
        assert stream.read().strip() == b""
    with pytest.raises(HTTPError, match="404"):
        urlopen(request, timeout=10)


def test_a_removal_just_before_a_stream_starts_ends_it_too(table):
    with table.app.app_context():
        stream = live.listen(access.campaign(named("Second").id, table.id), table.scene)
    table.gm.api("DELETE", f"{table.path}/members/{table.second.member}")
    assert next(stream).startswith("retry")
    assert next(stream, "ended") == "ended"
