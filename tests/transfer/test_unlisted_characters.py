"""Play goes on around a character that spoke only in private, and does not give it away."""

from tests.support.cast import Person
from tests.transfer.chats import Game
from tests.transfer.test_private_channels import all_shown_to, files


def test_a_gms_actions_do_not_name_an_unlisted_character(host, app):
    road, notes, _ = files()
    notes["channel"]["type"] = "GuildPrivateThread"
    game = Game(host, road, notes, rules="fairyland")
    scene = game.scenes["the-road"]
    bo, heir = game.admit(Person(app, "Bo"), "Wren"), game.admit(Person(app, "Heir"))
    characters = {each["name"]: each["id"] for each in host.api("GET", f"{game.path}/characters")["characters"]}
    lich = f"/characters/{characters['Vecnor']}"

    def attack(name):
        text = f"[[muscle opposed by {name}]]"
        answer = bo.call("POST", f"/scenes/{scene}/preview", text=text, character=characters["Wren"])
        assert answer.status_code != 404
        return answer.status_code, answer.text.count(name)

    assert bo.call("GET", lich).status_code == 404
    assert attack("Vecnor") == attack("Nobody")
    host.api("POST", f"{lich}/rest")
    host.api("POST", f"{lich}/hand-over", member=heir.member)
    call = host.api("POST", f"/scenes/{scene}/calls", token="muscle")
    assert [line["name"] for line in call["calls"][0]["lines"]] == ["Wren"]
    assert "Vecnor" not in all_shown_to(bo, game, scene)
    assert heir.api("GET", lich)["name"] == "Vecnor"
