"""Reads a text as the post that it would become. Every check on its content is here, ahead of any signature."""

from collections import Counter
from dataclasses import dataclass, replace

from pbp import access, dice, markup, text
from pbp.access import Reader
from pbp.errors import Conflict, Missing, Refusal
from pbp.models import Character, Member, Post, Scene, db
from pbp.models.audience import EVERYONE, Audience, both, either, only
from pbp.reading import body, campaigns, history
from pbp.reading.filter import all_rolls, current_document, readership
from pbp.rules import SYSTEMS


@dataclass(frozen=True)
class Submission:
    text: str
    character: str | None = None
    reply_to: str | None = None
    attached: bool = False
    # A member who alone may read it, with the GMs.
    to: str | None = None


@dataclass(frozen=True)
class Throw:
    """A roll that is yet to be made."""

    token: markup.Token
    roll: dice.Roll
    audience: Audience
    index: int = 0

    @property
    def label(self) -> str | None:
        return ": ".join(filter(None, (self.token.label, self.roll.label))) or None


@dataclass(frozen=True)
class Draft:
    text: str
    document: markup.Document
    # In the ledger's order.
    throws: list[Throw]
    character: Character | None
    speaker: str
    narration: bool
    parent: Post | None
    circle: Audience
    circle_label: str


def needs_approval(reader: Reader, scene: Scene) -> bool:
    return not reader.is_gm and (scene.approval or reader.member.on_approval)


def new(reader: Reader, scene: Scene, submission: Submission) -> Draft:
    parent = _parent(reader, scene, submission)
    access.ensure_may_write(reader, scene, parent)
    character = access.character_in(reader, submission.character) if submission.character else None
    if character:
        access.ensure_plays(reader, character)
        if character.retired:
            raise Conflict(f"{character.name} has retired. Post as somebody else, or bring them back first.")
    typed, document = _parse(reader, submission.text, None)
    narration = reader.is_gm and not character and not scene.ooc and not _openly_ooc(document)
    own_name = SYSTEMS[reader.campaign.rules].narrator if narration else reader.member.name
    speaker = character.name if character else own_name
    circle, label = _circle(reader, parent, speaker) if parent and document.whisper is None else (EVERYONE, "")
    if submission.to:
        member = db.session.get_one(Member, submission.to)
        circle = either(both(circle, only([member.id])), only([reader.member.id]))
        label = body.party([] if member.role == "gm" else [member.name])
    throws = _throws(reader, document, character, circle)
    return Draft(typed, document, throws, character, speaker, narration, parent, circle, label)


def edit(reader: Reader, post: Post, new_text: str) -> Draft:
    history.editable(reader, post)
    access.ensure_may_write(reader, access.scene_in(reader, post.scene_id), post)
    earlier = current_document(reader, post)
    typed, document = _parse(reader, new_text, earlier)
    if earlier.address and not document.address:
        # Deleting its /w does not publish a whisper. Only a GM's reveal does.
        document = replace(document, prefix=earlier.prefix, address=earlier.address)
    if address := document.address:
        # A GM who makes a whisper of somebody's post does not shut its author out.
        document = replace(document, address=replace(address, audience=address.audience | {post.member_id}))
    character = db.session.get_one(Character, post.character_id) if post.character_id else None
    if character and document.tokens:
        access.ensure_plays(reader, character)
    throws = _throws(reader, document, character, both(post.circle, only(document.whisper)))
    return Draft(typed, document, throws, character, post.speaker, post.narration, None, post.circle, post.circle_label)


def _parent(reader: Reader, scene: Scene, submission: Submission) -> Post | None:
    if not submission.reply_to:
        if submission.attached:
            raise Refusal("Say which post this belongs with.", field="reply_to")
        return None
    try:
        parent = access.post_in(reader, submission.reply_to)
    except Missing:
        raise Missing("The post that this replies to is gone, or is not yours to see.") from None
    if parent.scene_id != scene.id:
        raise Refusal("The post that this replies to is in another scene.", field="reply_to")
    if submission.attached and not reader.is_gm:
        access.ensure_author(reader, parent)
    return parent


def _parse(reader: Reader, raw: str, earlier: markup.Document | None) -> tuple[str, markup.Document]:
    typed = text.unix(raw, "text")
    document = markup.parse(
        typed, author=reader.member.id, cast=lambda: campaigns.cast(reader).names(), earlier=earlier
    )
    if document.empty:
        raise Refusal("Write something first.", field="text")
    return typed, document


def _openly_ooc(document: markup.Document) -> bool:
    """A secret roll has no say in this, or the speaker's name would give it away."""
    return document.seen_by(lambda _: True, lambda node: not (isinstance(node, markup.Token) and node.secrecy)).ooc


def _circle(reader: Reader, parent: Post, speaker: str) -> tuple[Audience, str]:
    """A reply to something private is no less private."""
    me = only([reader.member.id])
    document = current_document(reader, parent)
    by_gm = db.session.get_one(Member, parent.member_id).role == "gm"
    if (whisper := both(parent.circle, only(document.whisper))) != EVERYONE:
        return either(whisper, me), body.whisper_label(document, parent.speaker, by_gm) or parent.circle_label
    audience = parent.audience
    if parent.member_id == reader.member.id and parent.approved_id is None:
        audience = readership(parent, document, all_rolls(parent))
    if audience == EVERYONE:
        return EVERYONE, ""
    # Its readers may each know a different secret, and not know of each other.
    names = [name for name, is_gm in ((parent.speaker, by_gm), (speaker, reader.is_gm)) if not is_gm]
    return either(only([parent.member_id]), me), body.party(names)


def _throws(reader: Reader, document: markup.Document, character: Character | None, circle: Audience) -> list[Throw]:
    system = SYSTEMS[reader.campaign.rules]
    throws: list[Throw] = []
    for token in document.tokens:
        try:
            rolls = system.read(token.text, character.sheet if character else {})
        except Refusal as refusal:
            raise refusal.shifted(token.start) from None
        secret = {None: None, "secret": [reader.member.id], "blind": []}[token.secrecy]
        audience = both(both(circle, only(token.audience)), only(secret))
        throws += [Throw(token, roll, audience) for roll in rolls]
        span = (token.start, token.start + len(token.text))
        if len(throws) > markup.MAX_ROLLS:
            raise Refusal(f"A post can hold {markup.MAX_ROLLS} rolls. Put the rest in another.", span=span)
        if sum(throw.roll.dice for throw in throws) > dice.MAX_POST_DICE:
            raise Refusal(f"A post can throw {dice.MAX_POST_DICE:,} dice. Put the rest in another.", span=span)

    # Rolls that all of the post's readers see go first, so that their indexes say nothing of a secret one.
    everybody = both(circle, only(document.whisper))
    throws.sort(key=lambda throw: bool(throw.token.secrecy) or throw.audience != everybody)
    earlier: Counter[str] = Counter()
    for place, throw in enumerate(throws):
        throws[place] = replace(throw, index=earlier[throw.roll.expression])
        earlier[throw.roll.expression] += 1
    return throws
