"""Writing lines in the moderation log."""

from pbp.access import Reader
from pbp.db.session import add
from pbp.models import LogLine, Post, Roll, Scene
from pbp.models.audience import EVERYONE, Audience, both, only


def record(
    reader: Reader,
    act: str,
    reason: str = "",
    about: Post | Roll | Scene | None = None,
    audience: Audience = EVERYONE,
) -> LogLine:
    """Writes a line in the moderation log, at the campaign's current clock. It does not advance the clock."""
    if isinstance(about, Post) and about.approved_id is None:
        # The reason may speak of words that never get approved.
        audience = both(audience, only([about.member_id]))
    line = LogLine(
        campaign_id=reader.campaign.id,
        clock=reader.campaign.clock,
        member_id=reader.member.id,
        act=act,
        reason=reason,
        scene_id=about.id if isinstance(about, Scene) else None,
        post_id=about.id if isinstance(about, Post) else None,
        roll=about.seq if isinstance(about, Roll) else None,
        audience=audience,
    )
    return add(line)
