"""A post's HTML: its filtered text, with a chip for each roll."""

from collections.abc import Collection, Mapping, Sequence

from flask import get_template_attribute
from markupsafe import Markup
from sqlalchemy import bindparam, select

from pbp import markup
from pbp.access import ROLL_VISIBLE, Reader
from pbp.db.pacing import give_way
from pbp.models import Post, Roll, db
from pbp.models.audience import EVERYONE, GMS, both, either, only
from pbp.models.posts import is_taken_down
from pbp.posts.redaction import NOTHING, RedactedPost, insiders, readership, redact_as

_CITED = select(Roll).where(
    Roll.campaign_id == bindparam("campaign"), Roll.seq.in_(bindparam("numbers", expanding=True)), ROLL_VISIBLE
)


def chip(macro: str, *arguments: object) -> Markup:
    return Markup(get_template_attribute("posts/chips.html", macro)(*arguments))


def citations(redacted: RedactedPost) -> set[int]:
    return (
        {ref.number for ref in redacted.document.refs} - {roll.seq for roll in redacted.rolls} - redacted.blind.keys()
    )


def cited_rolls(reader: Reader, numbers: Collection[int]) -> dict[int, Roll]:
    found = db.session.scalars(_CITED, reader.bound(numbers=list(numbers))) if numbers else ()
    return {roll.seq: roll for roll in found}


def render(
    redacted: RedactedPost, speaker: str, cited: Mapping[int, Roll], unrolled: Mapping[markup.Token, str] | None = None
) -> str:
    give_way()
    unplaced = {roll.seq: roll for roll in redacted.rolls}
    known = {**cited, **unplaced}

    def place(node: markup.Token | markup.Ref) -> str:
        if isinstance(node, markup.Token):
            return (unrolled or {}).get(node) or chip("sure", node)
        if node.number in redacted.blind:
            return chip("blind", *redacted.blind[node.number])
        # A roll stands once. Naming it again cites it, so that one 20 cannot pass for two.
        if roll := unplaced.pop(node.number, None):
            return chip("roll", roll)
        return chip("citation", node.number, known.get(node.number))

    html = markup.render(redacted.document, place, speaker)
    return html + str(chip("leftovers", unplaced.values(), not redacted.document.empty)) if unplaced else html


def store_common_view(post: Post, document: markup.Document, rolls: Sequence[Roll]) -> None:
    """Works out who can see a post and how it looks to most of them. `document` is the approved text, if any is."""
    author = only([post.member_id])
    published = post.approved_id is not None and post.hidden_reason is None
    # The circle binds the author too: one who was taken out of a private scene does not get a moved post back.
    post.audience = both(post.audience_limit, either(author, readership(post, document, rolls) if published else GMS))

    if post.early_readers is not None:
        post.audience = both(post.audience, post.early_readers)
    common = redact_as(None, document, rolls)
    whisper = document.whisper is not None
    wordless = is_taken_down(post)
    post.ooc = document.ooc if common.document.empty else common.document.ooc
    post.excerpt = "" if wordless else markup.excerpt(document if whisper else common.document)

    moved = any(roll.scene_id != post.scene_id or roll.position < post.position for roll in rolls)
    if post.audience != EVERYONE or post.audience_limit != EVERYONE or moved or post.has_cards or citations(common):
        post.insiders, post.html = EVERYONE, ""
        return
    secret = document.has_secrets or len(common.rolls) < len(rolls) or post.review
    post.insiders = either(author, only(insiders(document, rolls))) if secret else None
    post.html = render(redact_as(None, NOTHING, rolls) if wordless else common, post.speaker, {})


def readers_label(names: Sequence[str]) -> str:
    """The label for these readers and the GMs."""
    names = list(dict.fromkeys(names))
    return f"Only {', '.join(names)} and the GMs" if names else "Only the GMs"
