"""What a draft will look like, who will read it and what it will roll. Nothing here signs or sees a nonce."""

from dataclasses import dataclass

from pbp import dice, markup
from pbp.access import Reader
from pbp.characters import sheets
from pbp.ledger.queries import ledger_signer
from pbp.models import Character, Post, Scene
from pbp.posts import rendering
from pbp.posts.labels import describe
from pbp.posts.redaction import redact_for, rolls_of_posts
from pbp.posts.writing import prepare, promises
from pbp.posts.writing.histogram import Bar, Share, histogram, shares
from pbp.posts.writing.planning import PlannedRoll
from pbp.posts.writing.prepare import PreparedPost
from pbp.rules import Attempt, Toggle, rules_for
from pbp.turns import order

# Working out toggles costs a parse each, and nobody ticks them on more rolls than this at once.
MAX_WITH_TOGGLES = 3
MAX_OPPONENTS = 20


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


def preview(reader: Reader, scene: Scene, draft: PreparedPost, editing: Post | None = None) -> Preview:
    document = draft.labeller.passages(draft.document)
    redacted = redact_for(reader, document, rolls_of_posts(reader, [editing.id])[editing.id] if editing else [])
    unrolled = dict.fromkeys(document.tokens, "")
    for throw in draft.rolled:
        chip = (
            rendering.chip("concealed", _concealed_label(throw))
            if throw.concealed
            else rendering.chip("unrolled", throw)
        )
        unrolled[throw.token] += str(chip)
    seal = promises.make_seal(reader, draft.rolled)
    rolls = _rolls(reader, draft, seal)
    if len(document.tokens) == 1 and rolls and isinstance(rolls[0], Forecast) and draft.character and not draft.call:
        rolls[0].opponents = _opponents(reader, scene, draft.character, document.tokens[0].text)
    return Preview(
        html=rendering.render(
            redacted, draft.speaker, rendering.cited_rolls(reader, rendering.citations(redacted)), unrolled
        ),
        campaign=reader.campaign.id,
        member=reader.member.id,
        key=ledger_signer(reader.campaign.id).public_key,
        rolls=rolls,
        seal=seal,
        speaker=draft.speaker,
        to=draft.labeller.whole(document),
        passages=list(dict.fromkeys(describe(each) for each in document.passages if not each.revealed)),
        held=prepare.needs_approval(reader, scene) or bool(editing and editing.review),
        early=draft.early_readers is not None,
        hints=document.hints,
    )


def _rolls(reader: Reader, draft: PreparedPost, seal: str) -> list[Forecast | Concealed]:
    budget = dice.Budget()
    rolls: list[Forecast | Concealed] = []
    for throw, salt in zip(draft.rolled, promises.salts(reader, draft.rolled, seal), strict=True):
        if throw.concealed and salt:
            rolls.append(Concealed(_concealed_label(throw), promises.commitment(salt, throw)))
            continue
        roll = forecast(throw, budget)
        if len(rolls) < MAX_WITH_TOGGLES and not throw.defence:
            roll.toggles = throw.attempt.toggles
        if salt:
            roll.index = None
            roll.commitment = promises.commitment(salt, throw)
        rolls.append(roll)
    return rolls


def _concealed_label(throw: PlannedRoll) -> str:
    """The roll's own label would say what it defends with."""
    return f"{throw.proxy} defends"


def _opponents(reader: Reader, scene: Scene, character: Character, token: str) -> tuple[Toggle, ...]:
    """Those in the round or, with none, the characters that the reader knows of."""
    standing, context = order.turn_order(scene), sheets.context(reader, character)
    others = [place.character for place in standing.places] if standing else context.others()
    names = [each.name for each in others if each.id != character.id][:MAX_OPPONENTS]
    return tuple(rules_for(reader.campaign).opponents(token, names, context))


def forecast(throw: PlannedRoll, budget: dice.Budget) -> Forecast:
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
