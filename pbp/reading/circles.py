"""Who a reply to something private is for.

A circle is a limit on a post's readers that is not in its text. It remembers its addressees, the characters and
members that it is for, so that the next reply goes to whoever plays those characters by then.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pbp import markup
from pbp.access import Reader
from pbp.models import Character, Post, Roll
from pbp.models.audience import EVERYONE, Audience, both, either, includes, named, only
from pbp.reading.filter import all_rolls, current_document, document_of, readership
from pbp.reading.roster import Roster


@dataclass(frozen=True)
class Circle:
    readers: Audience = EVERYONE
    addressees: tuple[str, ...] = ()

    @property
    def stored(self) -> str | None:
        """The addressees as a post keeps them."""
        return " ".join(self.addressees) or None


def of(roster: Roster, addressees: Iterable[str]) -> Circle:
    """The circle of those who stand for these characters and members today."""
    addressees = tuple(dict.fromkeys(addressees))
    return Circle(only(roster.members_for(addressees)), addressees)


def writer(reader: Reader, character: Character | None) -> str:
    """The addressee for answers to a new post: its character if its author plays it, or else its author."""
    return character.id if character and character.member_id == reader.member.id else reader.member.id


def is_by_player(roster: Roster, post: Post) -> bool:
    """Whether a post was written by its character's player, and not by a GM in its voice."""
    if post.by_player is not None:
        return post.by_player
    if post.character_id is None:
        return False
    return not roster.people[post.member_id].is_gm or roster.players.get(post.character_id) == post.member_id


def writer_of(roster: Roster, post: Post) -> str:
    """The addressee for answers to a stored post."""
    return post.character_id if post.character_id and is_by_player(roster, post) else post.member_id


def for_reply(reader: Reader, roster: Roster, parent: Post, attached: bool) -> list[str] | None:
    """Whom a reply is for, besides its writer. None if it is for the whole scene."""
    document = current_document(reader, parent)
    party = both(parent.circle, only(document.whisper))
    if party != EVERYONE:
        addressees = _conversation(roster, parent, document, party)
        if parent.own_circle is None:
            return addressees
        # A move has kept it from some of those whom it names.
        return [each for each in addressees if includes(party, roster.member_for(each))]
    audience = parent.audience
    if parent.approved_id is None and (attached or parent.member_id == reader.member.id):
        audience = readership(parent, document, all_rolls(parent))
    # The readers of a post that is all secrets may each know a different one, and not know of each other.
    return None if audience == EVERYONE else [writer_of(roster, parent)]


def for_outcome(roster: Roster, post: Post, roll: Roll) -> list[str] | None:
    """Whom the outcome of a roll is for. None if the roll is no more private than its post."""
    document = document_of(post.latest_id)
    party = both(post.circle, only(document.whisper))
    seeing = roll.held_for or roll.audience
    if both(seeing, party) == party:
        return None
    readers = both(either(seeing, only([roll.member_id])), post.circle)
    characters = {character for address in document.addresses for character in address.characters}
    return roster.as_addressees(sorted(named(readers)), sorted(characters))


def for_new_words(roster: Roster, post: Post) -> Audience:
    """The circle that a post has once its words are changed.

    If its characters changed hands with their secrets, it is for their present players. Otherwise it stays.
    """
    if post.circle_addressees is None:
        return post.circle
    players = only({post.member_id, *roster.members_for(post.circle_addressees.split())})
    return players if both(players, post.circle) == players else post.circle


def _conversation(roster: Roster, post: Post, document: markup.Document, party: Audience) -> list[str]:
    """The characters and members that a private post is to and from."""
    if address := document.address:
        characters = sorted(address.characters, key=lambda each: _place_in(address.names, roster, each))
        addressees = [*characters, *named_members(roster, address.audience, address.characters, address.names)]
    elif post.circle_addressees is not None or post.circle_label:
        addressees = addressees_of(roster, post)
    else:
        addressees = sorted(named(party) - {post.member_id})
    return [*addressees, writer_of(roster, post)]


def _place_in(names: Sequence[str], roster: Roster, character: str) -> tuple[int, str]:
    name = roster.character_names.get(character, "")
    return (names.index(name) if name in names else len(names)), name


def addressees_of(roster: Roster, post: Post) -> list[str]:
    """The characters and members that a post's circle is for."""
    if post.circle_addressees is not None:
        return post.circle_addressees.split()
    if not post.circle_label:
        return []
    names = post.circle_label.removeprefix("Only ").removesuffix("the GMs").removesuffix(" and ").split(", ")
    names = list(filter(None, names))
    characters = []
    for name in names:
        namesakes = [character for character, called in roster.character_names.items() if called == name]
        # A name that a member of the circle has may be that member's.
        if len(namesakes) == 1 and not _is_another_readers(roster, post, name, namesakes[0]):
            characters += namesakes
    return [*characters, *named_members(roster, named(post.circle), characters, names)]


def _is_another_readers(roster: Roster, post: Post, name: str, character: str) -> bool:
    """Whether a label's name is that of a reader, where the character who also has it is outside the circle."""
    if includes(post.circle, roster.players[character]):
        return False
    return any(roster.people[member].name == name for member in named(post.circle))


def named_members(
    roster: Roster, audience: Collection[str], characters: Collection[str], names: Sequence[str]
) -> list[str]:
    """Those in an audience who were addressed by their own names, and not as the players of its characters."""
    own_names = set(names) - {roster.character_names.get(character) for character in characters}
    found = [member for member in sorted(audience) if roster.people[member].name in own_names]
    if len(found) + len(characters) >= len(names):
        return found
    # Somebody has changed their name, and could be any of those who play none of the characters.
    return sorted(set(audience) - roster.members_for(characters))
