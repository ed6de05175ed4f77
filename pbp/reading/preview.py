"""What a draft will look like, who will read it and what it will roll. Nothing here signs or sees a nonce."""

import hashlib
from dataclasses import dataclass

from pbp import dice, markup
from pbp.access import Reader
from pbp.models import Character, Post, Scene
from pbp.reading import body, drafts, ledger, rounds, sheets
from pbp.reading.drafts import Draft
from pbp.reading.filter import dice_of, sift_for
from pbp.reading.histogram import Bar, Share, histogram, shares
from pbp.reading.throws import Throw
from pbp.rules import SYSTEMS, Attempt, Toggle

# Working out toggles costs a parse each, and nobody ticks them on more rolls than this at once.
MOST_WITH_TOGGLES = 3
MOST_OPPONENTS = 20


@dataclass
class Forecast:
    index: int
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

    @property
    def shares(self) -> list[Share]:
        return shares(self.odds, self.attempt.bands)

    @property
    def bars(self) -> list[Bar]:
        return histogram(self.odds, self.target)


@dataclass
class Preview:
    html: str
    campaign: str
    member: str
    key: str
    rolls: list[Forecast]
    seal: str
    speaker: str
    to: str
    passages: list[str]
    held: bool
    hints: tuple[markup.Hint, ...]


def preview(reader: Reader, scene: Scene, draft: Draft, editing: Post | None = None) -> Preview:
    sight = sift_for(reader, draft.document, dice_of(reader, [editing.id])[editing.id] if editing else [])
    unrolled = dict.fromkeys(draft.document.tokens, "")
    for throw in draft.rolled:
        unrolled[throw.token] += str(body.chip("unrolled", throw))
    budget = dice.Budget()
    forecasts = [forecast(throw, budget) for throw in draft.rolled]
    for each, throw in zip(forecasts[:MOST_WITH_TOGGLES], draft.rolled, strict=False):
        each.toggles = () if throw.defence else throw.attempt.toggles
    if len(draft.document.tokens) == 1 and forecasts and draft.character and not draft.call:
        forecasts[0].opponents = _opponents(reader, scene, draft.character, draft.document.tokens[0].text)
    return Preview(
        html=body.render(sight, draft.speaker, body.cited_rolls(reader, body.citations(sight)), unrolled),
        campaign=reader.campaign.id,
        member=reader.member.id,
        key=ledger.signer(reader.campaign.id).public_key,
        rolls=forecasts,
        seal=seal(reader, draft),
        speaker=draft.speaker,
        to=body.whisper_label(draft.document, draft.speaker, reader.is_gm) or draft.circle_label,
        passages=list(dict.fromkeys(_readers(each) for each in draft.document.passages if not each.revealed)),
        held=drafts.needs_approval(reader, scene) or bool(editing and editing.review),
        hints=draft.document.hints,
    )


def seal(reader: Reader, draft: Draft) -> str:
    """Stands for all that a preview promises about the dice: the key, and each roll's index and expression."""
    lines = [ledger.signer(reader.campaign.id).public_key] if draft.rolled else []
    lines += [f"{throw.index} {throw.roll.expression}" for throw in draft.rolled]
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()


def _opponents(reader: Reader, scene: Scene, character: Character, token: str) -> tuple[Toggle, ...]:
    """Those in the round or, with none, the characters that the reader knows of."""
    standing, context = rounds.standing(scene), sheets.context(reader, character)
    others = (
        [place.character for place in standing.places] if standing else [a for a in context.others() if not a.hidden]
    )
    names = [each.name for each in others if each.id != character.id][:MOST_OPPONENTS]
    return tuple(SYSTEMS[reader.campaign.rules].opponents(token, names, context))


def _readers(passage: markup.Passage) -> str:
    who = {"language": f"those who know {passage.value}", "clue": "those who pass the roll"}.get(passage.kind)
    return body.party([who] if who else passage.names)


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
