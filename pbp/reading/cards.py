"""Called rolls, clues and opposed rolls, as the cards under a post show them to one reader."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import and_, bindparam, select

from pbp.access import ROLL_VISIBLE, Reader
from pbp.models import Answer, Call, Character, Roll, db
from pbp.reading import sheets
from pbp.reading.calls import asked_of, contest, damage_done, passes
from pbp.reading.filter import Sight
from pbp.rules import SYSTEMS, Button, Contest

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
    # The result is told from the attacker's side.
    attacker: str = ""
    contest: Contest | None = None
    applied: bool = False
    struck: bool = False


def cards(reader: Reader, sights: Mapping[str, Sight], struck: Collection[str]) -> dict[str, list[Card]]:
    """`sights` holds what the reader sees of each post, which decides the clues and attacks that they know of.

    The cards of the `struck` posts offer nothing to do.
    """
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
            card.attacker, card.contest = attack.speaker, contest(reader, attack, defence)
            card.applied = bool(card.contest and card.contest.damage) and damage_done(call)
        if call.post_id in struck:
            card.struck = True
            for line in card.lines:
                line.buttons = ()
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
    if plays and not (answered or call.closed or reader.campaign.archived):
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
