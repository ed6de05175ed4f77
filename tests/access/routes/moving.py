from sqlalchemy import update

from pbp.accounts.queries import user_named
from pbp.db.session import add, transaction
from pbp.models import Campaign, Member, db, now
from pbp.transfer.commands import begin_transfer

# The names and passwords are wrong on purpose, so that the campaign and its cast outlive these rows.
ROUTES = """
200 200 200 200 404 302  GET  /c/{campaign}/keep
200 200 200 200 404 302  GET  /c/{campaign}/export
200 200 200 200 404 302  GET  /c/{campaign}/book
200 200 200 200 404 302  GET  /c/{campaign}/book?dice=1&ooc=1&secrets=1
303 403 403 403 404 401  POST /c/{campaign}/archive  archived=1 +back_in_play
422 403 403 403 404 401  POST /c/{campaign}/delete  name=wrong
303 403 403 403 404 401  POST /c/{campaign}/places/{unclaimed_place}/hand  member={extra}
303 403 403 403 404 401  POST /c/{campaign}/places/{unclaimed_place}/invite
200 200 200 200 200 302  GET  /imports
422 422 422 422 422 401  POST /imports
200 404 404 404 404 302  GET  /imports/{gms_import}
409 404 404 404 404 401  POST /imports/{gms_import}/confirm
303 404 404 404 404 401  POST /imports/{gms_import}/cancel
200 200 200 200 200 302  GET  /account/delete
422 422 422 422 422 401  POST /account/delete  password=wrong
404 404 404 404 404 401  POST /admin/suspend  username=Player suspended=1
404 404 404 404 404 401  POST /admin/backup  password=wrong

200 200 200 200 404 401  GET    /api/v1/campaigns/{campaign}/export
200 200 200 200 404 401  GET    /api/v1/campaigns/{campaign}/book?ooc=true&secrets=true
204 403 403 403 404 401  PUT    /api/v1/campaigns/{campaign}/archived  archived=true +back_in_play
422 403 403 403 404 401  POST   /api/v1/campaigns/{campaign}/delete  name=wrong
200 403 403 403 404 401  GET    /api/v1/campaigns/{campaign}/places
204 403 403 403 404 401  POST   /api/v1/campaigns/{campaign}/places/{unclaimed_place}/hand  member={extra}
201 403 403 403 404 401  POST   /api/v1/campaigns/{campaign}/places/{unclaimed_place}/invite
422 422 422 422 422 401  POST   /api/v1/imports
200 404 404 404 404 401  GET    /api/v1/imports/{gms_import}
409 404 404 404 404 401  POST   /api/v1/imports/{gms_import}/confirm
204 404 404 404 404 401  DELETE /api/v1/imports/{gms_import}
"""
HIDDEN = {"import_id": ["gms_import"]}


def unclaimed_place(world):
    with world.app.app_context(), transaction():
        return add(Member(campaign_id=world.table.id, name="Ash", role="player", unclaimed=True, left_at=now())).id


def gms_import(world):
    with world.app.app_context():
        return begin_transfer(user_named(world.gm.name).id)


def back_in_play(world, person):
    with world.app.app_context(), transaction():
        db.session.execute(update(Campaign).values(archived=False))
