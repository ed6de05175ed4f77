ROUTES = """
200 200 200 200 404 302  GET  /c/{campaign}/rolls
200 200 200 200 404 302  GET  /c/{campaign}/ledger
200 200 200 200 404 302  GET  /c/{campaign}/rolls/{roll}
200 404 404 404 404 302  GET  /c/{campaign}/rolls/{blind_roll}
303 403 403 403 404 401  POST /c/{campaign}/rolls/{roll}/void  reason=Cocked
303 403 403 403 404 401  POST /c/{campaign}/rolls/{roll}/amend  reason=Blessed token=1d20+1
303 403 403 403 404 401  POST /c/{campaign}/rolls/{roll}/narrate  text=Missed
303 403 404 404 404 401  POST /c/{campaign}/rolls/{secret_roll}/reveal
303 303 303 303 404 401  POST /c/{campaign}/rolls/{roll}/flag  kind=ruling

200 200 200 200 404 401  GET  /api/v1/campaigns/{campaign}/rolls
200 200 200 200 404 401  GET  /api/v1/campaigns/{campaign}/ledger
200 403 403 403 404 401  POST /api/v1/campaigns/{campaign}/rolls/{roll}/void  reason=Cocked
200 403 403 403 404 401  POST /api/v1/campaigns/{campaign}/rolls/{roll}/amend  reason=Blessed token=1d20+1
201 403 403 403 404 401  POST /api/v1/campaigns/{campaign}/rolls/{roll}/narrate  text=Missed
200 403 404 404 404 401  POST /api/v1/campaigns/{campaign}/rolls/{secret_roll}/reveal
204 204 204 204 404 401  POST /api/v1/campaigns/{campaign}/rolls/{roll}/flag
"""
HIDDEN = {"seq": ["secret_roll", "blind_roll"]}


def _thrown(world, token):
    post = world.player.post(world["scene"], f"[[{token}]]")
    return world.gm.api("GET", f"/posts/{post['id']}")["rolls"][0]["seq"]


def roll(world):
    return _thrown(world, "1d20")


def secret_roll(world):
    return _thrown(world, "secret 1d20")


def blind_roll(world):
    return _thrown(world, "blind 1d20")
