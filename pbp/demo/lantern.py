"""The Lantern Road. Its dice are really thrown, so the narration follows them."""

from pbp import access
from pbp.access import Reader
from pbp.accounts.queries import Visitor
from pbp.campaigns.commands import change_scene, create_campaign, open_scene
from pbp.campaigns.queries import list_scenes
from pbp.characters.commands import create_character
from pbp.demo.stage import Performer, first_roll
from pbp.moderation import desk, rulings
from pbp.moderation.commands import pin_post

PITCH = (
    "Every autumn somebody walks the old causeway and lights the forty lamps between Harrowmere and the sea. "
    "This year the lamplighter did not come home, and the lamps are lighting themselves."
)
WREN = {"numbers": {"Stealth": 7, "Acrobatics": 5, "Perception": 4, "Deception": 3}, "rolls": {"Knife": "1d20+5"}, "counters": {"HP": {"current": 14, "max": 17}}}
TAM = {"numbers": {"Athletics": 4, "Perception": 2, "Survival": 3}, "rolls": {"Hammer": "1d20+4"}, "counters": {"HP": {"current": 22, "max": 22}}}
ORIEL = {"numbers": {"Arcana": 6, "History": 5, "Perception": 1}, "rolls": {"Flame": "2d6"}, "counters": {"HP": {"current": 11, "max": 11}}}


def play(host: Visitor, first: Visitor, second: Visitor, third: Visitor) -> None:
    """Makes the campaign, and plays it."""
    table = create_campaign(host, "The Lantern Road", description=PITCH)
    gm = Performer(table)
    wren = Performer.joining(table, first, "Wren", "The lamplighter’s granddaughter. Quick, quiet, and sure that she is owed an answer.", WREN)
    tam = Performer.joining(table, second, "Tam Underbough", "A roofer by trade, who trusts rope more than people and is fond of both.", TAM)
    oriel = Performer.joining(table, third, "Oriel", "Sent down from the college for an accident with the library. Talks to fire.", ORIEL)
    _table_talk(table, gm, wren, tam)
    _the_toll(table, gm, wren, tam, oriel)
    _below_the_sluice(table, gm, wren)
    _the_tower(table, gm, wren, tam, oriel)


def _table_talk(table: Reader, gm: Performer, wren: Performer, tam: Performer) -> None:
    scene = access.scene_in(table, list_scenes(table)[0].id)
    welcome = gm.says(scene, 200, "Welcome! We aim for a post a day. Roll when you think it matters, and I will amend it if I disagree.")
    pin_post(table, welcome)
    asked = tam.says(scene, 199, "How do I know that the dice are not loaded? Asking as a man who has to climb things.")
    wren.says(scene, 198, "Tap any roll and open **The proof**. Here, have a free one: [[Luck: 4d6dl1]]", asked)


def _the_toll(table: Reader, gm: Performer, wren: Performer, tam: Performer, oriel: Performer) -> None:
    scene = open_scene(table, "A toll of secrets")
    keeper = Performer(table, create_character(table, "The Tollkeeper", "A heron in a waistcoat. Never forgets a payment.").id)
    gm.says(scene, 170, "The causeway begins at a gate with no wall on either side of it. You could simply walk round. Something about the reeds suggests that people have tried.")
    price = keeper.says(scene, 169, "“Three travellers, three secrets,” says the heron, and licks a pencil. “Small ones will do. I don’t give change.”")
    tam.says(scene, 166, "“I’m afraid of heights.” Tam looks at the others. “What? It keeps a roofer careful.”", price)
    oriel.says(scene, 160, "“It wasn’t an accident,” says Oriel. “It was a very bad book.”", price)
    wren.says(scene, 150, "Wren stands on her toes and says hers behind her hand. [private]“I saw Gran go, and I pretended to be asleep.”[/private] She does not look at the others afterwards.", price)
    last = keeper.says(scene, 146, "The heron writes for some time. “That last was not small,” it says, and for once it counts out change: one brass key, still wet.")
    for voice in (gm, wren, tam, oriel):
        voice.has_read(last)
    change_scene(table, scene, closed=True)


def _below_the_sluice(table: Reader, gm: Performer, wren: Performer) -> None:
    scene = open_scene(table, "Below the sluice", members=[wren.reader.member.id])
    gm.says(scene, 60, "The others are asleep when the brass key begins to drip. The drops run uphill, toward a hatch beneath the sluice gate.")
    wren.says(scene, 52, "Wren leaves her boots by the fire, so that it looks as if she is coming back, and follows them. [[Stealth: 1d20+7]]")
    gm.says(scene, 40, "Behind the hatch is a dry room with a chair in it. On the chair is your grandmother’s coat, folded the way she folds it. It is warm.")


def _the_tower(table: Reader, gm: Performer, wren: Performer, tam: Performer, oriel: Performer) -> None:
    scene = open_scene(table, "The drowned bell tower")
    gm.says(scene, 30, "The nineteenth lamp hangs in the belfry of a church that the marsh swallowed to its shoulders. You row in through the rose window.\n\nInside, the stair goes down into black water and up into nothing. Forty feet above you the bell is swaying, though there is no wind.")
    climb = tam.says(scene, 9, "Tam knots a stone into the rope, lobs it over a beam and starts up the wall, looking at nothing but his hands. [[Athletics: 1d20+4 vs DC 13]]")
    asked = wren.says(scene, 8.6, "/ooc He did throw a rope first. Is that worth advantage?", climb)
    ruled = gm.says(scene, 8.1, "/ooc It is. Amended: the first die stands, and here is its twin.", asked)
    rulings.amend(table, first_roll(climb), "1d20+4 adv", "The rope is worth advantage.")
    fire = oriel.says(scene, 6, "“Hold still.” Oriel breathes on her fingertips and coaxes a small flame up the rope to light his way, asking it, *firmly*, not to eat anything. [[Arcana: 1d20+6 vs DC 12]]", climb)
    ledge = ("Tam rolls onto the ledge as neatly as a cat" if first_roll(climb).result["success"] else "The beam gives, and Tam reaches the ledge by his fingernails")
    flame = ("The flame follows him, on its best behaviour" if first_roll(fire).result["success"] else "The flame, delighted, eats the rope")
    gm.says(scene, 3, f"{ledge}. {flame}. Then his boot knocks the clapper, and one low note goes down through the tower.\n\nBelow you, the water *answers*.\n\n[private=Wren]You know that note. Your grandmother used to hum it on the doorstep, to call you in.[/private]")
    look = tam.says(scene, 1, "“Nobody move,” Tam whispers, and makes himself look down. [[Perception: 1d20+2]]")
    desk.raise_request(tam.reader, first_roll(look), "ruling", "What do I see in the water?")
    for voice in (gm, wren, tam, oriel):
        voice.has_read(ruled)
