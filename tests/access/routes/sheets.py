ROUTES = """
200 200 403 403 404 302  GET  /characters/{character}/sheet
303 303 403 403 404 401  POST /characters/{spare}/sheet  step=notes notes=Tall
303 303 403 403 404 401  POST /characters/{spare}/sheet/readers  open=1
303 303 403 403 404 401  POST /characters/{counted}/counters  counter=HP
303 403 403 403 404 401  POST /characters/{counted}/rest
200 200 403 403 404 302  GET  /characters/{character}/history
303 403 403 403 404 401  POST /c/{campaign}/rest
200 403 403 403 404 302  GET  /c/{campaign}/rules
303 403 403 403 404 401  POST /c/{campaign}/rules

200 200 403 403 404 401  POST  /api/v1/characters/{counted}/counters  counter=HP delta=-1
200 403 403 403 404 401  POST  /api/v1/characters/{counted}/rest
200 200 403 403 404 401  GET   /api/v1/characters/{character}/history
204 403 403 403 404 401  POST  /api/v1/campaigns/{campaign}/rest
200 200 200 200 404 401  GET   /api/v1/campaigns/{campaign}/options
200 403 403 403 404 401  PATCH /api/v1/campaigns/{campaign}/options  options={}
"""


def counted(world):
    return world.player.api("PATCH", f"/characters/{world['spare']}", sheet={"counters": {"HP": 9}})["id"]
