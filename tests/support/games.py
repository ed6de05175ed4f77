"""Tables with their sheets filled in, for the two published games."""

import re

from tests.support.cast import Table


def fill(person, **sheet):
    person.api("PATCH", f"/characters/{person.character}", sheet=sheet)


def counter(table, character, name):
    return table.gm.api("GET", f"/characters/{character}")["sheet"][name]["current"]


def awry_table(app):
    table = Table(app, "magic-goes-awry")
    fire = {"name": "Fire Magic", "number": "mind", "magic": True}
    fill(table.player, focus="physical", skills=["Stealth"], abilities=[fire], languages=["Elvish"])
    fill(table.second, focus="balanced", skills=["Climbing"])
    return table


def fairy_table(app):
    table = Table(app, "fairyland")
    ten = {"current": 10, "max": 10}
    fill(table.player, vitals={"muscle": 3, "will": 2}, speed=5, mana={"current": 5, "max": 5}, health=ten)
    fill(table.second, vitals={"sinew": 2}, health=ten)
    troll = {"vitals": {"muscle": 2}, "health": ten}
    table.troll = table.gm.api("POST", f"{table.path}/characters", name="Troll the Hidden King", sheet=troll)["id"]
    return table


def meet_troll(table):
    """Has the troll speak in the table talk, so that the players can name it."""
    [talk] = [scene["id"] for scene in table.gm.api("GET", f"{table.path}/scenes")["scenes"] if scene["ooc"]]
    table.gm.post(talk, "Who goes there?", character=table.troll)


def card(person, post):
    [found] = person.api("GET", f"/posts/{post['id']}")["calls"]
    return found


def answer(person, table, call, text, character=None):
    body = {"text": text, "character": character or person.character, "answers": call["id"]}
    return person.call("POST", f"/scenes/{table.scene}/posts", **body)


def try_post(person, table, text):
    return person.call("POST", f"/scenes/{table.scene}/posts", text=text, character=person.character)


def watching(person, scene):
    """Opens the scene. The result says whether that page has since been told to redraw its sidebar."""
    cursor = re.search(r'data-cursor="([^"]*)"', person.page(f"/s/{scene}"))[1]
    return lambda: person.get(f"/s/{scene}/changes", query_string={"cursor": cursor}).json["scene_changed"]
