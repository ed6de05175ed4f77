"""A short fight in Fairyland."""

from pbp.actions import campaigns, characters, posts, rounds, scenes
from pbp.demo.stage import Voice
from pbp.reading.accounts import Visitor

PITCH = "A troll has taken the only bridge to the midsummer fair, and the toll is your name."
THISTLE = {"vitals": {"muscle": 1, "sinew": 3, "guts": 1, "will": 2, "wisdom": 1}, "size": "small", "speed": 6, "mana": {"current": 5, "max": 5}}
HOB = {"vitals": {"muscle": 3, "sinew": 0, "guts": 3, "will": 1, "wisdom": 0}, "speed": 4, "mana": {"current": 2, "max": 2}}
TROLL = {"vitals": {"muscle": 3, "sinew": -1, "guts": 4, "wisdom": -1}, "size": "large", "speed": 3}


def play(host: Visitor, first: Visitor, second: Visitor) -> None:
    table = campaigns.create(host, "The Toadstool Bridge", "fairyland", PITCH)
    gm = Voice(table)
    thistle = Voice.joining(table, first, "Thistle", "A duellist with a hatpin.", THISTLE)
    hob = Voice.joining(table, second, "Hob", "Carries a cheese to the fair every year, and has never won.", HOB)
    troll = Voice(table, characters.create(table, "Old Gristle", "Owns eleven hundred names and answers to none.", TROLL).id)
    scene = scenes.open_scene(table, "The toll")

    gm.says(scene, 8, "The bridge is a single toadstool, fallen across the stream. What you took for moss on the middle of it stands up.")
    troll.says(scene, 7.9, "“Names,” it says, holding out a sack. Something inside the sack is quietly saying *Margaret*.")
    hob.says(scene, 5, "“I need mine. It’s on the cheese.” Hob sets his feet and tries to look immovable. [[essay guts will 1 vs 7]]")
    fighters = [voice.character for voice in (thistle, hob, troll) if voice.character]
    rounds.roll_initiative(table, scene, posts.Nonce.of(None), fighters, "free")
    hob.says(scene, 0, "Hob charges [[move 4]] and swings the cheese. [[combat muscle vs Old Gristle]]")
    troll.says(scene, 0, "The troll ignores him and reaches for the small one with the pin. [[combat muscle vs Thistle]]")
