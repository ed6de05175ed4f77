"""What a browser needs to check rolls and history for itself. It trusts none of this until it has."""

from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import and_, bindparam, select, union_all

from pbp import proof
from pbp.access import Reader
from pbp.db.session import fetch
from pbp.errors import Missing, Refusal
from pbp.ledger.queries import ledger_signer, ledger_tip
from pbp.ledger.rolls import SHOWN
from pbp.models import Entry, Revision, Roll
from pbp.models.base import Json
from pbp.models.ledger import NOT_A_ROLL
from pbp.posts.writing.preview import Preview

MAX_ROLLS = 100
MAX_NONCES = 20
MAX_DIGESTS = 4096
MAX_BODIES = 500

_HERE = Entry.campaign_id == bindparam("campaign")
_SIGNED = Entry.seq <= bindparam("size")
_ITS_ROLL = and_(Roll.campaign_id == Entry.campaign_id, Roll.seq == Entry.roll, SHOWN)
_ASKED = Roll.seq.in_(bindparam("rolls", expanding=True))

_KEYS = select(Entry.seq, Entry.body).where(_HERE, NOT_A_ROLL, Entry.roll.is_(None), _SIGNED).order_by(Entry.seq)
_HEADS = select(Entry.seq, Entry.head).where(_HERE, Entry.seq.in_(bindparam("seqs", expanding=True)))
# A bound on `seq` here would make SQLite scan every roll below it.
_OPEN = select(Entry.seq, Entry.body).join(Roll, _ITS_ROLL).where(_HERE, _ASKED)
_STORIES = union_all(_OPEN.where(Entry.seq == Roll.seq), _OPEN.where(NOT_A_ROLL))
_OWN = (
    select(Revision.nonce, Roll.seq)
    .join(Roll, and_(Roll.post_id == Revision.post_id, Roll.revision_id == Revision.id))
    .where(Revision.member_id == bindparam("member"), Revision.nonce.in_(bindparam("nonces", expanding=True)))
)
_WITHIN = and_(_HERE, Entry.seq > bindparam("after"), Entry.seq <= bindparam("to"))
_DIGESTS = select(Entry.digest).where(_WITHIN).order_by(Entry.seq)
_BODIES = select(Entry.kind, Entry.body, Roll.seq).outerjoin(Roll, _ITS_ROLL).where(_WITHIN).order_by(Entry.seq)

# Everybody at a table asks for the same one.
_checkpoint = lru_cache(maxsize=1024)(proof.Signer.checkpoint)


def promise(preview: Preview) -> Json:
    """All of each statement but the nonce, and the key that will sign it."""
    rolls = [
        {
            "index": roll.index,
            "expression": roll.expression,
            "commitment": roll.commitment,
            "sealed": roll.secrecy in ("blind", "opposed"),
        }
        for roll in preview.rolls
    ]
    return {name: getattr(preview, name) for name in ("campaign", "member", "key", "seal")} | {"rolls": rolls}


def testimony(reader: Reader, rolls: Sequence[int], nonces: Sequence[str]) -> Json:
    """The signed head and every key, with the entries of those rolls and of the reader's own under those nonces."""
    if len(rolls) > MAX_ROLLS or len(nonces) > MAX_NONCES:
        raise Refusal(f"Ask for at most {MAX_ROLLS} rolls and {MAX_NONCES} nonces at a time.")
    campaign = reader.campaign.id
    # Whatever is written while this is being read lies past `size`, and is left out.
    size, head = ledger_tip(campaign)
    keys = fetch(_KEYS, {"campaign": campaign, "size": size})
    before = _heads(campaign, [key.seq - 1 for key in keys])
    own: dict[str, list[int]] = {}
    for nonce, seq in sorted(fetch(_OWN, reader.bound(nonces=list(nonces)))) if nonces else ():
        if seq <= size:
            own.setdefault(nonce, []).append(seq)
    asked = [*rolls, *(seq for seqs in own.values() for seq in seqs)]
    entries = sorted(fetch(_STORIES, reader.bound(rolls=asked))) if asked else ()
    return {
        "member": reader.member.id,
        "size": size,
        "head": head.hex(),
        "signature": _checkpoint(ledger_signer(campaign, size), campaign, size, head),
        "keys": [{"body": key.body, "before": before[key.seq - 1]} for key in keys],
        "entries": [entry.body for entry in entries if entry.seq <= size],
        "own": own,
    }


def stretch(reader: Reader, after: int, to: int, bodies: bool) -> Json:
    """The head at `after` and the digests from there up to `to`, or as many of them as one answer holds."""
    start = _heads(reader.campaign.id, [after]).get(after)
    if start is None:
        raise Missing
    within = reader.bound(after=after, to=min(to, after + (MAX_BODIES if bodies else MAX_DIGESTS)))
    digests = [row.digest.hex() for row in fetch(_DIGESTS, within)]
    found: Json = {"start": start, "digests": digests}
    if bodies:
        rows = fetch(_BODIES, within)[: len(digests)]
        found["bodies"] = [row.body if row.kind == "key" or row.seq else None for row in rows]
    return found


def _heads(campaign: str, seqs: list[int]) -> dict[int, str]:
    later = fetch(_HEADS, {"campaign": campaign, "seqs": seqs}) if any(seqs) else ()
    return {0: proof.EMPTY_HEAD.hex()} | {seq: head.hex() for seq, head in later}
