ROUTES = """
303 303 303 403 404 401  POST /s/{scene}/posts  text=Hello
200 200 200 403 404 401  LOOK /s/{scene}/posts  'text=As [[#{roll}]] [[1d6]]' reply_to={post} preview=1
302 302 302 302 404 302  GET  /p/{post}
200 200 200 200 404 302  GET  /p/{post}/thread?quote
200 200 200 200 404 302  GET  /p/{post}/menu
200 200 200 200 404 302  GET  /p/{post}/history
200 200 404 404 404 302  GET  /p/{whisper}/history
200 200 403 403 404 302  GET  /p/{post}/edit
303 303 403 403 404 401  POST /p/{post}/edit  text=Changed
200 200 403 403 404 401  LOOK /p/{post}/edit  text=Changed preview=1
403 200 403 403 404 302  GET  /p/{post}/withdraw
403 303 403 403 404 401  POST /p/{post}/withdraw
200 200 200 200 404 401  POST /p/{post}/read

200 200 200 403 404 401  LOOK   /api/v1/scenes/{scene}/preview  'text=As [[#{roll}]] [[1d6]]' reply_to={post}
201 201 201 403 404 401  POST   /api/v1/scenes/{scene}/posts  text=Hello
200 200 200 200 404 401  GET    /api/v1/scenes/{scene}/posts
200 200 200 200 404 401  GET    /api/v1/scenes/{scene}/posts?before={post}&limit=2
200 200 200 200 404 401  GET    /api/v1/posts/{post}
200 200 404 404 404 401  GET    /api/v1/posts/{held}
200 200 403 403 404 401  PATCH  /api/v1/posts/{post}  text=Changed
403 200 403 403 404 401  DELETE /api/v1/posts/{post}
200 200 200 200 404 401  GET    /api/v1/posts/{post}/versions
"""
HIDDEN = {"post_id": ["whisper", "held", "hidden_post", "private_post"]}


def post(world):
    return world.player.post(world["scene"], "She waits.")["id"]


def whisper(world):
    return world.player.post(world["scene"], "/w gm She lies.")["id"]


def held(world):
    return world.player.post(world["approval_scene"], "She pleads.")["id"]


def private_post(world):
    return world.player.post(world["private_scene"], "She digs.")["id"]
