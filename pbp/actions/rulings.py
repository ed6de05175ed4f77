"""What a GM can do about a roll. Each deed is a new entry; none changes an old one."""

from pbp import access, proof, text
from pbp.access import Reader
from pbp.actions import answers, posts, spending
from pbp.actions.base import moderating, record, republish, settle
from pbp.actions.ledger import Ledger
from pbp.errors import Conflict, Refusal
from pbp.models import Post, Roll, db, now
from pbp.models.audience import both
from pbp.reading import amendments, circles, rolls
from pbp.reading.drafts import Submission
from pbp.reading.roster import Roster

MOST_AMENDMENTS = 20


def void(reader: Reader, roll: Roll, reason: str) -> None:
    with moderating(reader):
        _ensure_stands(roll)
        roll.void_reason = text.reason(reason, required=True)
        Ledger(roll.campaign_id).append("void", roll=roll.seq, member=reader.member.id, reason=roll.void_reason)
        spending.undo_roll(reader, roll)
        answers.call_off(reader, roll)
        _ruled(reader, roll, "voided", roll.void_reason)


def amend(reader: Reader, roll: Roll, token: str, reason: str, seen: int | None = None) -> None:
    """Reads the roll anew with the dice that it has. `seen` is how many results it had when the GM looked."""
    with moderating(reader):
        _ensure_stands(roll)
        if roll.secrecy == "opposed":
            raise Conflict("An opposed roll cannot be amended until the defender has answered.")
        if seen not in (None, len(roll.results)):
            raise Conflict(f"{roll.result.get('by', 'A GM')} has just amended this roll. Look at it again first.")
        if len(roll.results) > MOST_AMENDMENTS:
            raise Conflict(f"This roll has been amended {MOST_AMENDMENTS} times, which is the limit.")
        reason, amended = text.reason(reason, required=True), amendments.read(reader, roll, token)

        ledger, original = Ledger(roll.campaign_id), rolls.statement(roll, rolls.entry(roll))
        signature = ledger.signer.sign(original.amendment(len(roll.results)))
        faces = proof.amended_faces([result["draws"] for result in roll.results], signature)
        _, result = ledger.throw(
            "amend", amended, signature, faces, roll=roll.seq, member=reader.member.id, reason=reason
        )
        ruling = {"token": text.token(token), "by": reader.member.name, "reason": reason, "at": now().isoformat()}
        roll.results = [*roll.results, result | ruling]
        spending.reprice(reader, roll, amended.spends)
        roll.expression, roll.total = result["expression"], result["total"]
        _ruled(reader, roll, "amended", reason)


def narrate(reader: Reader, subject: Post | Roll, words: str, nonce: posts.Nonce, asker: str | None = None) -> str:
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
        addressees = circles.for_outcome(roster, post, subject)
    if addressees is None:
        addressees = circles.for_reply(reader, roster, post, attached=True)
    if addressees is not None and asker and asker not in roster.members_for(addressees):
        addressees.append(asker)
    to = None if addressees is None else tuple(addressees)
    scene = access.scene_in(reader, post.scene_id)
    return posts.submit(reader, scene, Submission(words, reply_to=post.id, attached=True, to=to), nonce)


def _ensure_stands(roll: Roll) -> None:
    if roll.voided:
        raise Conflict(f"This roll has been voided, which is final: {roll.void_reason}")


def _ruled(reader: Reader, roll: Roll, deed: str, reason: str) -> None:
    post = db.session.get_one(Post, roll.post_id)
    settle(reader, post, f"{deed} the roll", roll=roll.seq)
    record(reader, f"{deed} a roll", reason, roll)
    answers.reconsider(reader, roll)
    republish(reader, post, both(roll.audience, access.scene_audience(roll.scene_id, roll.position)))
