from pbp.models import new_id

# The account's name is a reserved one on purpose, so that the cast keep theirs.
ROUTES = """
422 422 422 422 422 401  POST /account/name  name=GM
303 403 403 403 404 401  POST /s/{empty_scene}/make-private  members={member}
303 403 403 403 404 401  POST /s/{empty_scene}/delete
303 303 403 403 404 401  POST /characters/{spare}/delete
200 403 403 403 404 302  GET  /characters/{spare}/merge
200 403 403 403 404 302  GET  /characters/{spare}/merge?into={twin}
303 403 403 403 404 401  POST /characters/{spare}/merge  into={twin}
303 403 403 403 404 401  POST /c/{campaign}/chapters/{chapter}/remove

200 200 200 200 200 401  GET    /api/v1/account
422 422 422 422 422 401  PATCH  /api/v1/account  name=GM
200 403 403 403 404 401  POST   /api/v1/scenes/{empty_scene}/make-private
204 403 403 403 404 401  DELETE /api/v1/scenes/{empty_scene}
204 204 403 403 404 401  DELETE /api/v1/characters/{spare}
200 403 403 403 404 401  POST   /api/v1/characters/{spare}/merge  into={twin}
204 403 403 403 404 401  DELETE /api/v1/campaigns/{campaign}/chapters/{chapter}
"""


def empty_scene(world):
    return world.table.open_scene("A false start")


def twin(world):
    """A character to merge another into."""
    return world.player.api("POST", f"{world.table.path}/characters", name=f"Twin {new_id()}")["id"]
