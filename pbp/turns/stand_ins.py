"""The card of a post that a GM writes for a player whom the scene waits for. Nothing of it is shown."""

from dataclasses import dataclass

from pbp.access import Reader
from pbp.errors import Conflict
from pbp.posts.cards import CardKind, CardRequest
from pbp.posts.writing.commit import StoredPost
from pbp.posts.writing.prepare import PreparedPost
from pbp.turns.queries import wait_progress


@dataclass(frozen=True)
class StandInRequest(CardRequest):
    """The wait that a GM's post is to end."""

    wait_id: str
    # Whom the scene waits for.
    name: str
    # The version of the wait's progress that the GM's page showed.
    seen: str


class StandInKind(CardKind[StandInRequest]):
    """Refuses a GM's post for a player who has moved meanwhile."""

    def prepare(self, reader: Reader, post: PreparedPost) -> StandInRequest | None:
        """Finds the request. It is checked under the lock, since even a plain post can overtake it."""
        request = post.submission.card
        return request if isinstance(request, StandInRequest) else None

    def store(self, reader: Reader, stored: StoredPost, plan: StandInRequest) -> None:
        """Refuses the post if the wait has moved on since the GM looked."""
        progress = wait_progress(reader, plan.wait_id, before=stored.post.position)
        if progress.version in ("", plan.seen):
            return
        if progress.post_id and progress.post_id not in plan.seen:
            raise Conflict(f"{plan.name} has posted meanwhile, so your words were not posted.", code="overtaken")
        raise Conflict(f"The scene no longer waits for {plan.name}, so your words were not posted.", code="overtaken")
