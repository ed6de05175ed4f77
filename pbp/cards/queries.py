"""What a call or a clue asks for, who may answer it, and how an answer fares."""

from sqlalchemy import select

from pbp.access import Reader
from pbp.characters import sheets
from pbp.errors import Conflict, Forbidden, Refusal
from pbp.models import Answer, Call, Character, Post, Roll, Spend, db
from pbp.models.kinds import CallType
from pbp.rules import Contest, Context, rules_for


def asked_of(reader: Reader, call: Call, context: Context) -> str:
    """The token that answers a call for one character. A sheet's button of that name says what to roll."""
    system = rules_for(reader.campaign)
    named = (each.token for each in system.buttons(context) if each.label.casefold() == call.token.casefold())
    token = call.token if system.accepts(call.token, context) else next(named, call.token)
    return system.with_target(token, call.target, context) if call.target and call.target_open else token


def check_clue(reader: Reader, condition: str) -> str:
    """Checks a clue's roll and target, and returns the roll."""
    system, options = rules_for(reader.campaign), reader.campaign.options
    token, bar = system.split_clue(condition, options)
    system.check_target(bar, sheets.context(reader, None))
    call, refusal = Call(token=token), None
    for actor in sheets.context(reader, None).others():
        context = Context(actor, options)
        try:
            attempt, *more = system.interpret(asked_of(reader, call, context), context)
        except Refusal as cause:
            refusal = cause
            continue
        if more or not attempt.roll or attempt.roll.target:
            raise Refusal("A clue opens to one roll of dice, with one target at the end.")
        return token
    if refusal:
        raise Refusal(f"No character can roll {token}. {refusal.message}")
    return token


def passes(reader: Reader, call: Call, roll: Roll) -> bool:
    if not call.target or roll.voided:
        return False
    try:
        return rules_for(reader.campaign).passes(roll.total, call.target, sheets.context(reader, None))
    except Refusal:
        # The target was an outcome that the campaign no longer has.
        return False


def contest(reader: Reader, attack: Roll, defence: Roll) -> Contest | None:
    if attack.voided or defence.voided:
        return None
    return rules_for(reader.campaign).contest(attack.total, defence.total, reader.campaign.options)


def damage_done(call: Call) -> bool:
    dealt = select(Spend.id).where(Spend.post_id == call.post_id, Spend.roll == call.roll, Spend.is_damage)
    dealt = dealt.where(Spend.refunded == 0)
    return db.session.scalar(dealt) is not None


def ensure_may_answer(call: Call, character: Character) -> None:
    """Each character has one attempt, and at a clue each player."""
    answers = db.session.scalars(select(Answer).where(Answer.call_id == call.id)).all()
    own = next((each for each in answers if each.character_id == character.id), None)
    if own is None and (call.kind != CallType.CLUE or character.member_id is None):
        raise Forbidden(f"This roll is not asked of {character.name}.")
    if own and own.roll:
        raise Conflict(f"{character.name} has made this roll already.")
    if call.kind == CallType.CLUE and any(each.roll and each.member_id == character.member_id for each in answers):
        raise Conflict("Each player has one attempt at a clue.")
    if call.closed:
        raise Conflict("The GM no longer asks for this roll.")
    if db.session.get_one(Post, call.post_id).struck:
        raise Conflict("The post that asks for this roll has been struck from the story.")
