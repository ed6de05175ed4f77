"""What a GM can do about a roll. Each deed is a new entry; none changes an old one."""

from pbp import access, proof, text
from pbp.access import Reader
from pbp.board import spending
from pbp.campaigns.roster import Roster
from pbp.cards import answers
from pbp.effects.desk import close_items
from pbp.effects.log import record
from pbp.errors import Conflict, Refusal
from pbp.ledger import results, rolls
from pbp.ledger.writer import LedgerWriter
from pbp.locking import moderating
from pbp.models import Post, Roll, db, now
from pbp.models.audience import both
from pbp.models.kinds import Secrecy
from pbp.moderation import amendments
from pbp.posts import audience_limits
from pbp.posts.commands import submit_post
from pbp.posts.publishing import republish
from pbp.posts.writing import submission
from pbp.posts.writing.submission import Submission

MAX_AMENDMENTS = 20


def void(reader: Reader, roll: Roll, reason: str) -> None:
    with moderating(reader):
        _ensure_stands(roll)
        roll.void_reason = text.reason(reason, required=True)
        LedgerWriter(roll.campaign_id).append("void", roll=roll.seq, member=reader.member.id, reason=roll.void_reason)
        spending.undo_roll(reader, roll)
        answers.call_off(reader, roll)
        _ruled(reader, roll, "voided", roll.void_reason)


def amend(reader: Reader, roll: Roll, token: str, reason: str, seen: int | None = None) -> None:
    """Reads the roll anew with the dice that it has. `seen` is how many results it had when the GM looked."""
    with moderating(reader):
        _ensure_stands(roll)
        if roll.secrecy == Secrecy.OPPOSED:
            raise Conflict("An opposed roll cannot be amended until the defender has answered.")
        if seen not in (None, len(roll.results)):
            raise Conflict(f"{roll.result.get('by', 'A GM')} has just amended this roll. Look at it again first.")
        if len(roll.results) > MAX_AMENDMENTS:
            raise Conflict(f"This roll has been amended {MAX_AMENDMENTS} times, which is the limit.")
        reason, amended = text.reason(reason, required=True), amendments.read(reader, roll, token)

        ledger, original = LedgerWriter(roll.campaign_id), rolls.statement(roll, rolls.entry(roll))
        signature = ledger.signer.sign(original.amendment(len(roll.results)))
        faces = proof.amended_faces([result["draws"] for result in roll.results], signature)
        result = results.evaluate(amended, faces)
        ledger.append_result("amend", signature, result, roll=roll.seq, member=reader.member.id, reason=reason)
        ruling = {"token": text.token(token), "by": reader.member.name, "reason": reason, "at": now().isoformat()}
        roll.results = [*roll.results, result | ruling]
        spending.reprice(reader, roll, amended.spends)
        roll.expression, roll.total = result["expression"], result["total"]
        _ruled(reader, roll, "amended", reason)


def narrate(reader: Reader, subject: Post | Roll, words: str, nonce: submission.Nonce, asker: str | None = None) -> str:
    """Attaches the GM's outcome to a post, and returns its id.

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


def _ruled(reader: Reader, roll: Roll, deed: str, reason: str) -> None:
    post = db.session.get_one(Post, roll.post_id)
    close_items(reader, post, f"{deed} the roll", roll=roll.seq)
    record(reader, f"{deed} a roll", reason, roll)
    answers.reconsider(reader, roll)
    republish(reader, post, both(roll.audience, access.scene_audience(roll.scene_id, roll.position)))
