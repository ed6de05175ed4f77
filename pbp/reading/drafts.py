"""Reads a text as the post that it would become. Every check on its content is here, ahead of any signature."""

from dataclasses import dataclass, replace
from functools import partial

from pbp import access, markup, text
from pbp.access import Reader
from pbp.errors import Conflict, Fix, Missing, Refusal
from pbp.models import Call, Character, Member, Post, Scene, db
from pbp.models.audience import EVERYONE, Audience, both, either, only
from pbp.reading import body, calls, campaigns, history, posts, rounds, sheets
from pbp.reading.filter import all_rolls, current_document, readership
from pbp.reading.pictures import ensure_usable
from pbp.reading.throws import Setting, Throw, plan
from pbp.rules import SYSTEMS

ONE_ROLL = "An answer holds one roll, which is no more private than the call. Put anything else in a post of its own."


@dataclass(frozen=True)
class Submission:
    text: str
    character: str | None = None
    reply_to: str | None = None
    attached: bool = False
    # The call that its one roll answers.
    answers: str | None = None
    # For a GM's buttons: the members who alone may read it, the character for each token, and a call to carry.
    to: tuple[str, ...] | None = None
    rolling: tuple[str, ...] = ()
    asks: tuple[object, ...] = ()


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
    call: Call | None = None

    @property
    def rolled(self) -> list[Throw]:
        return [throw for throw in self.throws if throw.attempt.roll]

    @property
    def has_calls(self) -> bool:
        return bool(self.document.clues) or any(throw.attempt.opposes for throw in self.throws)

    @property
    def is_quiet(self) -> bool:
        """It spends nothing and answers nothing."""
        return not self.call and not any(throw.attempt.spends or throw.attempt.actions for throw in self.throws)

    def uses_actions(self, throw: Throw) -> bool:
        """A roll that was asked for is free."""
        return bool(throw.attempt.actions) and not throw.proxy and not self.call


def needs_approval(reader: Reader, scene: Scene) -> bool:
    return not reader.is_gm and (scene.approval or reader.member.on_approval)


def new(reader: Reader, scene: Scene, submission: Submission) -> Draft:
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
    own_name = SYSTEMS[reader.campaign.rules].narrator if narration else reader.member.name
    speaker = character.name if character else own_name
    circle, label = _circle(reader, parent, speaker) if parent and document.whisper is None else (EVERYONE, "")
    if submission.to is not None:
        members = [db.session.get_one(Member, each) for each in submission.to]
        circle = either(both(circle, only(submission.to)), only([reader.member.id]))
        label = body.party([member.name for member in members if member.role != "gm"])
    if call:
        _ensure_answers(reader, call, character, document)
    rolling = [access.character_in(reader, each) for each in submission.rolling]
    if rolling and len(rolling) != len(document.tokens):
        raise Refusal("That cannot be written as one roll for each character.", field="token")
    characters = [*rolling] if rolling else [character] * len(document.tokens)
    throws = plan(reader, document, Setting(characters, character, circle, scene.id, call.secrecy if call else None))
    draft = Draft(typed, document, throws, character, speaker, narration, parent, circle, label, call)
    if call and (len(throws) != 1 or not draft.rolled or throws[0].attempt.opposes):
        raise Refusal(ONE_ROLL, span=throws[0].span)
    return _within_turn(scene, draft)


def edit(reader: Reader, post: Post, new_text: str) -> Draft:
    history.editable(reader, post)
    scene = access.scene_in(reader, post.scene_id)
    access.ensure_may_write(reader, scene, post)
    earlier = current_document(reader, post)
    typed, document = _parse(reader, new_text, earlier)
    if earlier.address and not document.address:
        # Deleting its /w does not publish a whisper. Only a GM's reveal does.
        document = replace(document, prefix=earlier.prefix, address=earlier.address)
    if address := document.address:
        # A GM who makes a whisper of somebody's post does not shut its author out.
        document = replace(document, address=replace(address, audience=address.audience | {post.member_id}))
    character = db.session.get_one(Character, post.character_id) if post.character_id else None
    circle, done = both(post.circle, only(document.whisper)), [token.text for token in earlier.tokens]
    throws = plan(reader, document, Setting([character] * len(document.tokens), character, circle, scene.id, done=done))
    if character and throws:
        access.ensure_plays(reader, character)
    draft = Draft(
        typed, document, throws, character, post.speaker, post.narration, None, post.circle, post.circle_label
    )
    return _within_turn(scene, draft)


def find_call(reader: Reader, call_id: str) -> Call:
    """A call exists for those to whom its post shows it."""
    call = db.session.get(Call, call_id) if access.ID.fullmatch(call_id) else None
    if call is None or all(
        card.id != call_id for card in posts.one(reader, access.post_in(reader, call.post_id).id).calls
    ):
        raise Missing
    return call


def _ensure_answers(reader: Reader, call: Call, character: Character | None, document: markup.Document) -> None:
    if character is None:
        raise Refusal("Choose the character who makes this roll.", field="character")
    calls.ensure_may_answer(call, character)
    tokens = document.tokens
    if len(tokens) != 1 or tokens[0].audience is not None or tokens[0].secrecy:
        raise Refusal(ONE_ROLL, field="text")
    token, context = tokens[0], sheets.context(reader, character)
    asked, span = calls.asked_of(reader, call, context), (token.start, token.start + len(token.text))
    try:
        fits = call.kind == "opposed" or SYSTEMS[reader.campaign.rules].answers(asked, token.text, context)
    except Refusal as refusal:
        raise refusal.shifted(token.start) from None
    if not fits:
        raise Refusal(f"The GM asked for {asked}.", span=span, fixes=[Fix(asked, *span, asked)])


def _within_turn(scene: Scene, draft: Draft) -> Draft:
    acts = list(filter(draft.uses_actions, draft.throws))
    if acts and draft.character:
        rounds.ensure_may_act(scene, draft.character, sum(act.attempt.actions for act in acts), acts[-1].span)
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
    clue = partial(calls.check_clue, reader) if reader.is_gm else None
    document = markup.parse(typed, author=reader.member.id, cast=partial(names, reader), earlier=earlier, clue=clue)
    if document.empty:
        raise Refusal("Write something first.", field="text")
    ensure_usable(reader, document, earlier)
    return typed, document


def names(reader: Reader) -> list[markup.Name]:
    """Whom a secret may be addressed to, and the languages that they read."""
    cast, system = campaigns.cast(reader), SYSTEMS[reader.campaign.rules]
    speaks = {actor.id: system.languages(actor.sheet) for actor in sheets.context(reader, None).others()}
    return [replace(name, languages=speaks.get(name.character, ())) for name in cast.names()]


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
    players = [name for name, is_gm in ((parent.speaker, by_gm), (speaker, reader.is_gm)) if not is_gm]
    return either(only([parent.member_id]), me), body.party(players)
