from io import BytesIO

from PIL import Image

from pbp.models import Character, db, new_id
from tests.access.rows import lasting

ROUTES = """
200 200 200 200 404 302  GET  /c/{campaign}/characters
303 303 303 403 404 401  POST /c/{campaign}/characters  name=Moth
200 200 200 200 404 302  GET  /characters/{character}
200 404 404 404 404 302  GET  /characters/{npc}
303 303 403 403 404 401  POST /characters/{spare}  name=Renamed
303 303 403 403 404 401  POST /characters/{spare}/retire
303 403 403 403 404 401  POST /characters/{spare}/hand-over
200 200 200 200 404 302  GET  /images/{portrait}

200 200 200 200 404 401  GET   /api/v1/campaigns/{campaign}/characters
201 201 201 403 404 401  POST  /api/v1/campaigns/{campaign}/characters  name=Moth
200 200 200 200 404 401  GET   /api/v1/characters/{character}
200 404 404 404 404 401  GET   /api/v1/characters/{npc}
200 200 403 403 404 401  PATCH /api/v1/characters/{spare}  name=Renamed
200 200 403 403 404 401  POST  /api/v1/characters/{spare}/retire
200 403 403 403 404 401  POST  /api/v1/characters/{spare}/hand-over  member=null
"""
HIDDEN = {"character_id": ["npc"]}


@lasting
def character(world):
    return world.player.character


@lasting
def npc(world):
    return world.gm.api("POST", f"{world.table.path}/characters", name="Heron")["id"]


def spare(world):
    """Another character of the player's, to which things can be done."""
    return world.player.api("POST", f"{world.table.path}/characters", name=f"Spare {new_id()}")["id"]


@lasting
def portrait(world):
    picture = BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    picture.seek(0)
    world.player.send(f"/characters/{world['character']}", name="Wren", portrait=(picture, "wren.png"))
    with world.app.app_context():
        return db.session.get_one(Character, world["character"]).portrait_id
