"""What a count of successes means, with ideas for the game manager who narrates it."""

from dataclasses import replace

from pbp.rules.datatypes import Band

SETBACKS = (
    "It fails loudly, and somebody comes to see what the noise was.",
    "This way is shut for good, but the attempt uncovers a worse one that is open.",
    "A tool slips away and lands in plain sight, just out of reach.",
    "It seems to have worked. The truth comes out at the worst moment.",
    "The character ends up stuck halfway, and needs a friend.",
    "A bystander draws exactly the wrong conclusion, and acts on it.",
    "While everyone is busy with this, the opposition takes its next step.",
    "The party is split by a door, a drop or a crowd.",
)
COMPLICATIONS = (
    "It works, but takes so long that something else is now urgent.",
    "It works, and leaves a trail that anyone could follow.",
    "It works for now. Say what will make it give way.",
    "It works, but a piece of equipment is bent, soaked or left behind.",
    "Somebody saw, and would like a favour for keeping quiet.",
    "Offer a choice: do it quickly or do it quietly.",
    "The character gets through, and the next one will find it harder.",
    "It works on most of the problem. The part that is left is annoyed.",
)
BONUSES = (
    "It is done so fast that there is time for one more thing.",
    "The way is now easy: the next character to try is prepared.",
    "The character notices something that was meant to stay hidden.",
    "An onlooker is impressed, and offers help or a rumour.",
    "Something useful comes loose, and can be carried off.",
    "It leaves no trace at all, or a trace that points elsewhere.",
    "An earlier complication is put right along the way.",
    "Ask the player what else goes right.",
)
AWRY = (
    "The spell works perfectly, on the thing next to its target.",
    "The spell does the opposite, with great enthusiasm.",
    "It comes out a hundred times too large, or too small to find.",
    "Nothing happens yet. The spell is waiting for a particular word.",
    "The nearest object wakes up, and has opinions.",
    "The spell takes the caster’s words literally.",
    "The magic gets loose as a small creature and bolts.",
    "Two things in the scene trade places, weights or voices.",
    "The spell will not stop, and follows the caster about.",
    "Something far away hears the spell as an invitation.",
)
SIDE_EFFECTS = (
    "The caster glows, hums or smells of thunder until the scene ends.",
    "The spell repeats itself faintly whenever somebody sneezes.",
    "Everything nearby takes on a little of the spell’s nature.",
    "Small animals gather, and will not be sent away.",
    "The spell borrows something, such as a shadow or a colour, and returns it late.",
    "It holds only while the caster keeps talking.",
    "The weather in this one spot changes.",
    "Every other enchantment nearby stirs in its sleep.",
)

MUNDANE = (
    Band(None, 0, "Failure", "Fail", "bad", "It does not work, and the story moves on.", SETBACKS),
    Band(1, 1, "Partial Success", "Partial", "mixed", "It works, with a complication.", COMPLICATIONS),
    Band(2, 2, "Full Success", "Full", "good", "It works."),
    Band(3, None, "Outstanding Success", "Outstanding", "great", "It works, with a bonus.", BONUSES),
)
MAGICAL = (
    replace(MUNDANE[0], name="Failure; goes awry", note="The magic goes awry.", prompts=AWRY, notable=True),
    replace(
        MUNDANE[1],
        name="Partial Success; side effect likely",
        note="A side effect is likely.",
        prompts=SIDE_EFFECTS,
        notable=True,
    ),
    MUNDANE[2],
    replace(MUNDANE[3], notable=True),
)
TARGETS = {
    f"{word}{ending}": (">=", successes)
    for ending in ("", " success")
    for successes, word in enumerate(("partial", "full", "outstanding"), 1)
}
