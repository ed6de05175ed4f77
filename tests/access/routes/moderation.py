from pbp.models import DeskItem, db

# Each action has a page that asks why, a form and a call.
_ACTIONS = {
    "approve": "{held}",
    "return": "{held}",
    "reveal": "{whisper}",
    "restore": "{hidden_post}",
    "hide": "{post}",
    "erase": "{post}",
    "pin": "{post}",
    "unpin": "{pinned}",
    "lock": "{post}",
    "unlock": "{locked}",
    "strike": "{post}",
    "unstrike": "{struck}",
    "move": "{post}",
}
_OTHERS = {"{held}": "404 404", "{whisper}": "404 404", "{hidden_post}": "404 404"}

ROUTES = """
200 200 200 200 404 302  GET  /p/{post}/flag
303 303 303 303 404 401  POST /p/{post}/flag  kind=flag
200 200 200 200 200 302  GET  /desk
303 404 404 404 404 401  POST /desk  item={item} deed=accept
200 200 200 200 404 302  GET  /c/{campaign}/log

204 204 204 204 404 401  POST /api/v1/posts/{post}/flag
200 200 200 200 200 401  GET  /api/v1/desk
204 404 404 404 404 401  POST /api/v1/desk/{item}/dismiss
200 200 200 200 404 401  GET  /api/v1/campaigns/{campaign}/log
"""
for _action, _post in _ACTIONS.items():
    _rest = f"403 {_OTHERS.get(_post, '403 403')} 404"
    _fields = "reason=Because" + " scene={approval_scene}" * (_action == "move")
    ROUTES += f"""
    200 {_rest} 302  GET  /p/{_post}/{_action}
    303 {_rest} 401  POST /p/{_post}/{_action}  {_fields}
    200 {_rest} 401  POST /api/v1/posts/{_post}/{_action}  {_fields}
    """
HIDDEN = {"item_id": ["item"]}


def _after(world, action):
    post = world.player.post(world["scene"], "She shrugs.")["id"]
    return world.gm.api("POST", f"/posts/{post}/{action}", reason="Because")["id"]


def hidden_post(world):
    return _after(world, "hide")


def pinned(world):
    return _after(world, "pin")


def locked(world):
    return _after(world, "lock")


def struck(world):
    return _after(world, "strike")


def item(world):
    world.player.api("POST", f"/posts/{world['post']}/flag")
    with world.app.app_context():
        return db.session.scalar(db.select(DeskItem.id).filter_by(post_id=world["post"], outcome=None))
