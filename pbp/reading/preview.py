"""What a draft will look like, who will read it and what it will roll. Nothing here signs or sees a nonce."""

from dataclasses import dataclass

from pbp import dice, markup
from pbp.access import Reader
from pbp.models import Character, Post, Scene
from pbp.reading import body, drafts, ledger, rounds, seals, sheets
from pbp.reading.drafts import Draft
from pbp.reading.filter import dice_of, sift_for
from pbp.reading.histogram import Bar, Share, histogram, shares
from pbp.reading.labels import describe
from pbp.reading.throws import Throw
from pbp.rules import SYSTEMS, Attempt, Toggle

# Working out toggles costs a parse each, and nobody ticks them on more rolls than this at once.
MOST_WITH_TOGGLES = 3
MOST_OPPONENTS = 20


@dataclass
class Forecast:
    # The index is null where it could tell of a concealed roll.
    index: int | None
    expression: str
    label: str | None
    reading: str
    target: dice.Target | None
    counts: bool
    secrecy: str | None
    notes: tuple[str, ...]
    odds: dice.Odds
    attempt: Attempt
    span: tuple[int, int]
    toggles: tuple[Toggle, ...] = ()
    opponents: tuple[Toggle, ...] = ()
    commitment: str | None = None

    @property
    def shares(self) -> list[Share]:
        return shares(self.odds, self.attempt.bands)

    @property
    def bars(self) -> list[Bar]:
        return histogram(self.odds, self.target)


@dataclass
class Concealed:
    """A roll from a sheet that the writer may not see, such as an enemy's defence."""

    label: str
    commitment: str
    secrecy = None
    index = None
    expression = None
    shares = ()


@dataclass
class Preview:
    html: str
    campaign: str
    member: str
    key: str
    # In the ledger's order.
    rolls: list[Forecast | Concealed]
    seal: str
    speaker: str
    to: str
    passages: list[str]
    held: bool
    # It is attached to a post that waits for approval, and reaches the others with that post.
    early: bool
    hints: tuple[markup.Hint, ...]

    @property
    def forecasts(self) -> list[Forecast]:
        return [roll for roll in self.rolls if isinstance(roll, Forecast)]


def preview(reader: Reader, scene: Scene, draft: Draft, editing: Post | None = None) -> Preview:
    document = draft.labeller.passages(draft.document)
    sight = sift_for(reader, document, dice_of(reader, [editing.id])[editing.id] if editing else [])
    unrolled = dict.fromkeys(document.tokens, "")
    for throw in draft.rolled:
        chip = body.chip("concealed", _concealed_label(throw)) if throw.concealed else body.chip("unrolled", throw)
        unrolled[throw.token] += str(chip)
    seal = seals.make(reader, draft.rolled)
    rolls = _rolls(reader, draft, seal)
    if len(document.tokens) == 1 and rolls and isinstance(rolls[0], Forecast) and draft.character and not draft.call:
        rolls[0].opponents = _opponents(reader, scene, draft.character, document.tokens[0].text)
    return Preview(
        html=body.render(sight, draft.speaker, body.cited_rolls(reader, body.citations(sight)), unrolled),
        campaign=reader.campaign.id,
        member=reader.member.id,
        key=ledger.signer(reader.campaign.id).public_key,
        rolls=rolls,
        seal=seal,
        speaker=draft.speaker,
        to=draft.labeller.whole(document),
        passages=list(dict.fromkeys(describe(each) for each in document.passages if not each.revealed)),
        held=drafts.needs_approval(reader, scene) or bool(editing and editing.review),
        early=draft.early_readers is not None,
        hints=document.hints,
    )


def _rolls(reader: Reader, draft: Draft, seal: str) -> list[Forecast | Concealed]:
    budget = dice.Budget()
    rolls: list[Forecast | Concealed] = []
    for throw, salt in zip(draft.rolled, seals.salts(reader, draft.rolled, seal), strict=True):
        if throw.concealed and salt:
            rolls.append(Concealed(_concealed_label(throw), seals.commitment(salt, throw)))
            continue
        roll = forecast(throw, budget)
        if len(rolls) < MOST_WITH_TOGGLES and not throw.defence:
            roll.toggles = throw.attempt.toggles
        if salt:
            roll.index = None
            roll.commitment = seals.commitment(salt, throw)
        rolls.append(roll)
    return rolls


def _concealed_label(throw: Throw) -> str:
    """The roll's own label would say what it defends with."""
    return f"{throw.proxy} defends"


def _opponents(reader: Reader, scene: Scene, character: Character, token: str) -> tuple[Toggle, ...]:
    """Those in the round or, with none, the characters that the reader knows of."""
    standing, context = rounds.standing(scene), sheets.context(reader, character)
    others = [place.character for place in standing.places] if standing else context.others()
    names = [each.name for each in others if each.id != character.id][:MOST_OPPONENTS]
    return tuple(SYSTEMS[reader.campaign.rules].opponents(token, names, context))


def forecast(throw: Throw, budget: dice.Budget) -> Forecast:
    roll = throw.roll
    return Forecast(
        index=throw.index,
        expression=roll.expression,
        label=throw.label,
        reading=roll.reading,
        target=roll.target,
        counts=roll.counts,
        secrecy=throw.secrecy,
        notes=roll.notes,
        odds=dice.odds(roll, budget),
        attempt=throw.attempt,
        span=throw.span,
    )
