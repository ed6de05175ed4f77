"""What a GM can do about a roll: void it, amend it, or narrate its outcome. No ledger entry is ever changed."""

from pbp import access, proof, text
from pbp.access import Reader
from pbp.campaigns.roster import Roster
from pbp.effects.desk import close_items
from pbp.effects.log import record
from pbp.errors import Conflict, Refusal
from pbp.ledger import results, rolls
from pbp.ledger.writer import LedgerWriter
from pbp.locking import moderating
from pbp.models import Post, Roll, db, now
from pbp.models.audience import both
from pbp.models.kinds import Secrecy
from pbp.models.ledger import EntryKind
from pbp.moderation import amendments
from pbp.posts import audience_limits, cards
from pbp.posts.cards import RollChange
from pbp.posts.commands import submit_post
from pbp.posts.publishing import republish
from pbp.posts.writing.submission import Nonce, Submission

MAX_AMENDMENTS = 20


def void(reader: Reader, roll: Roll, reason: str) -> None:
    """Voids a roll for good. It stays in the story, crossed out."""
    with moderating(reader):
        _ensure_stands(roll)
        reason = text.reason(reason, required=True)
        roll.void_reason = reason
        LedgerWriter(roll.campaign_id).append(EntryKind.VOID, roll=roll.seq, member=reader.member.id, reason=reason)
        cards.roll_changed(reader, roll, RollChange.VOIDED)
        _publish_ruling(reader, roll, "voided", reason)


def amend(reader: Reader, roll: Roll, token: str, reason: str, seen: int | None = None) -> None:
    """Reads a roll anew as another token, with the dice that it has.

    `seen` is how many results it had when the GM looked.
    """
    with moderating(reader):
        _ensure_stands(roll)
        if roll.secrecy == Secrecy.OPPOSED:
            raise Conflict("An opposed roll cannot be amended until the defender has answered.")
        if seen not in (None, len(roll.results)):
            raise Conflict(f"{roll.result.get('by', 'A GM')} has just amended this roll. Look at it again first.")
        if len(roll.results) > MAX_AMENDMENTS:
            raise Conflict(f"This roll has been amended {MAX_AMENDMENTS} times, which is the limit.")
        reason = text.reason(reason, required=True)
        attempt = amendments.read_amendment(reader, roll, token)

        ledger = LedgerWriter(roll.campaign_id)
        original = rolls.statement(roll, rolls.entry_body(roll))
        signature = ledger.signer.sign(original.amendment(len(roll.results)))
        faces = proof.amended_faces([earlier["draws"] for earlier in roll.results], signature)
        result = results.evaluate(attempt, faces)
        ledger.append_result(EntryKind.AMEND, signature, result, roll=roll.seq, member=reader.member.id, reason=reason)

        result["token"] = text.strip_roll_brackets(token)
        result["by"] = reader.member.name
        result["reason"] = reason
        result["at"] = now().isoformat()
        roll.results = [*roll.results, result]
        roll.expression = result["expression"]
        roll.total = result["total"]
        cards.roll_changed(reader, roll, RollChange.AMENDED)
        _publish_ruling(reader, roll, "amended", reason)


def narrate(reader: Reader, subject: Post | Roll, words: str, nonce: Nonce, asker: str | None = None) -> str:
    """Attaches the GM's outcome to a post, and gives its id.

    The outcome of a private roll is for those who can see that roll, and whoever rolled it. `asker` is a member who
    asked for a ruling, and reads the outcome in any case.
    """
    access.ensure_gm(reader)
    if not words.strip():
        raise Refusal("Write what happens.", field="text")
    post = subject if isinstance(subject, Post) else access.post_in(reader, subject.post_id)
    roster = Roster(reader.campaign.id)
    addressees = None
    if isinstance(subject, Roll):
        words = f"{words.rstrip()}\n\n[[#{subject.seq}]]"
        addressees = audience_limits.for_outcome(roster, post, subject)
    if addressees is None:
        addressees = audience_limits.for_reply(reader, roster, post, attached=True)
    if addressees is not None and asker and asker not in roster.members_for(addressees):
        addressees.append(asker)
    to = None if addressees is None else tuple(addressees)
    scene = access.scene_in(reader, post.scene_id)
    return submit_post(reader, scene, Submission(words, reply_to=post.id, attached=True, to=to), nonce)


def _ensure_stands(roll: Roll) -> None:
    if roll.voided:
        raise Conflict(f"This roll has been voided, which is final: {roll.void_reason}")


def _publish_ruling(reader: Reader, roll: Roll, verb: str, reason: str) -> None:
    """Logs a ruling, takes the roll off the desk, and tells those who can see it."""
    post = db.session.get_one(Post, roll.post_id)
    close_items(reader, post, f"{verb} the roll", roll=roll.seq)
    record(reader, f"{verb} a roll", reason, roll)
    republish(reader, post, both(roll.audience, access.scene_audience(roll.scene_id, roll.position)))
