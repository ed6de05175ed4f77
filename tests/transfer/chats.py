"""Exports of a small game, as DiscordChatExporter and Rolegate write them."""

import json
import time
from io import BytesIO

ANA = {"id": "11", "name": "ana", "discriminator": "0000", "nickname": "Ana", "isBot": False}
BO = {"id": "12", "name": "bo", "discriminator": "0000", "nickname": None, "isBot": False}
WREN = {"id": "90", "name": "Wren", "discriminator": "0000", "nickname": "Wren", "isBot": True}
TAM = WREN | {"name": "Tam", "nickname": "Tam"}
AVRAE = {"id": "70", "name": "Avrae", "discriminator": "6944", "nickname": "Avrae", "isBot": True}


def said(number, author, content, **more):
    return {
        "id": str(1000 + number),
        "type": "Default",
        "timestamp": f"2024-03-09T20:{number:02}:00.000+02:00",
        "timestampEdited": None,
        "isPinned": False,
        "content": content,
        "author": author,
        "attachments": [],
        "embeds": [],
        "reactions": [],
        "mentions": [],
    } | more


def channel(messages, key="1", name="the-road", kind="GuildTextChat", category="Play", **more):
    about = {"id": key, "type": kind, "category": category, "name": name, "topic": None} | more
    return {"guild": {"id": "5", "name": "Lantern Road"}, "channel": about, "messages": messages}


ROAD = [
    said(1, ANA, "The bell tower __leans__ over the marsh.\n-# It is raining.", isPinned=True),
    said(2, WREN, "Wren climbs, café au lait in hand. [[1d20+5]]\n!r 1d20"),
    said(3, AVRAE, "<@12> :game_die:\n**Athletics**: 1d20 (12) + 5\n**Total**: 17", mentions=[BO]),
    said(4, TAM, "Tam follows.", type="Reply", reference={"messageId": "1002"}),
    said(5, ANA, "Pinned a message.", type="ChannelPinnedMessage"),
    said(6, BO, "Is it far?", type="Reply", reference={"messageId": "7"}, timestampEdited="2024-03-10T08:00:00+00:00"),
    said(7, AVRAE, "1d6 (4) = `4`\n2d8 (1, ~~2~~) + 1 = `2`", type="Reply", reference={"messageId": "1006"}),
    said(8, AVRAE, "", embeds=[{"title": "Wren makes a Stealth check!", "description": "1d20 (9) + 3 = `12`"}]),
    said(9, BO, "[privte=Wren]I stole the key"),
    said(10, ANA, "", attachments=[{"url": "https://cdn.example/map_1.png?a=1&b=2", "fileName": "map_1.png"}]),
]
CELLAR = [said(11, ANA, "The cellar is not empty."), said(12, WREN, "Wren keeps quiet.")]


def discord():
    return [channel(ROAD), channel(CELLAR, "2", "cellar", "GuildPrivateThread", "the-road")]


def line(number, content, character=None, **more):
    author = character and {"id": character[0], "sheet": 1, "name_then": character[1]}
    return {"id": number, "created": f"2021-05-01T10:{number:02}:00Z", "content": content, "author": author} | more


def rolegate():
    wren, tam, ash = (1, "Wren"), (2, "Tam"), (3, "Ash")
    pool = {"rolls": [{"template": {"name": "d20"}, "amount": 1, "results": [14], "final_result": [14]}]}
    pool |= {"command_match": "[1d20+DEX]", "sheet_values": [{"label": "DEX", "value": 3}], "final_result": [17]}
    main = [
        line(1, "Fog rolls in.", is_storytelling=True, user={"id": 7, "username": "keeper"}),
        line(2, "I leap [1d20+DEX] across.", wren, pools=[pool], user={"id": 8, "username": "ana"}),
        line(3, "The key is under the stone.", wren, whispered_to=[2]),
        line(4, "Mellon.", tam, language={"name": "Elvish"}),
        line(5, None, ash, action={"name": "Longsword"}, pools=[pool | {"command_match": None}]),
        line(8, "Together again.", tam, tone="cheerful", whispered_to=[]),
    ]
    party = {"id": 4, "name": "The crypt", "characters": [1, 3], "separation_line_id": 5, "closing_line_id": 8}
    return [{"party": None, "content": main}, {"party": party, "content": [line(6, "It is dark in here.", wren)]}]


def encoded(file):
    return file if isinstance(file, bytes) else json.dumps(file, indent=1, ensure_ascii=False).encode()


def settled(person, status):
    for _ in range(3000):
        if status["state"] not in ("reading", "writing"):
            break
        time.sleep(0.01)
        status = person.api("GET", f"/imports/{status['id']}")
    return status


def surveyed(person, *files):
    """A file may be given with its name, as a pair."""
    named = [file if isinstance(file, tuple) else (f"game-{number}.json", file) for number, file in enumerate(files)]
    form = {"files": [(BytesIO(encoded(file)), name) for name, file in named]}
    answer = person.client.post("/api/v1/imports", data=form, headers={"Authorization": f"Bearer {person.token}"})
    assert answer.status_code == 202, answer.text
    return settled(person, answer.json)


def imported(person, *files, **choices):
    """The import's last status."""
    status = surveyed(person, *files)
    if status["state"] == "ready":
        status = settled(person, person.api("POST", f"/imports/{status['id']}/confirm", **choices))
    return status


class Game:
    """An imported campaign."""

    def __init__(self, gm, *files, **choices):
        self._open(gm, imported(gm, *files, **choices))

    @classmethod
    def of(cls, gm, status):
        """One that has been imported already."""
        game = cls.__new__(cls)
        game._open(gm, status)
        return game

    def _open(self, gm, status):
        assert status["state"] == "done", status["message"]
        self.gm, self.id, self.summary = gm, status["campaign"], status["summary"]
        self.path = f"/campaigns/{self.id}"
        self.scenes = {scene["title"]: scene["id"] for scene in self.summary["scenes"]}

    def place(self, name):
        places = self.gm.api("GET", f"{self.path}/places")["places"]
        return next(each["id"] for each in places if name in (each["name"], *each["characters"]))

    def admit(self, person, place=None):
        path = f"{self.path}/places/{self.place(place)}/invite" if place else f"{self.path}/invites"
        code = self.gm.api("POST", path)["code"]
        person.member = person.api("POST", f"/invites/{code}/accept")["member"]
        return person

    def hand(self, place, person):
        self.gm.api("POST", f"{self.path}/places/{self.place(place)}/hand", member=person.member)

    def story(self, person=None):
        """By scene, who said what and when."""
        person = person or self.gm
        return {
            scene["title"]: [(each["speaker"], each["created_at"], each["text"]) for each in person.posts(scene["id"])]
            for scene in person.api("GET", f"{self.path}/scenes")["scenes"]
        }
