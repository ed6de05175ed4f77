"""What a post's tokens will do, by the campaign's rules and the characters' sheets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pbp import dice, markup
from pbp.access import Reader, scene_audience
from pbp.characters import sheets
from pbp.errors import Refusal
from pbp.models import Character, db
from pbp.models.audience import Audience, both, includes, only
from pbp.rules import Attempt, Context, rules_for


@dataclass(frozen=True)
class PlannedRoll:
    """Something that a token tries. Without a roll it is a sure thing, which never enters the ledger."""

    token: markup.Token
    attempt: Attempt
    audience: Audience
    character: Character | None = None
    secrecy: str | None = None
    # The character's name, when that is not the post's speaker.
    proxy: str | None = None
    # The token of a standing defence, which answers the throw before it.
    defence: str | None = None
    # It comes from a sheet that the writer may not see, so nothing of it shows before it is thrown.
    concealed: bool = False
    index: int = 0

    @property
    def roll(self) -> dice.Roll:
        assert self.attempt.roll
        return self.attempt.roll

    @property
    def text(self) -> str:
        return self.defence or self.token.text

    @property
    def label(self) -> str | None:
        parts = (self.proxy, None if self.defence else self.token.label, self.attempt.label)
        return ": ".join(dict.fromkeys(filter(None, parts))) or None

    @property
    def span(self) -> tuple[int, int]:
        return self.token.start, self.token.start + len(self.token.text)


@dataclass(frozen=True)
class RollContext:
    """What a post's tokens are read against."""

    # Whose sheet each token uses.
    characters: Sequence[Character | None]
    speaker: Character | None
    # Those who can read the post, apart from what its text says.
    audience_limit: Audience
    scene_id: str
    # A call's secrecy, which its answer takes.
    secrecy: str | None = None
    # Sure things that an earlier version did, and that an edit must not do again.
    done: Sequence[str] = ()


def plan_rolls(reader: Reader, document: markup.Document, setting: RollContext) -> list[PlannedRoll]:
    """In the ledger's order."""
    throws: list[PlannedRoll] = []
    # Concealed dice are counted apart, or a refusal would tell how many they are.
    thrown: Counter[bool] = Counter()
    likely: defaultdict[bool, float] = defaultdict(float)
    for throw in _read(reader, document, setting):
        throws.append(throw)
        if roll := throw.attempt.roll:
            thrown[throw.concealed] += roll.dice
            likely[throw.concealed] += roll.likely_draws
        if len(throws) > markup.MAX_ROLLS:
            raise Refusal(f"A post can hold {markup.MAX_ROLLS} rolls. Put the rest in another.", span=throw.span)
        if thrown[throw.concealed] > dice.MAX_POST_DICE:
            raise Refusal(f"A post can throw {dice.MAX_POST_DICE:,} dice. Put the rest in another.", span=throw.span)
        if round(likely[throw.concealed]) > dice.MAX_POST_DRAWS:
            message = f"With rerolls and explosions, a post can throw about {dice.MAX_POST_DRAWS:,} dice."
            raise Refusal(message, span=throw.span)

    # Rolls that all of the post's readers see go first, so that their indexes say nothing of a secret one. Of each
    # sort the concealed go last, for the same reason.
    everybody = both(setting.audience_limit, only(document.whisper))
    throws.sort(key=lambda throw: (bool(throw.secrecy) or throw.audience != everybody, throw.concealed))
    earlier: Counter[str] = Counter()
    for place, throw in enumerate(throws):
        if roll := throw.attempt.roll:
            throws[place] = replace(throw, index=earlier[roll.expression])
            earlier[roll.expression] += 1
    return throws


def _read(reader: Reader, document: markup.Document, setting: RollContext) -> Iterator[PlannedRoll]:
    system, done = rules_for(reader.campaign), Counter(setting.done)
    contexts: dict[Character | None, Context] = {}
    for token, character in zip(document.tokens, setting.characters, strict=True):
        if done[token.text]:
            done[token.text] -= 1
            continue
        context = contexts.get(character) or sheets.context(reader, character)
        try:
            attempts = system.interpret(token.text, context)
        except Refusal as refusal:
            raise refusal.shifted(token.start) from None
        for attempt in attempts:
            # The next token finds the sheet as this one leaves it, so one post cannot overspend either.
            for counter, amount in attempt.spends.items():
                sheet = system.adjusted(context.actor.sheet, counter, -amount)
                context = replace(context, actor=replace(context.actor, sheet=sheet))
            throw = _throw(reader, token, attempt, character, setting)
            yield from _opposed(reader, throw, setting) if attempt.opposes else [throw]
        contexts[character] = context


def _throw(
    reader: Reader, token: markup.Token, attempt: Attempt, character: Character | None, setting: RollContext
) -> PlannedRoll:
    secrecy = setting.secrecy or token.secrecy
    knowing = [reader.member.id]
    if setting.secrecy and character and character.member_id:
        knowing.append(character.member_id)
    secret = {None: None, "secret": knowing, "blind": []}[secrecy]
    audience = both(both(setting.audience_limit, only(token.audience)), only(secret))
    proxy = character.name if character and character is not setting.speaker else None
    throw = PlannedRoll(token, attempt, audience, character, secrecy, proxy)
    if secrecy and not attempt.roll:
        raise Refusal("This throws no dice to keep secret. Put it in a private passage instead.", span=throw.span)
    return throw


def _opposed(reader: Reader, attack: PlannedRoll, setting: RollContext) -> list[PlannedRoll]:
    """A standing defence answers at once. Otherwise the attack is sealed until the defender does."""
    assert attack.attempt.opposes
    defender = db.session.get_one(Character, attack.attempt.opposes.id)
    readers = both(attack.audience, scene_audience(setting.scene_id, reader.campaign.clock + 1))
    if attack.secrecy:
        raise Refusal("An opposed roll is sealed until it is answered, and cannot be secret too.", span=attack.span)
    if defender.member_id and not includes(readers, defender.member_id):
        raise Refusal(f"{defender.name}’s player cannot read this, so could not defend.", span=attack.span)
    system, context = rules_for(reader.campaign), sheets.context(reader, defender)
    token = system.standing_defence(context, defender.member_id is None)
    if token and system.accepts(token, context):
        [attempt] = system.interpret(token, context)
        defence = PlannedRoll(
            token=attack.token,
            attempt=attempt,
            audience=attack.audience,
            character=defender,
            proxy=attack.attempt.opposes.name,
            defence=token,
            concealed=not sheets.sees(reader, defender),
        )
        return [attack, defence]
    return [replace(attack, secrecy="opposed")]
