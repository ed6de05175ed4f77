"""Called rolls, clues and opposed rolls, as the cards under a post show them to one reader."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from sqlalchemy import and_, bindparam, select

from pbp.access import ROLL_VISIBLE, Reader
from pbp.cards.queries import asked_of, contest, damage_done, passes
from pbp.characters import sheets
from pbp.models import Answer, Call, Character, Roll, db
from pbp.models.kinds import CallType, Role, Secrecy
from pbp.posts.redaction import RedactedPost
from pbp.rules import Button, Contest, rules_for

MAX_DEFENCES = 4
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
class CallLine:
    character: Character
    name: str
    roll: Roll | None
    done: bool
    # Against a hidden target, for GMs alone.
    passed: bool | None = None
    # What the reader may roll for this character.
    buttons: Sequence[Button] = ()


@dataclass
class CallCard:
    id: str
    post_id: str
    kind: str
    token: str
    target: str | None
    hidden: bool
    secrecy: str | None
    closed: bool
    manages: bool
    lines: list[CallLine] = field(default_factory=list)
    # The result is told from the attacker's side.
    attacker: str = ""
    contest: Contest | None = None
    applied: bool = False
    struck: bool = False


def cards(
    reader: Reader, redacted_posts: Mapping[str, RedactedPost], struck: Collection[str]
) -> dict[str, list[CallCard]]:
    """`sights` holds what the reader sees of each post, which decides the clues and attacks that they know of.

    The cards of the `struck` posts offer nothing to do.
    """
    answers: dict[Call, list[tuple[Answer, Character, Roll | None]]] = {}
    for call, answer, character, roll in db.session.execute(_CALLS, reader.bound(posts=list(redacted_posts))):
        answers.setdefault(call, []).extend([(answer, character, roll)] if answer else [])
    players: Sequence[Character] = ()
    if any(call.kind == CallType.CLUE for call in answers):
        cast = select(Character).where(Character.campaign_id == reader.campaign.id, Character.member_id.is_not(None))
        players = db.session.scalars(cast.where(~Character.retired).order_by(Character.created_at)).all()

    found = defaultdict(list)
    for call, made in answers.items():
        redacted = redacted_posts[call.post_id]
        attack = next((roll for roll in redacted.rolls if roll.seq == call.roll), None)
        if not attack and not _knows_of(reader, call, redacted):
            continue
        bar = call.target if call.target_open or reader.is_gm else None
        hidden = bool(call.target) and not call.target_open
        card = CallCard(
            call.id, call.post_id, call.kind, call.token, bar, hidden, call.secrecy, call.closed, reader.is_gm
        )
        lines = [_line(reader, call, character, roll, bool(answer.roll)) for answer, character, roll in made]
        card.lines = _clue_lines(reader, call, lines, made, players) if call.kind == CallType.CLUE else lines
        if attack and attack.secrecy != Secrecy.OPPOSED and (defence := lines[0].roll):
            card.attacker, card.contest = attack.speaker, contest(reader, attack, defence)
            card.applied = bool(card.contest and card.contest.damage) and damage_done(call)
        if call.post_id in struck:
            card.struck = True
            for line in card.lines:
                line.buttons = ()
        if card.lines:
            found[call.post_id].append(card)
    return found


def _knows_of(reader: Reader, call: Call, redacted: RedactedPost) -> bool:
    if call.kind == CallType.CLUE:
        return any(clue.call == call.id for clue in redacted.document.clues)
    if call.kind == CallType.CALL:
        return not redacted.document.empty
    attack = db.session.get_one(Roll, (reader.campaign.id, call.roll))
    published = attack.held_for is None or attack.member_id == reader.member.id
    return attack.secrecy == Secrecy.OPPOSED and published and reader.in_audience(call.audience)


def _line(reader: Reader, call: Call, character: Character, roll: Roll | None, answered: bool) -> CallLine:
    plays = reader.is_gm or (character.member_id == reader.member.id and reader.member.role == Role.PLAYER)
    # That somebody else has rolled in secret, or in a held post, is not for the reader to know.
    name = call.token if call.kind == CallType.OPPOSED else character.name
    line = CallLine(character, name, roll, bool(roll) or (answered and plays))
    if roll and reader.is_gm and call.target and not call.target_open:
        line.passed = passes(reader, call, roll)
    if plays and not (answered or call.closed or reader.campaign.archived):
        context = sheets.context(reader, character)
        if call.kind == CallType.OPPOSED:
            # Any roll may defend, so these are only the likely ones.
            defences = rules_for(reader.campaign).defences(context)
            line.buttons = [each for each in defences if each.favourite][:MAX_DEFENCES] or defences[:1] or [ANY_DIE]
        else:
            line.buttons = [Button("Roll", asked_of(reader, call, context), "")]
    return line


def _clue_lines(
    reader: Reader,
    call: Call,
    lines: list[CallLine],
    made: list[tuple[Answer, Character, Roll | None]],
    players: Sequence[Character],
) -> list[CallLine]:
    tried = {answer.member_id for answer, _, _ in made if answer.roll}
    done = [line for line in lines if line.done]
    yet = (each for each in players if each.member_id not in tried and all(line.character is not each for line in done))
    lines = done + [_line(reader, call, character, None, False) for character in yet]
    return [line for line in lines if reader.is_gm or line.character.member_id == reader.member.id]
