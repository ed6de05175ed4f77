import re

from pbp.db.session import add, transaction
from pbp.models import Member, now
from tests.deletion.steps import assert_imports, awaited, catch_up, log, rolls
from tests.support.cast import Person
from tests.support.pictures import address, upload


def make_private(table, scene, *people):
    return table.gm.api("POST", f"/scenes/{scene}/make-private", members=[person.member for person in people])


def test_all_that_is_in_the_scene_follows_it(table):
    picture = upload(table.gm, table.id)
    post = table.gm.post(table.scene, f"@Wren @Tam, a canary. [[Canary: 1d6]] {picture}")
    table.second.post(table.scene, "My own canary.")
    table.gm.api("POST", f"/posts/{post['id']}/pin", reason="Canary")
    table.gm.api("PATCH", f"/scenes/{table.scene}", title="The canary cage")
    table.gm.api("PUT", f"/scenes/{table.scene}/waiting", members=[table.player.member, table.second.member])
    catch_up(table)
    cursor = re.search(r'data-cursor="([^"]*)"', table.second.page(f"/s/{table.scene}"))[1]

    def ways_in(person):
        lists = ("scenes", "log", "rolls", "search?q=canary", "ledger", "book?secrets=true")
        paths = [*(f"{table.path}/{each}" for each in lists), "/notifications", "/moves"]
        found = {path for path in paths if "canary" in person.call("GET", path).text.lower()}
        pages = (address(picture), f"/p/{post['id']}/thread", f"/s/{table.scene}/changes?cursor={cursor}")
        return found | {path for path in pages if person.get(path).status_code == 200}

    before = ways_in(table.second)
    assert len(before) == 11
    assert f'action="/s/{table.scene}/make-private"' in table.gm.page(f"/s/{table.scene}/settings")
    assert table.gm.send(f"/s/{table.scene}/make-private", members=table.player.member).status_code == 303
    assert (ways_in(table.player), ways_in(table.second), ways_in(table.spectator)) == (before, set(), set())
    assert awaited(table.gm, table) == [("named", "Wren")]
    assert (log(table.player, table)[0], log(table.second, table)) == ("made the scene private", [])
    assert table.gm.call("POST", f"/scenes/{table.scene}/make-private").status_code == 409

    table.gm.api("POST", f"/scenes/{table.scene}/reveal")
    assert ways_in(table.second) >= before - {"/moves"}
    assert_imports(table)


def test_the_rolls_of_moved_posts_follow_the_posts(table):
    road = table.open_scene("The road")
    leaves, arrives = table.player.post(table.scene, "[[1d6]]"), table.player.post(road, "[[1d8]]")
    table.gm.api("POST", f"/posts/{leaves['id']}/move", scene=road)
    table.gm.api("POST", f"/posts/{arrives['id']}/move", scene=table.scene)
    make_private(table, table.scene, table.player)
    assert rolls(table.second, table) == [leaves["rolls"][0]["seq"]]
    assert len(table.second.posts(road)[0]["rolls"]) == 1
    assert len(rolls(table.player, table)) == 2


def test_an_imported_place_can_be_in_it(table):
    with table.app.app_context(), transaction():
        ash = add(Member(campaign_id=table.id, name="Ash", role="player", unclaimed=True, left_at=now())).id
    table.gm.post(table.scene, "For Ash.")
    assert f'name="members" value="{ash}"' in table.gm.page(f"/s/{table.scene}/settings")
    table.gm.api("POST", f"/scenes/{table.scene}/make-private", members=[ash])
    assert f"/seats/{ash}" in table.gm.page(f"/s/{table.scene}/settings")
    newcomer = Person(table.app, "Newcomer")
    code = table.gm.api("POST", f"{table.path}/places/{ash}/invite")["code"]
    newcomer.api("POST", f"/invites/{code}/accept")
    assert newcomer.texts(table.scene) == ["For Ash."]


def test_unticking_private_makes_an_open_scene_whoever_was_ticked(table):
    for ticks, status in (({}, 200), ({"private": "1"}, 404)):
        scene = table.gm.send(f"/c/{table.id}/scenes", title="Dawn", members=table.player.member, **ticks).location
        assert (table.player.get(scene).status_code, table.second.get(scene).status_code) == (200, status)
