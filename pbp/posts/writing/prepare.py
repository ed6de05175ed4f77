"""Reads a text as the post that it would become. Every check on its content is here, ahead of any signature."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from pbp import access, markup, text
from pbp.access import Reader
from pbp.campaigns.cast import load_cast
from pbp.campaigns.roster import Roster
from pbp.cards.queries import asked_of, check_clue, ensure_may_answer
from pbp.characters import sheets
from pbp.errors import Conflict, Fix, Missing, Refusal
from pbp.markup.names import NameResolver
from pbp.models import Call, Character, Post, Scene, db
from pbp.models.audience import Audience, both, includes, only
from pbp.models.kinds import CallType
from pbp.posts import audience_limits, history
from pbp.posts.audience_limits import AudienceLimit
from pbp.posts.labels import Labeller
from pbp.posts.pictures import ensure_usable
from pbp.posts.queries import load_post
from pbp.posts.redaction import current_document, redact_for
from pbp.posts.writing.planning import PlannedRoll, RollContext, plan_rolls
from pbp.posts.writing.submission import Submission
from pbp.rules import rules_for
from pbp.turns import order

ONE_ROLL = "An answer holds one roll, which is no more private than the call. Put anything else in a post of its own."


@dataclass(frozen=True)
class PreparedPost:
    text: str
    document: markup.Document
    # In the ledger's order.
    throws: list[PlannedRoll]
    character: Character | None
    speaker: str
    narration: bool
    parent: Post | None
    audience_limit: AudienceLimit
    # Says who will read it.
    labeller: Labeller
    call: Call | None = None
    # Its only readers until the post that it is attached to is approved.
    early_readers: Audience | None = None
    # For a player's edit, the text as it is stored: it may hold passages that a GM hid from them.
    stored: markup.Document | None = None

    @property
    def rolled(self) -> list[PlannedRoll]:
        return [throw for throw in self.throws if throw.attempt.roll]

    @property
    def has_cards(self) -> bool:
        return bool(self.document.clues) or any(throw.attempt.opposes for throw in self.throws)

    @property
    def is_quiet(self) -> bool:
        """It spends nothing and answers nothing."""
        return not self.call and not any(throw.attempt.spends or throw.attempt.actions for throw in self.throws)

    def uses_actions(self, throw: PlannedRoll) -> bool:
        """A roll that was asked for is free."""
        return bool(throw.attempt.actions) and not throw.proxy and not self.call


def needs_approval(reader: Reader, scene: Scene) -> bool:
    return not reader.is_gm and (scene.approval or reader.member.on_approval)


def prepare_post(reader: Reader, scene: Scene, submission: Submission) -> PreparedPost:
    call = find_call(reader, submission.answers) if submission.answers else None
    parent = _parent(reader, scene, submission, call)
    access.ensure_may_write(reader, scene, parent)
    character = access.character_in(reader, submission.character) if submission.character else None
    if character:
        access.ensure_plays(reader, character)
        if character.retired:
            raise Conflict(f"{character.name} has retired. Post as somebody else, or bring them back first.")
    typed, document = _parse(reader, submission.text, None)
    narration = reader.is_gm and not character and not scene.ooc and not _openly_ooc(document)
    own_name = rules_for(reader.campaign).narrator if narration else reader.member.name
    speaker = character.name if character else own_name
    roster = Roster(reader.campaign.id)
    attached = submission.attached or call is not None
    addressees: Sequence[str] | None = submission.to
    if addressees is None and parent and document.whisper is None:
        addressees = audience_limits.for_reply(reader, roster, parent, attached)
    audience_limit = (
        AudienceLimit()
        if addressees is None
        else audience_limits.for_addressees(roster, [*addressees, audience_limits.writer(reader, character)])
    )
    early_readers = None
    if parent and attached and reader.is_gm and parent.approved_id is None:
        early_readers = only([parent.member_id, reader.member.id])
    place = (scene.id, reader.campaign.clock + 1)
    labeller = Labeller(
        roster, audience_limit.readers, audience_limit.addressees, character.id if character else None, place
    )
    _ensure_addressees_can_read(roster, document, None, place)
    if call:
        _ensure_answers(reader, call, character, document)
    rolling = [access.character_in(reader, each) for each in submission.rolling]
    if rolling and len(rolling) != len(document.tokens):
        raise Refusal("That cannot be written as one roll for each character.", field="token")
    characters = [*rolling] if rolling else [character] * len(document.tokens)
    setting = RollContext(characters, character, audience_limit.readers, scene.id, call.secrecy if call else None)
    throws = plan_rolls(reader, document, setting)
    draft = PreparedPost(
        typed, document, throws, character, speaker, narration, parent, audience_limit, labeller, call, early_readers
    )
    if call and (len(throws) != 1 or not draft.rolled or throws[0].attempt.opposes):
        raise Refusal(ONE_ROLL, span=throws[0].span)
    return _within_turn(scene, draft)


def prepare_edit(reader: Reader, post: Post, new_text: str) -> PreparedPost:
    history.editable(reader, post)
    scene = access.scene_in(reader, post.scene_id)
    access.ensure_may_write(reader, scene, post)
    stored = current_document(reader, post)
    earlier = redact_for(reader, stored, []).document
    typed, document = _parse(reader, new_text, earlier)
    if earlier.address and not document.address:
        # Deleting its /w does not publish a whisper. Only a GM's reveal does.
        address = NameResolver(reader.member.id, partial(addressable_names, reader)).for_new_words(earlier.address)
        document = replace(document, prefix=earlier.prefix, address=address)
    if document.address:
        # A GM who makes a whisper of somebody's post does not shut its author out.
        audience = document.address.audience | {post.member_id}
        document = replace(document, address=replace(document.address, audience=audience))
    roster = Roster(reader.campaign.id)
    _ensure_addressees_can_read(roster, document, earlier, (scene.id, post.position))
    audience_limit = AudienceLimit(audience_limits.for_new_words(roster, post))
    character = db.session.get_one(Character, post.character_id) if post.character_id else None
    readers = both(audience_limit.readers, only(document.whisper))
    done = [token.text for token in earlier.tokens]
    setting = RollContext([character] * len(document.tokens), character, readers, scene.id, done=done)
    if character and Counter(token.text for token in document.tokens) - Counter(done):
        # Before the tokens are read, since a refusal of one would tell what is on the sheet.
        access.ensure_plays(reader, character)
    throws = plan_rolls(reader, document, setting)
    draft = PreparedPost(
        text=typed,
        document=document,
        throws=throws,
        character=character,
        speaker=post.speaker,
        narration=post.narration,
        parent=None,
        audience_limit=audience_limit,
        labeller=replace(Labeller.for_post(roster, post), audience_limit=audience_limit.readers),
        early_readers=post.early_readers,
        stored=None if reader.is_gm else stored,
    )
    return _within_turn(scene, draft)


def _ensure_addressees_can_read(
    roster: Roster, document: markup.Document, earlier: markup.Document | None, place: tuple[str, int]
) -> None:
    """Refuses a new whisper or passage to somebody who is outside the private scene that it stands in."""
    kept = earlier.addresses if earlier else ()
    addresses = [document.address] if document.address else []
    addresses += [passage.address for passage in document.passages if passage.kind in ("private", "note")]
    for address in addresses:
        if any(address.typed == old.typed and address.audience <= old.audience for old in kept):
            continue
        present = roster.scene_audience(*place)
        outside = [member for member in sorted(address.audience) if not includes(present, member)]
        for member in outside:
            person = roster.people[member]
            if person.is_gm:
                continue
            name = next((name for each, name in person.characters.items() if each in address.characters), person.name)
            message = f"{name} cannot read this private scene, so would not get that. Write to them in another scene."
            raise Refusal(message, field="text")


def find_call(reader: Reader, call_id: str) -> Call:
    """A call exists for those to whom its post shows it."""
    call = db.session.get(Call, call_id) if access.ID.fullmatch(call_id) else None
    if call is None or all(
        card.id != call_id for card in load_post(reader, access.post_in(reader, call.post_id).id).calls
    ):
        raise Missing
    return call


def _ensure_answers(reader: Reader, call: Call, character: Character | None, document: markup.Document) -> None:
    if character is None:
        raise Refusal("Choose the character who makes this roll.", field="character")
    ensure_may_answer(call, character)
    tokens = document.tokens
    if len(tokens) != 1 or tokens[0].audience is not None or tokens[0].secrecy:
        raise Refusal(ONE_ROLL, field="text")
    token, context = tokens[0], sheets.context(reader, character)
    asked, span = asked_of(reader, call, context), (token.start, token.start + len(token.text))
    try:
        fits = call.kind == CallType.OPPOSED or rules_for(reader.campaign).answers(asked, token.text, context)
    except Refusal as refusal:
        raise refusal.shifted(token.start) from None
    if not fits:
        raise Refusal(f"The GM asked for {asked}.", span=span, fixes=[Fix(asked, *span, asked)])


def _within_turn(scene: Scene, draft: PreparedPost) -> PreparedPost:
    acts = list(filter(draft.uses_actions, draft.throws))
    if acts and draft.character:
        order.ensure_may_act(scene, draft.character, sum(act.attempt.actions for act in acts), acts[-1].span)
    return draft


def _parent(reader: Reader, scene: Scene, submission: Submission, call: Call | None) -> Post | None:
    parent_id = call.post_id if call else submission.reply_to
    if not parent_id:
        if submission.attached:
            raise Refusal("Say which post this belongs with.", field="reply_to")
        return None
    try:
        parent = access.post_in(reader, parent_id)
    except Missing:
        raise Missing("The post that this replies to is gone, or is not yours to see.") from None
    if parent.scene_id != scene.id:
        raise Refusal("The post that this replies to is in another scene.", field="reply_to")
    if submission.attached and not reader.is_gm and not call:
        access.ensure_author(reader, parent)
    return parent


def _parse(reader: Reader, raw: str, earlier: markup.Document | None) -> tuple[str, markup.Document]:
    typed = text.unix(raw, "text")
    clue = partial(check_clue, reader) if reader.is_gm else None
    document = markup.parse(
        typed, author=reader.member.id, cast=partial(addressable_names, reader), earlier=earlier, clue=clue
    )
    if document.empty:
        raise Refusal("Write something first.", field="text")
    ensure_usable(reader, document, earlier)
    return typed, document


def addressable_names(reader: Reader) -> list[markup.Name]:
    """Whom a secret may be addressed to, and the languages that they read."""
    cast, system = load_cast(reader), rules_for(reader.campaign)
    speaks = {actor.id: system.languages(actor.sheet) for actor in sheets.actors(reader)}
    return [replace(name, languages=speaks.get(name.character, ())) for name in cast.names()]


def _openly_ooc(document: markup.Document) -> bool:
    """A secret roll has no say in this, or the speaker's name would give it away."""
    return document.seen_by(lambda _: True, lambda node: not (isinstance(node, markup.Token) and node.secrecy)).ooc
