"""What a draft will look like, who will read it and what it will roll. Nothing here signs or sees a nonce."""

from dataclasses import dataclass

from pbp import dice, markup
from pbp.access import Reader
from pbp.models import Post, Scene
from pbp.reading import body, drafts, ledger
from pbp.reading.drafts import Draft, Throw
from pbp.reading.filter import dice_of, sift_for
from pbp.reading.histogram import Bar, histogram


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
    speaker: str
    to: str
    passages: list[str]
    held: bool
    hints: tuple[markup.Hint, ...]


def preview(reader: Reader, scene: Scene, draft: Draft, editing: Post | None = None) -> Preview:
    sight = sift_for(reader, draft.document, dice_of(reader, [editing.id])[editing.id] if editing else [])
    unrolled = dict.fromkeys(draft.document.tokens, "")
    for throw in draft.throws:
        unrolled[throw.token] += str(body.chip("unrolled", throw))
    budget = dice.Budget()
    return Preview(
        html=body.render(sight, draft.speaker, body.cited_rolls(reader, body.citations(sight)), unrolled),
        campaign=reader.campaign.id,
        member=reader.member.id,
        key=ledger.signer(reader.campaign.id).public_key,
        rolls=[forecast(throw, budget) for throw in draft.throws],
        speaker=draft.speaker,
        to=body.whisper_label(draft.document, draft.speaker, reader.is_gm) or draft.circle_label,
        passages=list(dict.fromkeys(body.party(each.names) for each in draft.document.passages if not each.revealed)),
        held=drafts.needs_approval(reader, scene) or bool(editing and editing.review),
        hints=draft.document.hints,
    )


def forecast(throw: Throw, budget: dice.Budget) -> Forecast:
    roll = throw.roll
    return Forecast(
        index=throw.index,
        expression=roll.expression,
        label=throw.label,
        reading=roll.reading,
        target=roll.target,
        counts=roll.counts,
        secrecy=throw.token.secrecy,
        notes=roll.notes,
        odds=dice.odds(roll, budget),
    )
