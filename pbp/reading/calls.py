"""Called rolls, clues and opposed rolls, as the cards under a post show them to one reader."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import and_, bindparam, select

from pbp.access import ROLL_VISIBLE, Reader
from pbp.errors import Conflict, Forbidden, Refusal
from pbp.models import Answer, Call, Character, Roll, Spend, db
from pbp.reading import sheets
from pbp.reading.filter import Sight
from pbp.rules import SYSTEMS, Button, Contest, Context

MOST_DEFENCES = 4
ANY_DIE = Button("1d20", "1d20", "Dice")

_CALLS = (
    select(Call, Answer, Character, Roll)
    .outerjoin(Answer, Answer.call_id == Call.id)
    .outerjoin(Character, Character.id == Answer.character_id)
    .outerjoin(Roll, and_(Roll.campaign_id == bindparam("campaign"), Roll.seq == Answer.roll, ROLL_VISIBLE))
    .where(Call.post_id.in_(bindparam("posts", expanding=True)))
    .order_by(Call.clock, Call.roll, Call.token, Character.created_at)
)


@dataclass
class Line:
    character: Character
    name: str
    roll: Roll | None
    done: bool
    # Against a hidden target, for GMs alone.
    passed: bool | None = None
    # What the reader may roll for this character.
    buttons: Sequence[Button] = ()


@dataclass
class Card:
    id: str
    post_id: str
    kind: str
    token: str
    bar: str | None
    hidden: bool
    secrecy: str | None
    closed: bool
    manages: bool
    lines: list[Line] = field(default_factory=list)
    contest: Contest | None = None
    applied: bool = False


def asked_of(reader: Reader, call: Call, context: Context) -> str:
    """The token that answers a call for one character. A sheet's button of that name says what to roll."""
    system = SYSTEMS[reader.campaign.rules]
    named = (each.token for each in system.buttons(context) if each.label.casefold() == call.token.casefold())
    token = call.token if system.accepts(call.token, context) else next(named, call.token)
    return system.with_target(token, call.bar, context) if call.bar and call.bar_open else token


def check_clue(reader: Reader, condition: str) -> str:
    """Checks a clue's roll and target, and returns the roll."""
    system, options = SYSTEMS[reader.campaign.rules], reader.campaign.options
    token, bar = system.split_clue(condition, options)
    system.check_bar(bar, sheets.context(reader, None))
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
    system = SYSTEMS[reader.campaign.rules]
    try:
        return (
            bool(call.bar)
            and not roll.voided
            and system.passes(roll.total, call.bar or "", sheets.context(reader, None))
        )
    except Refusal:
        # The target was an outcome that the campaign no longer has.
        return False


def contest(reader: Reader, attack: Roll, defence: Roll) -> Contest | None:
    if attack.voided or defence.voided:
        return None
    return SYSTEMS[reader.campaign.rules].contest(attack.total, defence.total, reader.campaign.options)


def damage_done(call: Call) -> bool:
    dealt = select(Spend.id).where(Spend.post_id == call.post_id, Spend.roll == call.roll, Spend.is_damage)
    return db.session.scalar(dealt) is not None


def ensure_may_answer(call: Call, character: Character) -> None:
    """Each character has one attempt, and at a clue each player."""
    answers = db.session.scalars(select(Answer).where(Answer.call_id == call.id)).all()
    own = next((each for each in answers if each.character_id == character.id), None)
    if own is None and (call.kind != "clue" or character.member_id is None):
        raise Forbidden(f"This roll is not asked of {character.name}.")
    if own and own.roll:
        raise Conflict(f"{character.name} has made this roll already.")
    if call.kind == "clue" and any(each.roll and each.member_id == character.member_id for each in answers):
        raise Conflict("Each player has one attempt at a clue.")
    if call.closed:
        raise Conflict("The GM no longer asks for this roll.")


def cards(reader: Reader, sights: Mapping[str, Sight]) -> dict[str, list[Card]]:
    """`sights` holds what the reader sees of each post, which decides the clues and attacks that they know of."""
    answers: dict[Call, list[tuple[Answer, Character, Roll | None]]] = {}
    for call, answer, character, roll in db.session.execute(_CALLS, reader.bound(posts=list(sights))):
        answers.setdefault(call, []).extend([(answer, character, roll)] if answer else [])
    players: Sequence[Character] = ()
    if any(call.kind == "clue" for call in answers):
        cast = select(Character).where(Character.campaign_id == reader.campaign.id, Character.member_id.is_not(None))
        players = db.session.scalars(cast.where(~Character.retired).order_by(Character.created_at)).all()

    found = defaultdict(list)
    for call, made in answers.items():
        sight = sights[call.post_id]
        attack = next((roll for roll in sight.rolls if roll.seq == call.roll), None)
        if not attack and not _knows_of(reader, call, sight):
            continue
        bar = call.bar if call.bar_open or reader.is_gm else None
        hidden = bool(call.bar) and not call.bar_open
        card = Card(call.id, call.post_id, call.kind, call.token, bar, hidden, call.secrecy, call.closed, reader.is_gm)
        lines = [_line(reader, call, character, roll, bool(answer.roll)) for answer, character, roll in made]
        card.lines = _clue_lines(reader, call, lines, made, players) if call.kind == "clue" else lines
        if attack and attack.secrecy != "opposed" and (defence := lines[0].roll):
            card.contest = contest(reader, attack, defence)
            card.applied = bool(card.contest and card.contest.damage) and damage_done(call)
        if card.lines:
            found[call.post_id].append(card)
    return found


def _knows_of(reader: Reader, call: Call, sight: Sight) -> bool:
    if call.kind == "clue":
        return any(clue.call == call.id for clue in sight.document.clues)
    if call.kind == "call":
        return not sight.document.empty
    attack = db.session.get_one(Roll, (reader.campaign.id, call.roll))
    published = attack.held_for is None or attack.member_id == reader.member.id
    return attack.secrecy == "opposed" and published and reader.hears(call.audience)


def _line(reader: Reader, call: Call, character: Character, roll: Roll | None, answered: bool) -> Line:
    plays = reader.is_gm or (character.member_id == reader.member.id and reader.member.role == "player")
    # That somebody else has rolled in secret, or in a held post, is not for the reader to know.
    name = call.token if call.kind == "opposed" else character.name
    line = Line(character, name, roll, bool(roll) or (answered and plays))
    if roll and reader.is_gm and call.bar and not call.bar_open:
        line.passed = passes(reader, call, roll)
    if plays and not answered and not call.closed:
        context = sheets.context(reader, character)
        if call.kind == "opposed":
            # Any roll may defend, so these are only the likely ones.
            defences = SYSTEMS[reader.campaign.rules].defences(context)
            line.buttons = [each for each in defences if each.favourite][:MOST_DEFENCES] or defences[:1] or [ANY_DIE]
        else:
            line.buttons = [Button("Roll", asked_of(reader, call, context), "")]
    return line


def _clue_lines(
    reader: Reader,
    call: Call,
    lines: list[Line],
    made: list[tuple[Answer, Character, Roll | None]],
    players: Sequence[Character],
) -> list[Line]:
    tried = {answer.member_id for answer, _, _ in made if answer.roll}
    done = [line for line in lines if line.done]
    yet = (each for each in players if each.member_id not in tried and all(line.character is not each for line in done))
    lines = done + [_line(reader, call, character, None, False) for character in yet]
    return [line for line in lines if reader.is_gm or line.character.member_id == reader.member.id]
