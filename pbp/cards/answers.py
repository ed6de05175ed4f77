"""What an answer to a call does, and what a ruling on it changes. All within the caller's transaction."""

from sqlalchemy import select

from pbp.access import Reader
from pbp.cards import clues
from pbp.cards.queries import contest, passes
from pbp.db.session import add
from pbp.effects import desk
from pbp.effects.desk import close_items
from pbp.models import Answer, Call, Character, Post, Roll, db
from pbp.models.audience import EVERYONE, either, only
from pbp.models.kinds import CallType, DeskKind, Secrecy
from pbp.posts import roll_audiences
from pbp.posts.publishing import republish


def give(reader: Reader, call: Call, character: Character, roll: Roll) -> None:
    answer = db.session.get(Answer, (call.id, character.id)) or Answer(call_id=call.id, character_id=character.id)
    answer.roll, answer.member_id = roll.seq, character.member_id
    add(answer)
    _weigh(reader, call, answer, roll)


def reconsider(reader: Reader, roll: Roll) -> None:
    """Call when a roll has been amended, voided, revealed or approved."""
    made = select(Answer).where(Answer.character_id == roll.character_id, Answer.roll == roll.seq)
    for answer in db.session.scalars(made).all() if roll.character_id else ():
        call = db.session.get_one(Call, answer.call_id)
        if roll.voided:
            # The attempt is theirs again. A clue that it opened stays read.
            answer.roll = None
        _weigh(reader, call, answer, roll)


def _weigh(reader: Reader, call: Call, answer: Answer, roll: Roll) -> None:
    post, character = db.session.get_one(Post, call.post_id), db.session.get_one(Character, answer.character_id)
    noticed = either(roll.audience, only(filter(None, [answer.member_id])))
    if call.kind == CallType.CALL and not reader.is_gm:
        desk.put(reader, post, DeskKind.CALL)
    elif call.kind == CallType.CLUE and roll.held_for is None:
        if answer.member_id and passes(reader, call, roll):
            clues.solve(post, call.id, character.id, answer.member_id)
    elif call.kind == CallType.OPPOSED and roll.held_for is None and not roll.voided:
        attack = db.session.get_one(Roll, (roll.campaign_id, call.roll))
        unseal(call, attack)
        close_items(reader, post, "answered the attack", ["contest"], attack.seq)
        raise_contest(reader, post, attack, character, roll)
        noticed = EVERYONE if call.audience is None else either(noticed, call.audience)
    republish(reader, post, noticed)


def unseal(call: Call, attack: Roll) -> None:
    if attack.secrecy == Secrecy.OPPOSED and call.audience:
        attack.secrecy = None
        roll_audiences.widen(attack, call.audience)


def raise_contest(reader: Reader, post: Post, attack: Roll, defender: Character, defence: Roll | None) -> None:
    """The desk hears of an opposed roll when a GM must defend, or there is damage to apply."""
    result = defence and contest(reader, attack, defence)
    if (defence is None and defender.member_id is None) or (result and result.damage):
        desk.put(reader, post, DeskKind.CONTEST, roll=attack.seq)


def call_off(reader: Reader, attack: Roll) -> None:
    opposed = select(Call).where(Call.post_id == attack.post_id, Call.roll == attack.seq)
    for call in db.session.scalars(opposed).all():
        call.closed = True
        unseal(call, attack)
