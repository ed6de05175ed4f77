"""Plays three games with a release's code, and packs what that release stored and what each member read in it.

To make a release's file, unpack that release, copy this folder into its `tests/`, and run there:

    python -m tests.releases.make FILE.tar.xz

The file holds the SQLite database, a `pbp backup` of it, each game's archive, and a `pg_dump` of the same games played
on PostgreSQL. Its keys and tokens were made for it and guard nothing. Once it is committed it is never made again.
"""

import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from pbp.delivery import draining

from pbp import config
from pbp.app import create_app
from pbp.models import db
from tests.releases import reading
from tests.support import machine
from tests.support.cast import Person
from tests.support.games import card, fill
from tests.support.pictures import png, upload


class Game:
    """A campaign in which the player has Wren, and the second player Tam."""

    def __init__(self, people, name, rules):
        self.gm, self.player, self.second, self.nia, self.watcher = people
        campaign = self.gm.api("POST", "/campaigns", name=name, rules=rules, description="Kept for years.")
        self.id, self.gm.member = campaign["id"], campaign["member"]
        self.path = f"/campaigns/{self.id}"
        for person in people[1:]:
            role = "spectator" if person is self.watcher else "player"
            code = self.gm.api("POST", f"{self.path}/invites", role=role)["code"]
            person.member, person.character = person.api("POST", f"/invites/{code}/accept")["member"], None
        self.player.character = self.new_character(self.player, "Wren")
        self.second.character = self.new_character(self.second, "Tam")
        self.scene = self.open_scene("The bell tower")

    def new_character(self, person, name, **more):
        return person.api("POST", f"{self.path}/characters", name=name, **more)["id"]

    def open_scene(self, title, **more):
        return self.gm.api("POST", f"{self.path}/scenes", title=title, **more)["id"]

    def moderate(self, post, deed, **more):
        self.gm.api("POST", f"/posts/{post['id']}/{deed}", **more)

    def rule(self, post, deed, **more):
        self.gm.api("POST", f"{self.path}/rolls/{post['rolls'][0]['seq']}/{deed}", reason="A ruling", **more)

    def answer(self, person, post, text):
        return person.post(self.scene, text, answers=card(person, post)["id"])


def secrets(game):
    gm, player, second, scene = game.gm, game.player, game.second, game.scene
    whisper = gm.post(scene, "/w Wren The bell is ZWHISPER. [[1d20]]")
    player.post(scene, "I thought so, ZREPLY. [[1d6]]", reply_to=whisper["id"])
    second.post(scene, "/w gm I pocket the ZKEY.")
    gm.post(scene, "A door. [private=Tam]It is ZTRAPPED [[1d8]][/private] [private]ZPLAN[/private] It creaks.")
    game.moderate(gm.post(scene, "A chest. [private=Wren]It ZBITES.[/private]"), "reveal", passage=0)
    player.post(scene, "She listens. [[secret Listen: 1d20]] [[blind Luck: 1d20]]")

    picture = upload(gm, game.id, "A map", png())
    gm.api("POST", f"{game.path}/notes", title="A letter", text=f"Dear all. [private=Tam]ZCIPHER {picture}[/private]")
    gm.api("POST", f"{game.path}/notes", title="Plans", text="The ZVILLAIN waits.", gm_only=True)
    player.api("POST", f"{game.path}/notes", title="Loot", text="A rope. [private]And a ZRING.[/private]")

    crypt = game.open_scene("The crypt", members=[player.member])
    player.post(crypt, "Alone with the ZBONES and a bell. [[1d20]]")
    game.moderate(player.post(crypt, "Back up, with the ZSKULL. [[1d4]]"), "move", scene=scene)
    gm.api("PUT", f"/scenes/{crypt}/members/{second.member}")
    second.post(crypt, "Tam comes ZLATE.")
    gm.post(game.open_scene("Backstage", private=True), "Only ZSCRIPTS here.")


def hand_overs(game):
    for name, follow in (("Moth", True), ("Pike", False)):
        character = game.new_character(game.second, name)
        game.gm.post(game.scene, f"/w {name} A word for Z{name.upper()}.")
        game.second.post(game.scene, f"{name} nods. [private]Z{name.upper()}LIES[/private]", character=character)
        game.gm.api("POST", f"/characters/{character}/hand-over", member=game.nia.member, secrets_follow=follow)
        game.nia.post(game.scene, f"{name} has a new voice.", character=character)


def moderation(game):
    gm, player, second, scene = game.gm, game.player, game.second, game.scene
    climb = player.post(scene, "She climbs to the bell, *slowly*. [[Climb: 1d20+STR vs 12]]")
    player.api("PATCH", f"/posts/{climb['id']}", text=f"{climb['text']} 👩‍🔬 Später.")
    game.rule(climb, "amend", token="Climb: 1d20+5 vs 12")
    game.moderate(climb, "pin")
    second.api("PUT", f"/posts/{climb['id']}/reactions/wow")
    second.api("POST", f"/posts/{climb['id']}/flag", reason="Is that allowed?")
    second.api("POST", f"/posts/{climb['id']}/read")
    second.post(scene, "((Back soon.))", reply_to=climb["id"])
    game.rule(second.post(scene, "A slip. [[2d6]]"), "void")
    game.moderate(second.post(scene, "Something ZRUDE."), "hide", reason="Tone")
    second.api("DELETE", f"/posts/{second.post(scene, 'On ZSECOND thoughts. [[1d8]]')['id']}")

    court = game.open_scene("The court", approval=True)
    approved = player.post(court, "She bows. [[1d20]]")
    game.moderate(approved, "approve")
    player.api("PATCH", f"/posts/{approved['id']}", text="She bows, and ZWINKS.")
    player.post(court, "She ZPLEADS. [[1d20]]")
    game.moderate(second.post(court, "Tam ZSHOUTS."), "return", reason="Too loud")
    game.moderate(second.post(scene, "Tam goes to court."), "move", scene=court)
    gm.api("POST", f"{game.path}/chapters", title="Session 1", recap="They *arrived*.", scenes=[scene, court])


def freeform(people):
    game = Game(people, "The Lantern Road", "freeform")
    fill(game.player, numbers={"STR": 3}, rolls={"sword": "1d20+STR"}, counters={"HP": {"current": 17, "max": 24}})
    game.player.api("POST", f"/characters/{game.player.character}/counters", counter="HP", delta=-2)
    game.new_character(game.gm, "The ZHIDDEN King")
    secrets(game)
    hand_overs(game)
    moderation(game)
    game.player.api("POST", f"{game.path}/boundaries", kind="veil", text="Torture")
    game.player.api("PATCH", f"{game.path}/presence", orders="Hide behind Tam.")
    game.player.api("PUT", f"/scenes/{game.scene}/draft", version=0, text="Half a thought [[1d20]]")
    game.gm.api("PATCH", f"{game.path}/pace", hours=72)
    named = [game.player.member, game.second.member]
    game.gm.api("PUT", f"/scenes/{game.scene}/waiting", members=named, note="Up or down?")
    game.second.post(game.scene, "Down.")
    return game


def awry(people):
    game = Game(people, "The Teapot", "magic-goes-awry")
    gm, scene = game.gm, game.scene
    fill(game.player, focus="physical", skills=["Stealth"], languages=["Elvish"])
    fill(game.second, focus="balanced", skills=["Climbing"])
    game.player.post(scene, "Under the bell. [[stealth prepared: soft boots, help: Tam]]")
    gm.post(scene, "It speaks. [language=Elvish]ZWELCOME[/language]")
    game.answer(game.player, gm.post(scene, "A rune. [clue=1d6 vs 1]It says ZOPEN.[/clue]"), "[[1d6]]")
    game.answer(game.second, gm.post(scene, "A seal. [clue=1d6 vs 7]It says ZSHUT.[/clue]"), "[[1d6]]")
    for terms in ({"target": "full", "hidden": True}, {"secrecy": "secret"}):
        call = gm.api("POST", f"/scenes/{scene}/calls", token="stealth", text="A guard turns.", **terms)
        game.answer(game.player, call, "[[stealth]]")
    return game


def fairyland(people):
    game = Game(people, "The Troll Bridge", "fairyland")
    gm, player, second, scene = game.gm, game.player, game.second, game.scene
    ten = {"current": 10, "max": 10}
    fill(player, vitals={"muscle": 3, "will": 2}, mana={"current": 9, "max": 9}, health=ten)
    fill(second, vitals={"sinew": 2}, health=ten)
    troll = game.new_character(gm, "Troll", sheet={"vitals": {"muscle": 2}, "health": ten})
    player.post(scene, "She heaves the bell. [[essay muscle will 1 vs 8]]")
    game.moderate(player.post(scene, "And again. [[essay muscle will 2 vs 8]]"), "strike", undo=True)
    player.post(scene, "She swings. [[combat muscle vs Troll]]")
    hit = player.post(scene, "She turns. [[combat muscle +8 vs Tam]]")
    game.answer(second, hit, "[[defend sinew]]")
    gm.api("POST", f"/calls/{card(gm, hit)['id']}/damage")
    gm.api("POST", f"/scenes/{scene}/initiative", characters=[player.character, second.character, troll], order="free")
    gm.api("POST", f"/scenes/{scene}/turns/{troll}/end")
    player.post(scene, "Once more. [[combat muscle vs Tam]]")
    return game


def play(url):
    """Returns what each member read, and each game's archive."""
    app = create_app(config.load({"DATABASE_URL": url, "PBP_RATE_LIMITS": "off"}))
    people = [Person(app, name, is_admin=name == "Keeper") for name in ("Keeper", "Player", "Second", "Nia", "Watcher")]
    games = [story(people) for story in (freeform, awry, fairyland)]
    with app.app_context():
        draining.drain()
    read = {
        "tokens": {person.name: person.token for person in people},
        "in_campaign": {game.id: {each.name: reading.in_campaign(each, game.id) for each in people} for game in games},
        "on_server": {game.id: {each.name: reading.on_server(each, game.id) for each in people} for game in games},
    }
    archives = {game.id: game.gm.call("GET", f"{game.path}/export").data for game in games}
    with app.app_context():
        db.engine.dispose()
    return json.dumps(read), archives


def main(target):
    with tempfile.TemporaryDirectory() as name, machine.postgres() as cluster:
        folder = Path(name)
        read, archives = play(config.sqlite_url(folder))
        (folder / "sqlite.json").write_text(read)
        for campaign, archive in archives.items():
            (folder / f"{campaign}.zip").write_bytes(archive)
        backup = [sys.executable, "-m", "pbp", "backup", folder / "backup"]
        subprocess.run(backup, check=True, env=os.environ | {"PBP_DATA": name})

        url = cluster.new_database()
        (folder / "postgresql.json").write_text(play(url)[0])
        dump = ["pg_dump", "--inserts", "--no-owner", "--file", folder / "postgresql.sql", url]
        subprocess.run(dump, check=True)

        with tarfile.open(target, "w:xz") as packed:
            for file in sorted(folder.iterdir()):
                packed.add(file, file.name)


if __name__ == "__main__":
    main(sys.argv[1])
