import re

from tests.support.cast import words
from tests.transfer.test_archives import picture


def test_the_book_is_the_story_with_what_was_chosen_and_needs_nothing_else(table):
    gm, player, scene = table.gm, table.player, table.scene
    gm.api("PATCH", f"/characters/{player.character}", description="A thief of bells.")
    villain = gm.api("POST", f"{table.path}/characters", name="The Sexton", description="He did it.")["id"]
    gm.api("POST", f"{table.path}/characters", name="Unmet Dragon")
    gm.api("POST", f"{table.path}/chapters", title="Low water", recap="They came by boat.", scenes=[scene])
    gm.post(scene, f"The tower leans. {picture(gm, table.path)['markup']} [private]It is a mimic.[/private]")
    player.post(scene, "Wren climbs [[Athletics: 1d20]], slowly. ((brb)) ||She slips.||")
    player.post(scene, "/ooc Pizza is here")
    player.post(scene, "/w gm I pocket the key")
    gm.post(scene, "Welcome.", character=villain)
    player.api("DELETE", f"/posts/{player.post(scene, 'Regretted [[Regretted: 1d6]]')['id']}")
    gm.api("POST", f"/posts/{player.post(scene, 'Regretted too')['id']}/strike")
    gm.post(table.open_scene("The crypt", members=[player.member]), "Bones.")

    def book(person, query=""):
        html = person.call("GET", f"{table.path}/book{query}").text
        assert set(re.findall(r'(?:src="|href="|url\()(data:|#|.)', html)) == {"data:", "#"}
        assert set(re.findall(r"font-display: (\w+)", html)) == {"swap"}
        return words(html.partition("</style>")[2])

    plain = book(gm, "?dice=false")
    assert "The cast Wren played by Player A thief of bells. The Sexton Chapter 1 Low water They came by boat." in plain
    assert plain.endswith("The tower leans. Wren Wren climbs, slowly. Spoiler She slips. The Sexton Welcome.")
    assert plain == book(table.spectator, "?dice=false&secrets=false")

    def holds(*given):
        phrases = ("Athletics", "brb", "Pizza", "mimic", "pocket", "Bones", "Regretted", "did it", "Dragon")
        return [phrase for phrase in phrases if phrase in book(*given)]

    assert holds(gm) == ["Athletics"]
    assert holds(gm, "?ooc=true&dice=false") == ["brb", "Pizza"]
    assert holds(gm, "?secrets=true") == ["Athletics", "mimic", "pocket", "Bones"]
    assert holds(player, "?secrets=true") == ["Athletics", "pocket", "Bones"]
    assert 'src="data:image/webp' in table.second.get(f"/c/{table.id}/book").text
