"""A GM asks for rolls, makes them for the party, leaves clues, and settles opposed rolls."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import select

from pbp import access, text
from pbp.access import Reader
from pbp.actions import posts, rulings, spending
from pbp.actions.base import moderating, record, republish, settle
from pbp.actions.posts import Nonce
from pbp.database import add
from pbp.errors import Conflict, Refusal
from pbp.models import Answer, Call, Character, Post, Roll, Scene, db
from pbp.models.audience import includes
from pbp.reading import calls, campaigns, sheets, unlisted
from pbp.reading.campaigns import Part
from pbp.reading.drafts import Submission
from pbp.rules import SYSTEMS

SECRECIES = {"": "Everyone sees the rolls", "secret": "Each sees only their own", "blind": "Only the GMs see them"}
MOST_ASKED = 50


def ask(
    reader: Reader,
    scene: Scene,
    token: str,
    nonce: Nonce,
    *,
    characters: Sequence[str] | None = None,
    words: str = "",
    target: str = "",
    hidden: bool = False,
    secrecy: str = "",
) -> str:
    """Posts a call, and returns the post's id. A secret call is whispered to those it asks."""
    if secrecy not in SECRECIES:
        raise Refusal("The secrecy must be secret, blind or left out.", field="secrecy")
    asked = party(reader, scene, characters)
    call = _call(reader, asked, token, target, hidden)
    call.secrecy = secrecy or None

    def lay(post: Post, _rolls: Sequence[Roll]) -> None:
        call.post_id, call.clock = post.id, reader.campaign.clock
        add(call)
        db.session.add_all(Answer(call_id=call.id, character_id=each.id) for each in asked)

    said = words if words.strip() else "A roll, please."
    terms = (call.token, call.bar, hidden, secrecy, *(each.id for each in asked))
    whispered = tuple(each.id for each in asked if each.member_id) if secrecy else None
    return posts.submit(reader, scene, Submission(said, asks=terms, to=whispered), nonce, then=lay)


def roll_for(
    reader: Reader, scene: Scene, token: str, nonce: Nonce, *, characters: Sequence[str] | None = None, target: str = ""
) -> str:
    """Rolls for the party in secret: a post that only the GMs see, with a sealed roll from each sheet."""
    asked = party(reader, scene, characters)
    call = _call(reader, asked, token, target, hidden=False)
    tokens = (f"[[blind {calls.asked_of(reader, call, sheets.context(reader, each))}]]" for each in asked)
    return posts.submit(reader, scene, Submission("\n".join(tokens), rolling=tuple(each.id for each in asked)), nonce)


def leave_clue(reader: Reader, scene: Scene, token: str, nonce: Nonce, target: str, clue: str, words: str) -> str:
    """Writes the post that a GM could have typed."""
    access.ensure_gm(reader)
    token, bar = _token(token), _bar(reader, text.line(target, "target", 60, "Say what the roll must reach."))
    if not clue.strip():
        raise Refusal("Say what they find.", field="clue")
    submission = Submission(f"{words.strip()}\n\n[clue={token} vs {bar}]{clue.strip()}[/clue]".lstrip())
    return posts.submit(reader, scene, submission, nonce)


def present(reader: Reader, scene: Scene) -> list[Part]:
    """The characters that a GM can ask of in a scene: the GMs' own, and those whose players can read it."""
    access.ensure_gm(reader)
    cast, seated = campaigns.cast(reader), access.scene_audience(scene.id, reader.campaign.clock + 1)
    gms = {None, *(person.id for person in cast.people if person.role == "gm")}
    active = [part for part in cast.parts if not part.retired]
    here = [part for part in active if part.member_id in gms or includes(seated, part.member_id)]
    # Like the GMs' own, a character that the scene has not heard of is asked only when it is chosen.
    unheard = unlisted.strangers(scene)
    return [replace(part, member_id=None) if part.id in unheard else part for part in here]


def party(reader: Reader, scene: Scene, chosen: Sequence[str] | None) -> list[Character]:
    """The chosen characters or, by default, every player's in the scene."""
    here = {part.id: part for part in present(reader, scene)}
    chosen = [part.id for part in here.values() if part.member_id] if chosen is None else list(dict.fromkeys(chosen))
    if not 0 < len(chosen) <= MOST_ASKED:
        raise Refusal(f"Choose from 1 to {MOST_ASKED} characters.", field="characters")
    if not here.keys() >= set(chosen):
        raise Refusal("One of those characters is not in this scene.", field="characters")
    return [access.character_in(reader, each) for each in chosen]


def _token(typed: str) -> str:
    return text.token(text.line(typed, "token", 400, "Say what to roll."))


def _bar(reader: Reader, target: str) -> str | None:
    try:
        return SYSTEMS[reader.campaign.rules].check_bar(target, sheets.context(reader, None)) if target else None
    except Refusal as refusal:
        raise Refusal(refusal.message, field="target") from None


def _call(reader: Reader, asked: Sequence[Character], token: str, target: str, hidden: bool) -> Call:
    system = SYSTEMS[reader.campaign.rules]
    call = Call(kind="call", token=_token(token), bar=_bar(reader, text.line(target, "target", 60)))
    call.bar_open = bool(call.bar) and not hidden
    for character in asked:
        context = sheets.context(reader, character)
        try:
            attempt, *more = system.interpret(calls.asked_of(reader, call, context), context)
        except Refusal as refusal:
            raise Refusal(f"{character.name} cannot roll that. {refusal.message}", field="token") from None
        if more or not attempt.roll or attempt.opposes:
            raise Refusal("A call is for one roll of dice, with no opponent.", field="token")
        if hidden and attempt.roll.target:
            raise Refusal("Everyone would see a target that is in the roll. Put it under “Target”.", field="token")
    return call


def close(reader: Reader, call: Call, reason: str = "") -> None:
    """Takes no more answers. An opposed roll is called off, which voids the attack."""
    if call.roll:
        rulings.void(reader, access.roll(reader, call.roll), reason or "Called off.")
        return
    with moderating(reader):
        if call.closed:
            raise Conflict("This call is closed already.")
        call.closed = True
        post = db.session.get_one(Post, call.post_id)
        settle(reader, post, "closed the call", ["call"])
        republish(reader, post)


def apply_damage(reader: Reader, call: Call, reason: str = "") -> None:
    with moderating(reader):
        answer = db.session.scalar(select(Answer).where(Answer.call_id == call.id))
        attack = access.roll(reader, call.roll) if call.roll else None
        if not (attack and answer and answer.roll) or attack.secrecy == "opposed":
            raise Conflict("There is no damage to apply until the defender has answered.")
        result = calls.contest(reader, attack, access.roll(reader, answer.roll))
        if not (result and result.damage and result.counter):
            raise Conflict("This did no damage.")
        if calls.damage_done(call):
            raise Conflict("This damage has been applied already.")
        post, defender = db.session.get_one(Post, call.post_id), db.session.get_one(Character, answer.character_id)
        if post.struck:
            raise Conflict("This attack has been struck from the story.")
        spending.take(reader, post, attack.seq, defender, result.counter, result.damage, damage=True)
        settle(reader, post, "applied the damage", ["contest"], attack.seq)
        record(reader, f"took {result.damage} {result.counter} from {call.token}", text.reason(reason), attack)
        republish(reader, post, attack.audience)


DEEDS = {"close": close, "damage": apply_damage}
