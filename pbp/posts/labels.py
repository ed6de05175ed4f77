"""Says who can read something private. A label is made when it is shown, from those who can read it then."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from pbp import markup
from pbp.campaigns.roster import Roster
from pbp.models import Post
from pbp.models.audience import EVERYONE, Audience, both, named, only
from pbp.posts import audience_limits
from pbp.posts.rendering import readers_label


def describe(passage: markup.Passage) -> str:
    """The label of a passage that a `Labeller` has been through."""
    if passage.kind == "language":
        return readers_label([f"those who know {passage.value}"])
    if passage.kind == "clue":
        return readers_label(["those who pass the roll"])
    return readers_label(passage.names)


@dataclass(frozen=True)
class Labeller:
    """Labels the secrets of one post or note."""

    roster: Roster
    # The limit on its readers that is not in its text.
    audience_limit: Audience = EVERYONE
    # The characters that the circle is for.
    characters: Sequence[str] = ()
    # The character that it is posted as, by whose name a secret in its text calls that player.
    speaker: str | None = None
    # Its scene's id and its position there. A note has none.
    place: tuple[str, int] | None = None

    @classmethod
    def for_post(cls, roster: Roster, post: Post) -> "Labeller":
        """The labeller for a stored post."""
        audience_limit = both(post.audience_limit, post.early_readers or EVERYONE)
        addressees = audience_limits.addressees_of(roster, post) if audience_limit != EVERYONE else []
        return cls(roster, audience_limit, addressees, post.character_id, (post.scene_id, post.position))

    def whole(self, document: markup.Document) -> str:
        """The label of the post itself. It is empty if the post is for the whole scene."""
        readers = both(self.audience_limit, only(document.whisper))
        if readers == EVERYONE:
            return ""
        return readers_label(self._names(named(readers), document.address))

    def passages(self, document: markup.Document) -> markup.Document:
        """The document with each private passage naming its readers."""
        return document.labelled(lambda address: self._names(address.audience, address))

    def _names(self, members: Collection[str], address: markup.Address | None) -> list[str]:
        """What to call those members who really can read it, in the order in which they were addressed."""
        readers = both(only(members), self.audience_limit)
        if self.place:
            readers = both(readers, self.roster.scene_audience(*self.place))
        characters = list(self.characters)
        if address:
            characters += [*address.characters, *filter(None, [self.speaker])]
        names = [name for member in named(readers) for name in self._called(member, characters)]
        known = self.roster.character_names
        order = [*(address.names if address else ()), *(known[each] for each in self.characters if each in known)]
        return sorted(set(names), key=lambda name: (order.index(name) if name in order else len(order), name))

    def _called(self, member: str, characters: Sequence[str]) -> list[str]:
        """A reader goes by a character's name only while they play it."""
        person = self.roster.people.get(member)
        if person is None or person.is_gm or not person.present:
            return []
        if played := [name for character, name in person.characters.items() if character in characters]:
            return played
        namesakes = (self.roster.character_names.get(character, "") for character in characters)
        if person.name.casefold() in (name.casefold() for name in namesakes):
            return [f"{person.name} (the player)"]
        return [person.name]
