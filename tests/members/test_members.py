from datetime import timedelta

from pbp.models import campaigns, now
from tests.support.cast import words


def roles(table):
    return {each["name"]: each["role"] for each in table.second.api("GET", f"{table.path}/members")["members"]}


def test_a_new_campaign_has_an_out_of_character_scene_and_a_key(table):
    table.outsider.send("/campaigns", name="  Salt  and\tIron ")
    [campaign] = table.outsider.api("GET", "/campaigns")["campaigns"]
    [scene] = table.outsider.api("GET", f"/campaigns/{campaign['id']}/scenes")["scenes"]
    assert (campaign["name"], campaign["role"]) == ("Salt and Iron", "gm")
    assert (scene["title"], scene["ooc"]) == ("Table talk", True)
    assert table.outsider.post(scene["id"], "[[1d6]]")["speaker"] == "Outsider"
    assert "Salt" not in table.gm.page("/")


def test_an_invitation_gives_its_role(table):
    code = table.gm.api("POST", f"{table.path}/invites", role="gm")["code"]
    assert table.outsider.api("POST", f"/invites/{code}/accept")["role"] == "gm"


def test_an_invitation_expires(table, monkeypatch):
    code = table.gm.api("POST", f"{table.path}/invites", days=1)["code"]
    monkeypatch.setattr(campaigns, "now", lambda: now() + timedelta(hours=25))
    assert "expired" in table.outsider.call("POST", f"/invites/{code}/accept").json["message"]


def test_an_invitation_can_be_taken_back(table):
    code = table.gm.api("POST", f"{table.path}/invites")["code"]
    table.gm.send(f"/c/{table.id}/invites/{code}/revoke")
    assert table.outsider.get(f"/join/{code}").status_code == 404
    assert code not in table.gm.page(f"/c/{table.id}/invites")


def test_a_removed_member_keeps_their_posts_and_needs_a_new_link(table):
    old = table.gm.api("POST", f"{table.path}/invites")["code"]
    post = table.player.post(table.scene, "I was here.")
    table.gm.send(f"/c/{table.id}/members/{table.player.member}/remove")
    assert table.player.call("GET", f"/posts/{post['id']}").status_code == 404
    assert table.second.api("GET", f"/posts/{post['id']}")["author"] == "Player"
    assert table.player.call("POST", f"/invites/{old}/accept").status_code == 403
    new = table.gm.api("POST", f"{table.path}/invites")["code"]
    assert table.player.api("POST", f"/invites/{new}/accept")["member"] == table.player.member
    assert table.player.post(table.scene, "And back.")["speaker"] == "Wren"


def test_a_role_change_takes_effect_at_once(table):
    table.gm.send(f"/c/{table.id}/members/{table.player.member}/role", role="spectator")
    table.gm.send(f"/c/{table.id}/members/{table.spectator.member}/role", role="player")
    assert table.player.call("POST", f"/scenes/{table.scene}/posts", text="x").status_code == 403
    assert table.spectator.post(table.scene, "My turn.")["speaker"] == "Watcher"


def test_a_co_gm_cannot_unseat_the_owner(table):
    deputy = table.join("Deputy", role="gm")
    assert deputy.call("DELETE", f"{table.path}/members/{table.gm.member}").status_code == 403
    assert deputy.call("PATCH", f"{table.path}/members/{table.gm.member}", role="player").status_code == 403
    assert roles(table)["Keeper"] == "gm"


def test_the_last_gm_cannot_leave_and_an_owner_who_does_hands_on(table):
    refused = table.gm.send(f"/c/{table.id}/leave")
    assert refused.status_code == 409
    assert "Make somebody else a GM first" in refused.text
    deputy = table.join("Deputy", role="gm")
    assert table.gm.send(f"/c/{table.id}/leave").status_code == 303
    assert "Keeper" not in roles(table)
    assert "Deputy GM Owner" in words(deputy.page(f"/c/{table.id}/members"))


def test_a_former_gm_s_links_stop_working(table):
    deputy = table.join("Deputy", role="gm")
    code = deputy.api("POST", f"{table.path}/invites")["code"]
    table.gm.api("PATCH", f"{table.path}/members/{deputy.member}", role="player")
    assert table.outsider.call("POST", f"/invites/{code}/accept").status_code == 404


def test_a_closed_scene_is_read_but_not_written_until_it_reopens(table):
    table.player.post(table.scene, "The end.")
    table.gm.send(f"/s/{table.scene}/settings", title="Done", closed="1")
    assert table.gm.call("POST", f"/scenes/{table.scene}/posts", text="x").status_code == 409
    assert table.gm.call("PUT", f"/scenes/{table.scene}/waiting", members=[]).status_code == 409
    page = words(table.player.page(f"/s/{table.scene}"))
    assert all(part in page for part in ("Finished Done", "The end.", "This scene is closed"))
    table.gm.send(f"/s/{table.scene}/settings", title="Done")
    assert table.player.post(table.scene, "Or is it?")


def test_names_stay_text_on_every_page(table):
    nasty = '<img src=x onerror="a">{{7*7}}'
    table.gm.send(f"/c/{table.id}", name=nasty, description=nasty)
    scene = table.open_scene(nasty)
    table.player.character = table.player.api("POST", f"{table.path}/characters", name=nasty)["id"]
    post = table.player.post(scene, f"[[1d6 # {nasty}]] {nasty}")["id"]
    table.second.post(scene, "/me nods", reply_to=post)
    table.gm.api("POST", f"{table.path}/rolls/2/void", reason=nasty)
    pages = ["/", f"/s/{scene}", f"/characters/{table.player.character}"]
    pages += [f"/c/{table.id}{rest}" for rest in ("", "/characters", "/rolls", "/rolls/2", "/log")]
    pages += [f"/p/{post}/{rest}" for rest in ("thread", "menu", "edit", "history", "hide")]
    for path in pages:
        page = table.gm.page(path)
        assert "&lt;img src=x" in page
        assert "<img src=x" not in page
