"""Signs and throws a draft's rolls. The caller holds the campaign's lock, and has made every check."""

from pbp import proof
from pbp.access import Reader
from pbp.ledger import results
from pbp.ledger.writer import LedgerWriter
from pbp.models import Post, Revision, Roll
from pbp.models.audience import GMS, both, only
from pbp.models.kinds import Secrecy
from pbp.posts.writing import promises
from pbp.posts.writing.prepare import PreparedPost


def roll(
    reader: Reader, post: Post, revision: Revision, draft: PreparedPost, nonce_by: str, seal: str | None
) -> list[Roll]:
    """Enters each roll in the ledger, and returns the rows to store. `seal` is the preview's, if any."""
    salts = promises.salts(reader, draft.rolled, seal)
    # Who alone sees the dice until a GM approves this post, or the one that it is attached to.
    early_readers = post.early_readers if revision.approved else only([post.member_id])
    ledger, member = LedgerWriter(reader.campaign.id), reader.member.id
    words = proof.words(revision.salt, draft.text)
    rolls = []
    for throw, salt in zip(draft.rolled, salts, strict=True):
        statement = proof.Statement(reader.campaign.id, member, revision.nonce, throw.index, throw.roll.expression)
        signature = ledger.signer.sign(statement.message())
        speaker = throw.proxy or post.speaker
        result = results.evaluate(throw.attempt, proof.faces(signature))
        seq = ledger.append_result(
            "roll",
            signature,
            result,
            member=member,
            speaker=speaker,
            post=post.id,
            words=words,
            token=throw.defence or throw.token.typed,
            nonce=revision.nonce,
            nonce_by=nonce_by,
            index=throw.index,
            **({"promise_salt": salt} if salt else {}),
        )
        audience = GMS if throw.secrecy == Secrecy.OPPOSED else throw.audience
        rolls.append(
            Roll(
                campaign_id=reader.campaign.id,
                seq=seq,
                post_id=post.id,
                revision_id=revision.id,
                member_id=member,
                character_id=throw.character and throw.character.id,
                speaker=speaker,
                label=throw.label,
                added_later=post.latest_id is not None,
                secrecy=throw.secrecy,
                audience=audience if early_readers is None else both(audience, early_readers),
                held_for=None if early_readers is None else audience,
                scene_id=post.scene_id,
                position=post.position,
                expression=result["expression"],
                total=result["total"],
                results=[result | {"token": throw.text}],
            )
        )
    return rolls
