from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import func, select

from pbp.models import Character, Spend, db


def spent(post_ids: Collection[str]) -> dict[str, list[str]]:
    """What striking each of these posts could give back, in words."""
    each = (Spend.post_id, Character.name, Spend.counter)
    costs = select(*each, func.sum(Spend.amount)).join(Character).where(Spend.post_id.in_(post_ids), Spend.amount > 0)
    found = defaultdict(list)
    for post_id, name, counter, amount in db.session.execute(costs.group_by(*each).order_by(*each)):
        found[post_id].append(f"{name}: {amount} {counter or ('action' if amount == 1 else 'actions')}")
    return dict(found)
