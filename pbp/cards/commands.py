"""A GM asks for rolls, makes them for the party, leaves clues, and settles opposed rolls."""

from collections.abc import Sequence

from sqlalchemy import select

from pbp import access, text
from pbp.access import Reader
from pbp.board import spending
from pbp.cards.queries import asked_of, contest, damage_done
from pbp.characters import sheets
from pbp.characters.queries import chosen_characters
from pbp.db.session import add
from pbp.effects.desk import close_items
from pbp.effects.log import record
from pbp.errors import Conflict, Refusal
from pbp.locking import moderating
from pbp.models import Answer, Call, Character, Post, Roll, Scene, db
from pbp.models.kinds import Secrecy
from pbp.moderation import rulings
from pbp.posts.commands import submit_post
from pbp.posts.publishing import republish
from pbp.posts.writing.submission import Nonce, Submission
from pbp.rules import rules_for

SECRECIES = {"": "Everyone sees the rolls", "secret": "Each sees only their own", "blind": "Only the GMs see them"}


def call_for_roll(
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
    asked = chosen_characters(reader, scene, characters)
    call = _call(reader, asked, token, target, hidden)
    call.secrecy = secrecy or None

    def lay(post: Post, _rolls: Sequence[Roll]) -> None:
        call.post_id, call.clock = post.id, reader.campaign.clock
        add(call)
        db.session.add_all(Answer(call_id=call.id, character_id=each.id) for each in asked)

    said = words if words.strip() else "A roll, please."
    terms = (call.token, call.target, hidden, secrecy, *(each.id for each in asked))
    whispered = tuple(each.id for each in asked if each.member_id) if secrecy else None
    return submit_post(reader, scene, Submission(said, asks=terms, to=whispered), nonce, then=lay)


def roll_for_party(
    reader: Reader, scene: Scene, token: str, nonce: Nonce, *, characters: Sequence[str] | None = None, target: str = ""
) -> str:
    """Rolls for the party in secret: a post that only the GMs see, with a sealed roll from each sheet."""
    asked = chosen_characters(reader, scene, characters)
    call = _call(reader, asked, token, target, hidden=False)
    tokens = (f"[[blind {asked_of(reader, call, sheets.context(reader, each))}]]" for each in asked)
    return submit_post(reader, scene, Submission("\n".join(tokens), rolling=tuple(each.id for each in asked)), nonce)


def leave_clue(reader: Reader, scene: Scene, token: str, nonce: Nonce, target: str, clue: str, words: str) -> str:
    """Writes the post that a GM could have typed."""
    access.ensure_gm(reader)
    token, bar = _token(token), _bar(reader, text.line(target, "target", 60, "Say what the roll must reach."))
    if not clue.strip():
        raise Refusal("Say what they find.", field="clue")
    submission = Submission(f"{words.strip()}\n\n[clue={token} vs {bar}]{clue.strip()}[/clue]".lstrip())
    return submit_post(reader, scene, submission, nonce)


def _token(typed: str) -> str:
    return text.token(text.line(typed, "token", 400, "Say what to roll."))


def _bar(reader: Reader, target: str) -> str | None:
    try:
        return rules_for(reader.campaign).check_target(target, sheets.context(reader, None)) if target else None
    except Refusal as refusal:
        raise Refusal(refusal.message, field="target") from None


def _call(reader: Reader, asked: Sequence[Character], token: str, target: str, hidden: bool) -> Call:
    system = rules_for(reader.campaign)
    call = Call(kind="call", token=_token(token), target=_bar(reader, text.line(target, "target", 60)))
    call.target_open = bool(call.target) and not hidden
    for character in asked:
        context = sheets.context(reader, character)
        try:
            attempt, *more = system.interpret(asked_of(reader, call, context), context)
        except Refusal as refusal:
            raise Refusal(f"{character.name} cannot roll that. {refusal.message}", field="token") from None
        if more or not attempt.roll or attempt.opposes:
            raise Refusal("A call is for one roll of dice, with no opponent.", field="token")
        if hidden and attempt.roll.target:
            raise Refusal("Everyone would see a target that is in the roll. Put it under “Target”.", field="token")
    return call


def close_call(reader: Reader, call: Call, reason: str = "") -> None:
    """Takes no more answers. An opposed roll is called off, which voids the attack."""
    if call.roll:
        rulings.void(reader, access.roll(reader, call.roll), reason or "Called off.")
        return
    with moderating(reader):
        if call.closed:
            raise Conflict("This call is closed already.")
        call.closed = True
        post = db.session.get_one(Post, call.post_id)
        close_items(reader, post, "closed the call", ["call"])
        republish(reader, post)


def apply_damage(reader: Reader, call: Call, reason: str = "") -> None:
    with moderating(reader):
        answer = db.session.scalar(select(Answer).where(Answer.call_id == call.id))
        attack = access.roll(reader, call.roll) if call.roll else None
        if not (attack and answer and answer.roll) or attack.secrecy == Secrecy.OPPOSED:
            raise Conflict("There is no damage to apply until the defender has answered.")
        result = contest(reader, attack, access.roll(reader, answer.roll))
        if not (result and result.damage and result.counter):
            raise Conflict("This did no damage.")
        if damage_done(call):
            raise Conflict("This damage has been applied already.")
        post, defender = db.session.get_one(Post, call.post_id), db.session.get_one(Character, answer.character_id)
        if post.struck:
            raise Conflict("This attack has been struck from the story.")
        spending.take(reader, post, attack.seq, defender, result.counter, result.damage, damage=True)
        close_items(reader, post, "applied the damage", ["contest"], attack.seq)
        record(reader, f"took {result.damage} {result.counter} from {call.token}", text.reason(reason), attack)
        republish(reader, post, attack.audience)


CALL_ACTIONS = {"close": close_call, "damage": apply_damage}
