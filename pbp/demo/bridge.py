"""A short fight in Fairyland."""

from pbp.accounts.queries import Visitor
from pbp.campaigns.commands import create_campaign, open_scene
from pbp.characters.commands import create_character
from pbp.demo.stage import Performer
from pbp.posts.writing.submission import Nonce
from pbp.turns import rounds

PITCH = "A troll has taken the only bridge to the midsummer fair, and the toll is your name."
THISTLE = {"vitals": {"muscle": 1, "sinew": 3, "guts": 1, "will": 2, "wisdom": 1}, "size": "small", "speed": 6, "mana": {"current": 5, "max": 5}}
HOB = {"vitals": {"muscle": 3, "sinew": 0, "guts": 3, "will": 1, "wisdom": 0}, "speed": 4, "mana": {"current": 2, "max": 2}}
TROLL = {"vitals": {"muscle": 3, "sinew": -1, "guts": 4, "wisdom": -1}, "size": "large", "speed": 3}


def play(host: Visitor, first: Visitor, second: Visitor) -> None:
    """Makes the campaign, and plays it."""
    table = create_campaign(host, "The Toadstool Bridge", "fairyland", PITCH)
    gm = Performer(table)
    thistle = Performer.joining(table, first, "Thistle", "A duellist with a hatpin.", THISTLE)
    hob = Performer.joining(table, second, "Hob", "Carries a cheese to the fair every year, and has never won.", HOB)
    troll = Performer(table, create_character(table, "Old Gristle", "Owns eleven hundred names and answers to none.", TROLL).id)
    scene = open_scene(table, "The toll")

    gm.says(scene, 8, "The bridge is a single toadstool, fallen across the stream. What you took for moss on the middle of it stands up.")
    troll.says(scene, 7.9, "“Names,” it says, holding out a sack. Something inside the sack is quietly saying *Margaret*.")
    hob.says(scene, 5, "“I need mine. It’s on the cheese.” Hob sets his feet and tries to look immovable. [[essay guts will 1 vs 7]]")
    fighters = [voice.character for voice in (thistle, hob, troll) if voice.character]
    rounds.roll_initiative(table, scene, Nonce.of(None), fighters, "free")
    hob.says(scene, 0, "Hob charges [[move 4]] and swings the cheese. [[combat muscle vs Old Gristle]]")
    troll.says(scene, 0, "The troll ignores him and reaches for the small one with the pin. [[combat muscle vs Thistle]]")
