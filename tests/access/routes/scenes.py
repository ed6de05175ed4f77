import re

from tests.access.rows import lasting

ROUTES = """
200 403 403 403 404 302  GET  /c/{campaign}/scenes
303 403 403 403 404 401  POST /c/{campaign}/scenes  title=Dawn
200 200 200 200 404 302  GET  /s/{scene}
200 200 200 200 404 302  GET  /s/{scene}?show=story
200 200 200 200 404 302  GET  /s/{scene}?show=rolls
200 200 404 404 404 302  GET  /s/{private_scene}
200 403 403 403 404 302  GET  /s/{scene}?as={member}
200 200 200 200 404 302  GET  /s/{scene}/changes?cursor={cursor}
200 403 403 403 404 302  GET  /s/{scene}/changes?cursor={cursor}&as={member}
200 200 200 200 404 302  GET  /s/{scene}/events
200 403 403 403 404 302  GET  /s/{scene}/settings
303 403 404 404 404 401  POST /s/{private_scene}/settings  title=Renamed
303 403 404 404 404 401  POST /s/{private_scene}/seats/{member}  out=1
303 403 404 404 404 401  POST /s/{private_scene}/reveal

200 200 200 200 404 401  GET    /api/v1/campaigns/{campaign}/scenes
201 403 403 403 404 401  POST   /api/v1/campaigns/{campaign}/scenes  title=Dawn
200 200 200 200 404 401  GET    /api/v1/scenes/{scene}
200 200 200 200 404 401  GET    /api/v1/scenes/{scene}/events
200 403 404 404 404 401  PATCH  /api/v1/scenes/{private_scene}  locked=true
204 403 404 404 404 401  PUT    /api/v1/scenes/{private_scene}/members/{extra}
204 403 404 404 404 401  DELETE /api/v1/scenes/{private_scene}/members/{member}
200 403 404 404 404 401  POST   /api/v1/scenes/{private_scene}/reveal
"""
HIDDEN = {"scene_id": ["private_scene"]}


@lasting
def scene(world):
    return world.table.scene


def private_scene(world):
    return world.table.open_scene("The crypt", members=[world.player.member])


@lasting
def approval_scene(world):
    return world.table.open_scene("The court", approval=True)


def cursor(world):
    return re.search(r'data-cursor="([^"]*)"', world.gm.page(f"/s/{world['scene']}"))[1]
